from pathlib import Path

from harness.plugin.options import only_markers

UNIT = Path(__file__).parent / "unit"


def pytest_ignore_collect(collection_path, config):
    """No unit test has a kit's marker, so `-m floors` need not import them or their conftest."""
    return True if collection_path == UNIT and only_markers(config.option.markexpr) else None
