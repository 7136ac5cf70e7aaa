"""One evaluation: plan, estimate, buy, run, report and accept. It knows nothing of pytest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import proxy

from harness.arms.chain import Routed
from harness.core.arms import AnswerFunction
from harness.core.pack import Key
from harness.project import Project
from harness.records import baseline, history
from harness.records.header import KitInfo, ModelInfo, Sequential
from harness.records.rows import CaseId, Row
from harness.records.runs import KitRun
from harness.run import early_stop
from harness.run.asking import Asker, replay_outcome
from harness.run.cases import Case, Group
from harness.run.fitting import Fits
from harness.run.header import kit_info, unseen_notices, with_fits
from harness.run.options import BuyOptions
from harness.run.outcomes import GONE
from harness.run.refits import Refits
from harness.run.replay import NOTHING, CaseReplies, Replies
from harness.run.review import Review, review
from harness.run.rows import empty_row, graded_row
from harness.run.selection import Selection, chosen_cases, neighbours, paid_cases_by_arm
from harness.run.stages import walk
from harness.run.station import CheckedOutput

if TYPE_CHECKING:
    from harness.calls.purchase import Purchase
    from harness.run.case_buyer import CaseBuyer


class Evaluation:
    """Takes a project's cases to rows, and remembers the fits and replies on the way.

    With `own`, the packs are a user's own. They then have no baseline, and replies about them,
    which may quote them, stay out of git.
    """

    def __init__(self, project: Project, *, own: bool = False, fits: Fits | None = None) -> None:
        self.project = project
        weak = proxy(self)  # With no cycle, the packs go when the evaluation does.
        self.fits = fits or Fits(project, lambda cases: weak.graded(cases))
        self.refits = Refits(project, self.fits, lambda cases: weak.run_afresh(cases))
        self.store = Replies([project.own_cache, project.cache] if own else [project.cache])
        self.own = own
        self._asker = Asker(project, self.fits, self.store)
        self._selected: dict[Group, list[Case]] = defaultdict(list)
        self.accepted_rows: dict[Group, dict[CaseId, Row]] = {}
        self._reviews: dict[Group, Review] = {}
        # The arms whose selected cases have been answered as a batch, and the answers not yet used.
        self._batched: set[Group] = set()
        self._answers: dict[Case, Any] = {}

    def afresh(self, *, own: bool = False) -> Evaluation:
        """Another evaluation, which has selected nothing and read no reply. The fits are shared."""
        other = Evaluation(self.project, own=own or self.own, fits=self.fits)
        other.refits = self.refits
        return other

    def run_afresh(self, cases: Sequence[Case]) -> list[Row]:
        """The rows of these cases, as in a run that selects just them."""
        fresh = self.afresh()
        fresh.select(cases)
        return [fresh.run(case) for case in cases]

    def plan(self, kit: str, selection: Selection) -> list[Case]:
        return chosen_cases(self.project, selection, kit)

    def select(self, cases: Iterable[Case]) -> None:
        """Say which cases will run, in the order of the plan. An arm's are handled together."""
        for case in cases:
            if case.has_replies:
                self._selected[case.group].append(case)

    def prepare(self, cases: Iterable[Case]) -> None:
        """Fit the arms that need it now, and not at their first case, so that errors are raised."""
        for case in {case.group: case for case in cases if case.arm.needs_fit}.values():
            if not case.lacks_model:
                self._asker.fitted(case)

    def estimate(self, cases: Sequence[Case], options: BuyOptions) -> str:
        return self._buyer(options).estimate(cases)

    def buy(self, cases: Sequence[Case], options: BuyOptions) -> Purchase:
        """Buy what these cases lack. Nothing else here calls a model."""
        if self.own:
            self.project.own_folder()
        with self._buyer(options) as buyer:
            if options.until_decided:
                from harness.run.until_decided import buy_until_decided

                grade = self._graded_alone
                purchase = buy_until_decided(cases, buyer, self.project, grade, self.history)
            elif cases and isinstance(chain := cases[0].arm, Routed):
                purchase = self._buy_by_stage(chain, cases, buyer)
            else:
                purchase = buyer.buy_for(cases)
        self._reviews.clear()
        self._batched.clear()
        self._answers.clear()
        self.fits.forget_replies()
        self.refits.forget()
        return purchase

    def _buy_by_stage(self, chain: Routed, cases: Sequence[Case], buyer: CaseBuyer) -> Purchase:
        def buy_and_ask(asked: Sequence[Case]) -> list[CaseReplies]:
            buyer.buy_for(asked)
            return self.ask(asked)

        walk(chain, cases, self.project.models, buy_and_ask)
        return buyer.purchase

    def _buyer(self, options: BuyOptions) -> CaseBuyer:
        from harness.run.case_buyer import CaseBuyer

        spare = [] if self.own else [self.project.own_cache]
        buyer = CaseBuyer(self.store, self.project.models, options, spare)
        buyer.shipped = self.own
        return buyer

    def accepted(self, group: Group) -> dict[CaseId, Row]:
        """One arm's rows in the baseline."""
        if group not in self.accepted_rows:
            self.accepted_rows[group] = (
                {} if self.own else baseline.load_arm(self.project.root, *group)
            )
        return self.accepted_rows[group]

    def review(self, group: Group) -> Review:
        """The selected cases of one arm, held against the replies that its baseline stands on."""
        if group not in self._reviews:
            self._reviews[group] = self._review_of(self._selected[group])
        return self._reviews[group]

    def _review_of(self, cases: Sequence[Case]) -> Review:
        accepted = self.accepted(cases[0].group) if cases else {}
        if cases and cases[0].paid and (order := self._sequential(cases[0].kit.name)):
            cases = early_stop.in_buying_order(cases, order)
        return review(self._asker.fetch_all(cases), accepted)

    def stale_cases(self, name: str, model: str) -> list[Case]:
        """Every stale case that buying again would cover, whether or not this run selected it."""
        arms = paid_cases_by_arm(self.project, name, model)
        reviews = map(self._review_of, arms)
        return [case for r in reviews for case in r.stale if not r.fetched[case].cannot_be_bought]

    def replies(self, case: Case) -> CaseReplies:
        """What the case asks, and what is stored of it."""
        if not case.has_replies:
            return NOTHING
        if found := self.review(case.group).fetched.get(case):
            return found
        found = self._asker.fetch(case)
        if found.requests or found.state != "ready" or not (case.pack.key and case.arm.needs_model):
            return found
        # A case that is asked for by itself gets what it would get in a whole run.
        others = neighbours(self.project, case)
        leader = next((other for other in others if self._asker.fetch(other).asks), None)
        return self._review_of([leader, case]).fetched[case] if leader else found

    def ask(self, cases: Sequence[Case]) -> list[CaseReplies]:
        return self._asker.ask(cases)

    def answering(self, case: Case) -> AnswerFunction:
        return self._asker.answering(case, self.replies(case))

    def check(self, case: Case, function: AnswerFunction) -> CheckedOutput:
        return self._asker.check(case, function, self.replies(case))

    def grade(
        self, case: Case, checked: CheckedOutput, key: Key | None, found: CaseReplies | None = None
    ) -> Row:
        return graded_row(case, checked, found or self.replies(case), self.project.grading, key)

    def answer(self, case: Case, found: CaseReplies | None = None) -> CheckedOutput:
        """The arm's own answer. A fitted arm is asked for all its selected cases at the first."""
        found = found or self.replies(case)
        if found.checked:
            return found.checked
        if case.arm.needs_fit and case not in self._answers and case.group not in self._batched:
            self._batched.add(case.group)
            self._answer_together(self._selected[case.group])
        if case not in self._answers:
            return self._asker.check(case, self._asker.answering(case, found), found)
        return self._asker.check(case, partial(replay_outcome, self._answers.pop(case)), found)

    def _answer_together(self, cases: Iterable[Case]) -> None:
        """Ask each fitted arm once. A case that is left out is answered by itself, later."""
        batches: dict[Group, dict[Case, CaseReplies]] = defaultdict(dict)
        for case in cases:
            if case.arm.needs_fit and not (found := self.replies(case)).stage:
                batches[case.group][case] = found
        for batch in batches.values():
            self._answers.update(self._asker.outcomes(batch))

    def run(self, case: Case, found: CaseReplies | None = None) -> Row:
        """The whole way from a case to its row. Whatever the arm does costs this one row."""
        found = found or self.replies(case)
        if found.damaged:
            return empty_row(case, "unmeasured", found.detail)
        if found.state == "absent":
            if case.id not in self.accepted(case.group):
                return empty_row(case, "unmeasured")
            return empty_row(case, "stale", GONE if found.cannot_be_bought else "")
        if found.state == "failed":
            checked = CheckedOutput(status="failed", detail=found.detail)
        else:
            checked = self.answer(case, found)
        return self.grade(case, checked, case.pack.key, found)

    def run_batch(self, cases: Sequence[Case]) -> list[Row]:
        """The rows of cases that were not selected."""
        self._answer_together(cases)
        return [self.run(case) for case in cases]

    def graded(self, cases: Sequence[Case]) -> KitRun:
        """The rows of one kit's cases, under a header that describes no fit."""
        info = self.header(cases[0].kit.name, {case.model.name for case in cases if case.model})
        return KitRun(info, tuple(self.run_batch(cases)))

    def _graded_alone(self, cases: Sequence[Case]) -> list[Row]:
        """While buying, a pack that needs no call is graded whatever became of the others."""
        self._answer_together(case for case in cases if not case.paid)
        return [self.run(case, self._asker.fetch(case) if case.paid else None) for case in cases]

    def header(self, kit: str, models: Collection[str], known: Iterable[ModelInfo] = ()) -> KitInfo:
        """A kit's header, which describes no fit."""
        return replace(kit_info(self.project, kit, models, known), sequential=self._sequential(kit))

    def header_of(self, kit: str, rows: Sequence[Row], known: Iterable[ModelInfo] = ()) -> KitInfo:
        """The header for these rows, with what their arms learned."""
        groups = {(row.model, row.arm) for row in rows}
        info = self.header(kit, {model for model, _ in groups}, known)
        info = with_fits(info, self.project, self.fits, groups)
        return replace(info, notices=(*unseen_notices(self.project.kit(kit), rows), *info.notices))

    def header_to_keep(
        self, kit: str, rows: Sequence[Row], known: Iterable[ModelInfo] = ()
    ) -> KitInfo:
        """That header as a baseline has it, where an accepted fit stands for its refit."""
        return self.refits.header(self.header_of(kit, rows, known), rows)

    def _sequential(self, kit: str) -> Sequential | None:
        return early_stop.read(self.store.caches[0], kit, self.project.corpus(kit).packs)

    def gather(self, rows: Iterable[Row]) -> list[KitRun]:
        """The rows as one run for each kit."""
        by_kit: dict[str, list[Row]] = defaultdict(list)
        for row in sorted(rows, key=lambda row: row.id):
            by_kit[row.kit].append(row)
        return [KitRun(self.header_of(kit, own), tuple(own)) for kit, own in by_kit.items()]

    def empty_run(self, kit: str) -> KitRun:
        return KitRun(self.header(kit, ()), ())

    def history(self, kit: str) -> list[history.Entry]:
        return [] if self.own else history.load_kit(self.project.root, kit)

    def copy_to(self, project: Project, cases: Sequence[Case]) -> None:
        """Give another project the replies and fits that these cases stand on."""
        from harness.run.case_buyer import copy_replies

        copy_replies(cases, self.store.caches, project.cache)
        for case in {case.group: case for case in cases if case.arm.needs_fit}.values():
            self.fits.copy_to(project, case.kit, case.arm, case.model)
        for kit in {case.kit.name for case in cases}:
            if order := self._sequential(kit):
                early_stop.write(project.cache, kit, self.project.corpus(kit).packs, order)
