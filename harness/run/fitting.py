"""Arms that must prepare themselves, each fitted once for a run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf
from typing import TYPE_CHECKING

from harness.core.arms import Arm
from harness.core.copies import exit_as_error, own_copy
from harness.core.errors import InputError
from harness.core.notices import note
from harness.core.pack import KeyedPack
from harness.core.training import Routing, Training
from harness.records import baseline
from harness.records.rows import Row
from harness.records.runs import KitRun
from harness.run.cases import Case, Group
from harness.stats.cascade import FEWEST

if TYPE_CHECKING:
    from harness.calls.settings import Model
    from harness.core.kit import Kit
    from harness.run.evaluation import Evaluation

Router = Callable[[Arm, Arm], Routing]


def _own(pack: KeyedPack) -> KeyedPack:
    blind = own_copy(pack.blind)
    return pack if blind is pack.blind else replace(pack, blind=blind)


class Fits:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._fitted: dict[Group, Arm | Exception] = {}
        self._rows: dict[Group, list[Row]] = {}

    def of(self, kit: Kit, arm: Arm, model: Model | None = None) -> Arm:
        """The arm that answers the kit's own packs. A fit that raised is not tried again."""
        if not arm.needs_fit:
            return arm
        group = _group(kit, arm, model)
        if group not in self._fitted:
            try:
                self._fitted[group] = self._fit(kit, arm, partial(self._learn, kit, model))
            except Exception as error:
                self._fitted[group] = error
        if isinstance(fitted := self._fitted[group], Exception):
            raise fitted
        return fitted

    def shipped(self, kit: Kit, arm: Arm, model: Model | None = None) -> Arm:
        """The arm that answers new packs. A cascade has the threshold that was accepted."""
        if not arm.needs_fit:
            return arm
        return self._fit(kit, arm, partial(self._accepted, kit, arm, model)).production()

    def forget_replies(self) -> None:
        """After buying, a cascade has more to learn from."""
        self._rows.clear()
        self._fitted = {
            group: fitted
            for group, fitted in self._fitted.items()
            if not (isinstance(fitted, Exception) or fitted.routing)
        }

    def _fit(self, kit: Kit, arm: Arm, route: Router) -> Arm:
        project = self._evaluation.project
        corpus = project.corpus(kit.name)
        training = Training(
            kit=kit,
            packs=[*map(_own, corpus.packs)],
            examples=[*map(_own, corpus.examples)],
            stakes=project.stakes(kit.name),
            root=project.root,
            store=project.own_folder() / "fits",
            route=route,
        )
        with exit_as_error():
            return arm.fit(training)

    def _learn(self, kit: Kit, model: Model | None, first: Arm, then: Arm) -> Routing:
        from harness.analysis.arms import gather
        from harness.analysis.handover import learn

        routing = Routing(first=self.of(kit, first), then=self.of(kit, then, model), shipped=-inf)
        info = self._evaluation.header(kit.name, [model.name] if model else [])
        rows = (*self._rows_of(kit, first, None), *self._rows_of(kit, then, model))
        arms = {arm.name: arm for arm in gather(KitRun(info, rows))}
        if len(arms) < 2 or not arms[then.name].scored:
            return routing
        if not (learned := learn(info, arms[first.name], arms[then.name])):
            few = f"A cascade needs {FEWEST} unrelated documents to learn from, so none was tried."
            return replace(routing, notices=(note("cascade-few-rows", few, least=FEWEST),))
        if all(row.confidence is None for row in arms[first.name].rows):
            unsure = f"{first.name} gives no confidence, so a cascade sends on every document."
            routing = replace(routing, notices=(note("cascade-no-confidence", unsure),))
        return replace(routing, **vars(learned))

    def _rows_of(self, kit: Kit, arm: Arm, model: Model | None) -> list[Row]:
        if (group := _group(kit, arm, model)) not in self._rows:
            corpus = self._evaluation.project.corpus(kit.name)
            keyed = (pack for pack in corpus.packs if pack.key or corpus.sampled is not None)
            self._rows[group] = [self._evaluation.run(Case(kit, p, arm, model)) for p in keyed]
        return self._rows[group]

    def _accepted(self, kit: Kit, arm: Arm, model: Model | None, first: Arm, then: Arm) -> Routing:
        _, name, _ = _group(kit, arm, model)
        info = baseline.load_header(self._evaluation.project.root, kit.name)
        routes = (r for a in (info.arms if info else ()) if a.name == arm.name for r in a.routes)
        if (route := next((r for r in routes if r.model == name), None)) is None:
            mend = "buy its replies on the labelled packs, and run `harness accept`"
            raise InputError(f"no threshold of {arm.name} has been accepted; {mend}")
        shipped = -inf if route.threshold is None else route.threshold
        return Routing(first=self.of(kit, first), then=self.of(kit, then, model), shipped=shipped)


def _group(kit: Kit, arm: Arm, model: Model | None) -> Group:
    return kit.name, model.name if model and arm.needs_model else "", arm.name
