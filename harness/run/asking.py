"""Ask a case's arm: find its stored replies, run it on them, and check what it gives."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

from harness.arms.chain import Chain, Routed
from harness.core.arms import AnswerFunction, Arm, answer_or_error, answer_or_raise
from harness.core.copies import own_copy
from harness.core.pack import Pack
from harness.core.replies import CUT_OFF
from harness.errors import InputError
from harness.project import Project
from harness.records import migrations
from harness.run.cases import Case
from harness.run.fitting import Fits
from harness.run.replay import CaseReplies, Replies
from harness.run.stages import walk
from harness.run.station import CheckedOutput, refusal, run_arm

_CUT_OFF = (
    "the reply was cut off at its ceiling of {:,} tokens; "
    "raise the arm's max_tokens, or the model's extra_output_tokens"
)
_FILTERED = "the service refused to finish the reply"


def replay_outcome(outcome: Any, pack: Pack[Any]) -> Any:
    return answer_or_raise(outcome)


def _is_refused(case: Case) -> bool:
    """A kit that raises counts too: the station then gives that as this one case's crash."""
    return answer_or_error(refusal, case.kit, case.pack.blind) is not None


@dataclass(frozen=True)
class Asker:
    """It knows no selection, key or baseline, and calls no model."""

    project: Project
    fits: Fits
    store: Replies

    def fitted(self, case: Case) -> Arm:
        return self.fits.of(case.kit, case.arm, case.model)

    def fetch(self, case: Case) -> CaseReplies:
        try:
            arm = self.fitted(case)
            if isinstance(arm, Routed) and arm.gates(case.pack.blind) and not case.lacks_model:
                return walk(arm, [case], self.project.models, self.ask)[0]
            return self.store.fetch(case, arm)
        except InputError as error:
            return CaseReplies("failed", detail=str(error), damaged=True)
        except Exception as error:
            return CaseReplies(error=error)

    def fetch_all(self, cases: Sequence[Case]) -> dict[Case, CaseReplies]:
        """One arm's replies. A chain's stages are far quicker on all its packs at once."""
        walked: dict[Case, CaseReplies] = {}
        if cases and isinstance(cases[0].arm, Chain) and not cases[0].lacks_model:
            with suppress(Exception):  # Each case then meets it by itself, and records it.
                chain = cast(Routed, self.fitted(cases[0]))
                routed = [case for case in cases if chain.gates(case.pack.blind)]
                found = walk(chain, routed, self.project.models, self.ask)
                walked = dict(zip(routed, found, strict=True))
        return {case: walked.get(case) or self.fetch(case) for case in cases}

    def ask(self, cases: Sequence[Case]) -> list[CaseReplies]:
        """One arm's replies, and its answers where those are ready. It gets them as one batch."""
        found = {case: self.fetch(case) for case in cases}
        functions = {case: self.answering(case, found[case]) for case in cases}
        for case, outcome in self.outcomes(found).items():
            functions[case] = partial(replay_outcome, outcome)
        return [
            replace(own, checked=self.check(case, functions[case], own))
            if own.state == "ready"
            else own
            for case, own in found.items()
        ]

    def answering(self, case: Case, found: CaseReplies) -> AnswerFunction:
        """The case's arm as a function of the pack, with its replies behind it."""

        def answer(pack: Pack[Any]) -> Any:
            if found.error:
                raise found.error
            if found.state != "ready" or (case.paid and pack.content != case.pack.blind.content):
                raise LookupError(f"no reply of {case.arm.name} is recorded for this text")
            for reply in found.replies:
                if reply.finish == "unreadable":
                    raise migrations.unreadable(reply.text)
            return self.fitted(found.stage or case).run(pack, found.texts)

        return answer

    def check(self, case: Case, function: AnswerFunction, found: CaseReplies) -> CheckedOutput:
        """The answer of `function` in the arm's place, through the station. No key is used."""
        checked = run_arm(case.kit, case.pack, function)
        cut = found.cut_off
        # A reader has put its floor's reading in that reply's place, and says so.
        if not cut or checked.fallbacks:
            return checked
        detail = _CUT_OFF.format(cut.max_tokens) if cut.finish in CUT_OFF else _FILTERED
        return CheckedOutput(status="unreadable", detail=detail)

    def outcomes(self, found: Mapping[Case, CaseReplies]) -> dict[Case, Any]:
        """What one arm gives or raises, for those of its cases that it can be asked about."""
        ready = [case for case, own in found.items() if own.is_readable and not _is_refused(case)]
        if not ready:
            return {}
        packs = [own_copy(case.pack.blind) for case in ready]
        outcomes = self.fitted(ready[0]).run_batch(packs, [found[case].texts for case in ready])
        return dict(zip(ready, outcomes, strict=True))
