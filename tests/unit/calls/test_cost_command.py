import pytest
from click.testing import CliRunner

from harness.calls.cache import Reply, ReplyCache, Usage
from harness.calls.config import Price
from harness.cli.cost import cost
from harness.errors import InputError

TOML = """
version = 1
default_model = "mine"
[models.mine]
model = "m"
base_url = "http://127.0.0.1:9/v1"
key_variable = "MY_KEY"
price = { input = 1, output = 10 }
[models.unlisted]
model = "nobody-lists-this"
base_url = "http://127.0.0.1:9/v1"
[limits]
daily_usd = 5
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    (tmp_path / "harness.toml").write_text(TOML)
    (tmp_path / ".env").write_text("MY_KEY=secret-value")
    monkeypatch.chdir(tmp_path)
    return ReplyCache(tmp_path / "snapshots/replies")


def printed(*arguments):
    result = CliRunner().invoke(cost, arguments, catch_exceptions=False)
    return " ".join(result.output.split())


def test_settings_show_their_source_and_no_key(cache):
    output = printed()
    assert "key set MY_KEY in .env" in output
    assert "base_url http://127.0.0.1:9/v1 harness.toml" in output
    assert "secret-value" not in output
    assert output.count("None yet.") == 3
    with pytest.raises(InputError, match="no model is named"):
        printed("--model", "other")


def test_spend_and_projection_by_call(cache, server, pending, run):
    server.script("cut")
    run(pending(server.model(price=Price(input=100, output=0)), 3))
    output = printed("--model", "mine", "--model", "unlisted", "--calls", "10000")
    assert "loopback 2 1 200 0 0 20 $0.0200 and 1 at an unknown price" in output
    assert "loopback 3 $0.0308 $0.0108" in output
    assert "loopback 2 100 10 $2.00 unknown These are projections" in output


def test_projection_by_pack_counts_a_shared_reply_once(cache, tmp_path):
    from harness.records.baseline import update
    from harness.records.rows import Call, Row

    call = Call("k", "d", "stop", 3000, 0, 0, 300, 500, 1, 0.0, "2026-01-01")
    packs = {"a": (call,), "b": (call,), "needs no call": ()}
    rows = [Row(kit="kit", model="local", arm="reader", pack=p, calls=c) for p, c in packs.items()]
    update(tmp_path, rows)
    assert "kit reader (local) 3 1,000 100 $4.00" in printed("--model", "mine", "--packs", "2000")


def test_a_function_has_unknown_tokens_and_price(cache):
    facts = {"latency_ms": 1, "date": "2026-01-01", "usd": None, "max_tokens": 0}
    cache.put(Reply(key="a" * 24, model="own", text="", finish="stop", usage=Usage(), **facts))
    assert "own 1 0" + " unknown" * 5 in printed()
