import pytest


@pytest.fixture
def cache(tmp_path, monkeypatch):
    from harness.calls.cache import ReplyCache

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
def pending():
    """Makes so many different requests for a model."""
    from harness.calls.pending import PendingCall
    from harness.core.prompt import Part, Prompt

    def make(model, count=1, rules="Rules.", **options):
        packs = (Part("pack", f"Pack {n}", "user", fixed=False) for n in range(count))
        return [
            PendingCall(model, Prompt(parts=(Part("rules", rules), p), **options)) for p in packs
        ]

    return make


@pytest.fixture
def run(cache, monkeypatch):
    """`buy`, with caps as keywords and no waits worth the name."""
    from harness.calls.settings import Limits
    from support.buying import buy

    monkeypatch.setattr("harness.calls.model_pool.BACKOFF_SECONDS", 0.001)

    def run(pending, *, concurrency=None, retry_set_aside=False, progress=False, **caps):
        return buy(
            pending,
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
    from harness.calls.ledger import spend

    def read():
        [row] = spend()
        return row

    return read
