"""A project on disk: its settings, kits and corpora."""

from harness.project.project import Project

__all__ = ["Project"]
