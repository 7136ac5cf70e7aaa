import pytest


@pytest.fixture
def cache(tmp_path, monkeypatch):
    from harness.model.cache import ReplyCache

    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    monkeypatch.setenv("HARNESS_STATE_DIR", str(tmp_path / "state"))
    return ReplyCache(tmp_path / "replies")


@pytest.fixture
def server():
    from support.loopback import Loopback

    with Loopback(lambda body: '{"fine": true}', usage=lambda body, text: (100, 10)) as server:
        yield server


@pytest.fixture
def orders():
    """Makes so many different orders for a model."""
    from harness.core.prompt import Part, Prompt
    from harness.model.orders import Order

    def make(model, count=1, rules="Rules.", **options):
        packs = (Part("pack", f"Pack {n}", "user", fixed=False) for n in range(count))
        return [Order(model, Prompt(parts=(Part("rules", rules), p), **options)) for p in packs]

    return make


@pytest.fixture
def run(cache, monkeypatch):
    """`buy`, with caps as keywords and no waits worth the name."""
    from harness.model.buying import buy
    from harness.model.settings import Limits

    monkeypatch.setattr("harness.model.lanes.BACKOFF_SECONDS", 0.001)

    def run(orders, *, concurrency=None, retry_set_aside=False, progress=False, **caps):
        return buy(
            orders,
            cache,
            Limits(**caps),
            concurrency=concurrency,
            retry_set_aside=retry_set_aside,
            progress=progress,
        )

    return run


@pytest.fixture
def ledger():
    """Reads the machine's ledger, which must hold one model."""
    from harness.model.ledger import spend

    def read():
        [row] = spend()
        return row

    return read
