import importlib

import pytest

from support.three_wires import ThreeWires


@pytest.fixture(scope="session", autouse=True)
def _loaded():
    """pytester forgets each module that an inner run imports, and these cannot load twice."""
    for name in ("numpy.random", "httpcore", "httpx2", "harness.calls.recorder.pipeline_pool"):
        importlib.import_module(name)


@pytest.fixture
def service(monkeypatch, tmp_path):
    """Every base-URL variable names it, so that nothing can reach a real one."""
    monkeypatch.chdir(tmp_path)
    with ThreeWires() as fake:
        for name, value in fake.environ().items():
            monkeypatch.setenv(name, value)
        yield fake
