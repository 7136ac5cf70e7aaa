"""Run a project with a released commit's code, taken from this repository's history."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
# One for each format version.
RELEASES = {1: "8e9409834aa6f14dc3a0535e801fc45977387a16"}


def unpack(version, folder, *paths):
    archive = subprocess.run(
        ["git", "archive", RELEASES[version], *paths], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        pytest.skip("this checkout lacks the released commit; fetch the whole history")
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def run_pytest(root, *arguments, code=ROOT):
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *arguments],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(code), "PYTEST_ADDOPTS": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
