"""The session object: what one pytest process knows of the project and of its cases."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from harness.core.arms import Arm, Floor, ModelArm
from harness.core.errors import InputError
from harness.core.pack import KeyedPack
from harness.plugin.options import Options
from harness.project import Project
from harness.records import baseline
from harness.records.rows import CaseId, Row
from harness.run.cases import Case, plan
from harness.run.replay import NOTHING, CaseReplies, Replies
from harness.run.review import Review, review

if TYPE_CHECKING:
    from harness.calls.settings import Model

Group = tuple[str, str, str]


class Evaluation:
    """The project is read on first use, so a run with no kit in it pays nothing."""

    def __init__(self, start: Path, options: Options) -> None:
        self._start = start
        self.options = options
        # Kits that already have their built-in tests, and the test that grades each.
        self.collected: set[str] = set()
        self.graders: dict[str, str] = {}
        self.selected: dict[Group, list[Case]] = defaultdict(list)
        # The selected cases that a test grades, and so records.
        self.graded: Collection[Case] = ()
        self.announced = False
        self.notices: list[str] = []
        self.exit_status = 0
        self._cases: dict[str, list[Case]] = {}
        self._accepted: dict[Group, dict[CaseId, Row]] = {}
        self._reviews: dict[Group, Review] = {}

    @cached_property
    def project(self) -> Project:
        return Project.find(self._start)

    @cached_property
    def replies(self) -> Replies:
        return Replies([self.project.cache])

    @property
    def kits(self) -> Sequence[str]:
        return self.options.kits or self.project.kit_names

    def shown(self, problem: object) -> str:
        """A message, with the project's files named from its folder."""
        root = self.project.root if "project" in vars(self) else self._start
        return str(problem).replace(f"{root}{os.sep}", "")

    def complain(self, message: str, status: int) -> None:
        """Say this once at the end of the run, and exit with at least this status."""
        self.notices.append(message)
        self.exit_status = max(self.exit_status, status)

    def check_options(self) -> None:
        options = self.options
        if options.drop_stale and not options.accepting:
            raise InputError("--drop-stale changes the baseline, so it needs --snapshot-update")
        for name in options.kits:
            self.check_kit(name)
        for name in options.models:
            self.project.models.get(name)
        if options.arms:
            known = {arm.name for kit in self.kits for arm in self.project.kit(kit).arms}
            if unknown := set(options.arms) - known:
                names = ", ".join(sorted(known))
                raise InputError(f"no arm is named {min(unknown)!r}; the arms are {names}")

    def check_kit(self, name: str) -> None:
        if name not in self.project.kit_names:
            known = ", ".join(self.project.kit_names) or "none"
            cause = f"there is no [kits.{name}] table; the kits are {known}"
            raise InputError(cause, file=self.project.file)

    def arms(self, kit: str) -> list[Arm]:
        chosen = self.options.arms
        return [arm for arm in self.project.kit(kit).arms if not chosen or arm.name in chosen]

    def packs(self, kit: str) -> Sequence[KeyedPack]:
        return self.project.corpus(kit).packs[: self.options.limit]

    def recorded_models(self, kit: str) -> list[str]:
        root = self.project.root
        return [name for name in self.project.models.names if baseline.has_model(root, kit, name)]

    def models(self, kit: str) -> list[Model]:
        """Those named, else the default. A replay also checks each model that has a baseline."""
        known = self.project.models
        names = list(self.options.models)
        if not names:
            names = [known.default] if known.default else []
            names += [] if self.options.buying else self.recorded_models(kit)
        return list({model.name: model for model in map(known.get, names)}.values())

    def cases(self, name: str) -> list[Case]:
        """Every test of a kit shares these, so that no case is counted twice."""
        if name not in self._cases:
            self._cases[name] = self._plan(name)
        return self._cases[name]

    def _plan(self, name: str) -> list[Case]:
        kit, wants = self.project.kit(name), self.options.wants
        arms, packs = self.arms(name), self.packs(name)
        clean = [arm for arm in arms if wants("floors" if isinstance(arm, Floor) else "paid")]
        probed = arms if wants("probes") and kit.probes else []
        asks_model = any(isinstance(arm, ModelArm) for arm in (*clean, *probed))
        models = self.models(name) if asks_model else []
        cases = list(plan(kit, packs, clean, models, self.project.table(name).repeat))
        if probed:
            ids = {pack.id for pack in packs}
            planted = [pack for pack in self.project.probe_packs(name) if pack.id in ids]
            cases += plan(kit, planted, probed, models, {})
        return cases

    def select(self, chosen: Collection[Case], graded: Collection[Case]) -> None:
        """In the order of the plan, whatever order the tests run in."""
        self.graded = graded
        for case in chain.from_iterable(self._cases.values()):
            if case in chosen:
                self.selected[case.group].append(case)

    def accepted(self, group: Group) -> dict[CaseId, Row]:
        if group not in self._accepted:
            self._accepted[group] = baseline.load_arm(self.project.root, *group)
        return self._accepted[group]

    def review(self, group: Group) -> Review:
        if group not in self._reviews:
            self._reviews[group] = review(self.selected[group], self.replies, self.accepted(group))
        return self._reviews[group]

    def fetched(self, case: Case) -> CaseReplies:
        return self.review(case.group).fetched[case] if case.paid else NOTHING


EVALUATION = pytest.StashKey[Evaluation]()
CASE = pytest.StashKey[Case]()
