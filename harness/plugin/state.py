"""What one pytest process knows beside its evaluation: what it collected, and what it will say."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import pytest

from harness.errors import InputError
from harness.plugin.options import Options
from harness.project import Project
from harness.run.cases import Case, Group
from harness.run.evaluation import Evaluation
from harness.run.selection import check_kit, check_names


class PluginState:
    """What the hooks share. The project is read on first use, so other tests pay nothing."""

    def __init__(self, start: Path, options: Options) -> None:
        self._start = start
        self.options = options
        # Kits that already have their built-in tests, and the test that grades each.
        self.collected: set[str] = set()
        self.graders: dict[str, str] = {}
        # The selected cases that a test grades, and so records.
        self.graded: Collection[Case] = ()
        # What each free arm's fixture gives, unless a project overrides it.
        self.free_arms: dict[Group, object] = {}
        self.refit_messages: dict[Group, str] = {}
        self.announced = False
        self.notices: list[str] = []
        self.exit_status = 0
        self._cases: dict[str, list[Case]] = {}

    @cached_property
    def project(self) -> Project:
        return Project.find(self._start)

    @cached_property
    def evaluation(self) -> Evaluation:
        return Evaluation(self.project)

    @property
    def kits(self) -> Sequence[str]:
        return self.options.selection.kits or self.project.kit_names

    def shown(self, problem: object) -> str:
        """A message, with the project's files named from its folder."""
        root = self.project.root if "project" in vars(self) else self._start
        return str(problem).replace(f"{root}{os.sep}", "")

    def complain(self, message: str, status: int) -> None:
        """Say this once at the end of the run, and exit with at least this status."""
        self.notices.append(message)
        self.exit_status = max(self.exit_status, status)

    def check_options(self) -> None:
        selection = self.options.selection
        if self.options.drop_stale and not self.options.accepting:
            raise InputError("--drop-stale changes the baseline, so it needs --snapshot-update")
        for name in selection.kits:
            check_kit(self.project, name)
        if selection.models or selection.arms:
            check_names(self.project, selection)

    def cases(self, name: str) -> list[Case]:
        """A kit's cases. All its tests share them, so that none is counted twice."""
        if name not in self._cases:
            self._cases[name] = self.evaluation.plan(name, self.options.selection)
        return self._cases[name]

    def in_order(self, chosen: Collection[Case]) -> list[Case]:
        """In the order of the plan, whatever order the tests run in."""
        return [case for case in chain.from_iterable(self._cases.values()) if case in chosen]


STATE = pytest.StashKey[PluginState]()
CASE = pytest.StashKey[Case]()
