import pytest

from support.three_wires import ThreeWires


@pytest.fixture
def service(monkeypatch, tmp_path):
    """Every base-URL variable names it, so that nothing can reach a real one."""
    monkeypatch.chdir(tmp_path)
    with ThreeWires() as fake:
        for name, value in fake.environ().items():
            monkeypatch.setenv(name, value)
        yield fake
