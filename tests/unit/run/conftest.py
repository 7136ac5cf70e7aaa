import pytest


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    """This repository is itself a project, and `evaluate` must not find it."""
    monkeypatch.chdir(tmp_path)
