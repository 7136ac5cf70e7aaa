"""Run a project with a released commit's code, taken from this repository's history."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.manual import NO_OTHER_PLUGINS

ROOT = Path(__file__).parents[3]
# One for each format version.
RELEASES = {
    1: "8e9409834aa6f14dc3a0535e801fc45977387a16",
    2: "ac3950663241630d5d21781443d8b37f7f8308a6",
}


def unpack(version, folder, *paths):
    archive = subprocess.run(
        ["git", "archive", RELEASES[version], *paths], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        pytest.skip("this checkout lacks the released commit; fetch the whole history")
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def run_python(root, *arguments, code=ROOT):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(code), "PYTEST_ADDOPTS": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run_pytest(root, *arguments, code=ROOT):
    options = ("-q", *NO_OTHER_PLUGINS.split())
    return run_python(root, "-m", "pytest", *options, *arguments, code=code)


def committed(root):
    """The bytes of each snapshot, label and committed report."""
    folders = ("snapshots", "reports", "labels")
    files = (path for folder in folders for path in (root / folder).rglob("*.*"))
    return {
        path: path.read_bytes() for path in files if path.is_file() and "latest" not in path.parts
    }
