"""One evaluation: plan, estimate, buy, run, finish and accept. It knows nothing of pytest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from weakref import proxy

from harness.core.arms import AnswerFunction, Arm
from harness.core.errors import InputError, Unreadable
from harness.core.pack import Key, Pack
from harness.project import Project
from harness.records import baseline, history
from harness.records.header import KitInfo, ModelInfo, Sequential
from harness.records.rows import CaseId, Row
from harness.records.runs import KitRun
from harness.run import looks, runs
from harness.run.cases import Case, Group
from harness.run.fitting import Fits
from harness.run.header import kit_info, with_fits
from harness.run.options import BuyOptions
from harness.run.outcomes import GONE
from harness.run.replay import NOTHING, CaseReplies, Replies
from harness.run.review import Review, review
from harness.run.rows import empty_row, graded_row
from harness.run.selection import Selection, chosen_cases
from harness.run.station import CheckedOutput, run_arm

if TYPE_CHECKING:
    from harness.calls.buying import Purchase
    from harness.run.purchase import CaseBuyer

__all__ = ["CaseReplies", "CheckedOutput", "Evaluation", "empty_row"]

_CUT_OFF = (
    "the reply was cut off at its ceiling of {:,} tokens; "
    "raise the arm's max_tokens, or the model's extra_output_tokens"
)


class Evaluation:
    """With `own`, the packs are a user's own, and not the project's.

    They then have no baseline, and replies about them, which may quote them, stay out of git.
    """

    def __init__(self, project: Project, *, own: bool = False) -> None:
        self.project = project
        weak = proxy(self)  # With no cycle, the packs go when the evaluation does.
        self.fits = Fits(project, lambda cases: weak.graded(cases))
        self.store = Replies([project.own_cache, project.cache] if own else [project.cache])
        self._own = own
        self._selected: dict[Group, list[Case]] = defaultdict(list)
        self._accepted: dict[Group, dict[CaseId, Row]] = {}
        self._reviews: dict[Group, Review] = {}

    def plan(self, kit: str, selection: Selection) -> list[Case]:
        return chosen_cases(self.project, selection, kit)

    def select(self, cases: Iterable[Case]) -> None:
        """Say which cases will run, in the order of the plan. An arm's are reviewed together."""
        for case in cases:
            if case.has_replies:
                self._selected[case.group].append(case)

    def prepare(self, cases: Iterable[Case]) -> None:
        """Fit the arms that need it now, and not at their first case, so that errors are raised."""
        for case in {case.group: case for case in cases if case.arm.needs_fit}.values():
            if not case.lacks_model:
                self._fitted(case)

    def estimate(self, cases: Sequence[Case], options: BuyOptions) -> str:
        return self._buyer(options).estimate(cases)

    def buy(self, cases: Sequence[Case], options: BuyOptions) -> Purchase:
        """Buy what these cases lack. Nothing else here opens a socket."""
        if self._own:
            self.project.own_folder()
        with self._buyer(options) as buyer:
            if options.until_decided:
                from harness.run.sequential import buy_until_decided

                purchase = buy_until_decided(self, cases, buyer)
            else:
                purchase = buyer.buy(cases)
        self._reviews.clear()
        self.fits.forget_replies()
        return purchase

    def _buyer(self, options: BuyOptions) -> CaseBuyer:
        from harness.run.purchase import CaseBuyer

        spare = [] if self._own else [self.project.own_cache]
        return CaseBuyer(self.store, self.project.models, options, spare)

    def accepted(self, group: Group) -> dict[CaseId, Row]:
        if group not in self._accepted:
            self._accepted[group] = (
                {} if self._own else baseline.load_arm(self.project.root, *group)
            )
        return self._accepted[group]

    def review(self, group: Group) -> Review:
        """The selected cases of one arm, held against the replies that its baseline stands on."""
        if group not in self._reviews:
            self._reviews[group] = self.review_of(self._selected[group])
        return self._reviews[group]

    def review_of(self, cases: Sequence[Case]) -> Review:
        accepted = self.accepted(cases[0].group) if cases else {}
        if any(case.paid for case in cases[:1]) and (plan := self._sequential(cases[0].kit.name)):
            cases = looks.in_buying_order(cases, plan)
        return review({case: self._fetch(case) for case in cases}, accepted)

    def replies(self, case: Case) -> CaseReplies:
        if not case.has_replies:
            return NOTHING
        if found := self.review(case.group).fetched.get(case):
            return found
        found = self._fetch(case)
        if found.requests or found.state != "ready" or not (case.pack.key and case.arm.needs_model):
            return found
        # A case that is asked for by itself gets what it would get in a whole run.
        leader = next((other for other in self._near(case) if self._fetch(other).asks), None)
        return self.review_of([leader, case]).fetched[case] if leader else found

    def _near(self, case: Case) -> Iterator[Case]:
        """The same arm on the packs before this one, the nearest first, and then on the rest."""
        project, kit = self.project, case.kit.name
        packs = project.probe_packs(kit) if case.pack.probe else project.corpus(kit).packs
        wanted = case.pack.id, case.pack.probe
        place = next((n for n, pack in enumerate(packs) if (pack.id, pack.probe) == wanted), 0)
        return (replace(case, pack=pack) for pack in (*packs[:place][::-1], *packs[place + 1 :]))

    def _fitted(self, case: Case) -> Arm:
        return self.fits.of(case.kit, case.arm, case.model)

    def _fetch(self, case: Case) -> CaseReplies:
        try:
            return self.store.fetch(case, self._fitted(case))
        except InputError as error:
            return CaseReplies("failed", detail=str(error), damaged=True)
        except Exception as error:
            return CaseReplies(error=error)

    def answering(self, case: Case, found: CaseReplies | None = None) -> AnswerFunction:
        """The case's arm as a function of the pack, with its replies behind it."""
        found = found or self.replies(case)

        def answer(pack: Pack[Any]) -> Any:
            if found.error:
                raise found.error
            if found.state != "ready" or (case.paid and pack.content != case.pack.blind.content):
                raise LookupError(f"no reply of {case.arm.name} is recorded for this text")
            for reply in found.replies:
                if reply.finish == "unreadable":
                    raise Unreadable(reply.text)
            return self._fitted(case).run(pack, [reply.text for reply in found.replies])

        return answer

    def check(
        self, case: Case, function: AnswerFunction, found: CaseReplies | None = None
    ) -> CheckedOutput:
        """The answer of `function` in the arm's place, through the station. No key is used."""
        checked = run_arm(case.kit, case.pack, function)
        if checked.status == "unreadable":
            for reply in (found or self.replies(case)).replies:
                if reply.finish == "length":
                    return replace(checked, detail=_CUT_OFF.format(reply.max_tokens))
        return checked

    def grade(
        self, case: Case, checked: CheckedOutput, key: Key | None, found: CaseReplies | None = None
    ) -> Row:
        return graded_row(case, checked, found or self.replies(case), self.project.grading, key)

    def run(self, case: Case) -> Row:
        """The whole way from a case to its row. Whatever the arm does costs this one row."""
        return self.run_checked(case)[0]

    def graded(self, cases: Sequence[Case]) -> KitRun:
        """The rows of one kit's cases, under a header that describes no fit."""
        info = self.header(cases[0].kit.name, {case.model.name for case in cases if case.model})
        return KitRun(info, tuple(map(self.run, cases)))

    def run_checked(self, case: Case, *, alone: bool = False) -> tuple[Row, CheckedOutput | None]:
        """With `alone`, a pack that needs no call is graded whatever became of the others."""
        found = self._fetch(case) if alone and case.has_replies else self.replies(case)
        if found.damaged:
            return empty_row(case, "unmeasured", found.detail), None
        if found.state == "absent":
            if case.id not in self.accepted(case.group):
                return empty_row(case, "unmeasured"), None
            return empty_row(case, "stale", GONE if found.cannot_be_bought else ""), None
        if found.state == "failed":
            checked = CheckedOutput(status="failed", detail=found.detail)
        else:
            checked = self.check(case, self.answering(case, found), found)
        return self.grade(case, checked, case.pack.key, found), checked

    def header(
        self,
        kit: str,
        models: Collection[str],
        known: Iterable[ModelInfo] = (),
        fitted: Collection[tuple[str, str]] = (),
    ) -> KitInfo:
        """`fitted` names, by model and arm, the arms whose fits it should describe."""
        info = replace(kit_info(self.project, kit, models, known), sequential=self._sequential(kit))
        return with_fits(info, self.project, self.fits, fitted)

    def _sequential(self, kit: str) -> Sequential | None:
        return looks.read(self.store.caches[0], kit, self.project.corpus(kit).packs)

    def finish(self, rows: Iterable[Row]) -> list[KitRun]:
        """The rows as runs, ready for a report."""
        return [self.with_context(run) for run in runs.gather(self, rows)]

    def empty_run(self, kit: str) -> KitRun:
        return KitRun(self.header(kit, ()), ())

    def history(self, kit: str) -> list[history.Entry]:
        return [] if self._own else history.load_kit(self.project.root, kit)

    def with_context(self, run: KitRun) -> KitRun:
        return runs.with_context(self, run)

    def write_latest(self, rows: Iterable[Row]) -> list[KitRun]:
        """Finish, and write the record and the pages to reports/latest."""
        from harness.run.accepting import write_latest

        return write_latest(self, runs.gather(self, rows))

    def copy_to(self, project: Project, cases: Iterable[Case]) -> None:
        """Give another project the replies and fits that these cases stand on."""
        from harness.run.copying import copy_to

        copy_to(self, project, list(cases))

    def accept(
        self, rows: Sequence[Row], drop: Iterable[CaseId] = (), ran: Iterable[CaseId] = ()
    ) -> None:
        from harness.run.accepting import accept

        accept(self, rows, drop, ran)
        self._accepted.clear()
