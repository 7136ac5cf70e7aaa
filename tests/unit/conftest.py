import os

# httpx imports this late and remembers its error classes. Were that inside a pytester test, which
# unloads what it imported, a later test's new classes would escape httpx's own errors.
import httpcore  # noqa: F401
import pytest

# For fixtures that outlive a test, and their subprocesses.
os.environ["HARNESS_ENCODER"] = "none"

KEY_VARIABLES = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "DEEPSEEK_API_KEY")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory, request):
    """No test sees the developer's keys or models, or writes to their ledger."""
    if not request.node.get_closest_marker("live"):
        for name in [n for n in os.environ if n.startswith("HARNESS_") or n in KEY_VARIABLES]:
            monkeypatch.delenv(name)
    # Tests give the same result whether or not the `ocr` extra is installed.
    if "real_ocr" not in request.fixturenames:
        monkeypatch.setattr("harness.core.ocr.is_installed", lambda: False)
    # Measuring each subprocess of a test would double its time.
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)
    state = tmp_path_factory.getbasetemp() / "state" / str(id(request.node))
    monkeypatch.setenv("HARNESS_STATE_DIR", str(state))
    monkeypatch.setenv("HARNESS_ENCODER", "none")


@pytest.fixture
def real_encoder(monkeypatch, _own_environment):
    """The default encoder, which other tests go without. Mark a test that takes it `slow`."""
    monkeypatch.delenv("HARNESS_ENCODER")


@pytest.fixture
def real_ocr():
    pytest.importorskip("rapidocr")


@pytest.fixture
def unmeasured():
    """Pause coverage, for a long loop over code that other tests cover."""
    import coverage

    if measuring := coverage.Coverage.current():
        measuring.stop()
    yield
    if measuring:
        measuring.start()


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path):
    if module_path.stem.endswith("_properties"):
        from hypothesis import HealthCheck, settings

        settings.register_profile(
            "seeded",
            derandomize=True,
            database=None,
            deadline=None,
            max_examples=40,
            suppress_health_check=[HealthCheck.too_slow],
        )
        settings.load_profile("seeded")
