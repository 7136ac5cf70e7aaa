"""This repository as a project, read once for all tests."""

from pathlib import Path

from harness.project import Project
from harness.project.loading import shipped_kits

ROOT = Path(__file__).parents[3]
PROJECT = Project(ROOT)
KITS = sorted(shipped_kits())
