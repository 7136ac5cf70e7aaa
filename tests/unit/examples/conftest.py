import importlib
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def example():
    """Imports a module of examples/, as its scripts do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[3] / "examples")
        yield importlib.import_module
