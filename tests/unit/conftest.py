import gc
import os
import sys

import pytest
from _pytest.pytester import SysModulesSnapshot

# For fixtures that outlive a test, and their subprocesses.
os.environ["HARNESS_ENCODER"] = "none"
# Each core has a worker already, and idle BLAS threads spin.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

KEY_VARIABLES = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "DEEPSEEK_API_KEY")


@pytest.fixture(scope="session", autouse=True)
def _quick_process(tmp_path_factory):
    # Measuring each subprocess of a test would double its time.
    os.environ.pop("COVERAGE_PROCESS_CONFIG", None)
    # Each full collection walks thousands of tests and all their imports.
    gc.set_threshold(20_000)
    temporary = str(tmp_path_factory.getbasetemp())

    def is_library(name):
        return temporary not in str(getattr(sys.modules[name], "__spec__", None))

    # pytester forgets all that an inner run imports. Libraries are slow or unable to load twice.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "_pytest.pytester.SysModulesSnapshot", lambda preserve: SysModulesSnapshot(is_library)
        )
        yield


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory, request):
    """No test sees the developer's keys or models, or writes to their ledger."""
    if not request.node.get_closest_marker("live"):
        for name in [n for n in os.environ if n.startswith("HARNESS_") or n in KEY_VARIABLES]:
            monkeypatch.delenv(name)
    # Tests give the same result whether or not the `ocr` extra is installed.
    if "real_ocr" not in request.fixturenames:
        monkeypatch.setattr("harness.core.ocr.is_installed", lambda: False)
    # A learning curve is 15 fits, beside the one to six that a test is about.
    if "learning_curve" not in request.fixturenames:
        monkeypatch.setattr("harness.arms.learned.arm.curve_samples", lambda sample: [])
    # A busy machine must not add lines to what a test reads.
    monkeypatch.setattr("harness.core.progress._BEFORE_LINE", 3600)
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
def learning_curve():
    """Let `learned` work out whether more labels would help, which other tests go without."""


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    import coverage

    measuring = coverage.Coverage.current()
    if not (measuring and item.get_closest_marker("untraced")):
        return (yield)
    measuring.stop()
    try:
        return (yield)
    finally:
        measuring.start()
        # Starting asks again for subprocesses to be measured.
        os.environ.pop("COVERAGE_PROCESS_CONFIG", None)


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
