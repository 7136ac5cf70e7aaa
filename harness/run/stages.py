"""Take cases through a chain, so that a stage is asked only about what reaches it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from harness.arms.chain import Routed
from harness.calls.settings import Model, Models
from harness.core.arms import Arm
from harness.core.files import digest
from harness.core.kit import Kit
from harness.core.routing import Signal, risk
from harness.core.stakes import Stakes
from harness.data.labels import spellings
from harness.records.rows import Row
from harness.run.cases import Case
from harness.run.replay import CaseReplies
from harness.run.station import CheckedOutput

# For each case of one stage: its replies, with the answer in `checked` where they are ready.
Ask = Callable[[Sequence[Case]], Sequence[CaseReplies]]


def stage_model(stage: Arm, chains: Model | None, models: Models) -> Model | None:
    """The model that a stage names, or else the one that its chain runs with."""
    if not stage.needs_model:
        return None
    if not stage.model or (chains and stage.model in (chains.name, chains.model)):
        return chains
    return models.get(stage.model)


def signal(kit: Kit, stakes: Stakes | None, given: Row | CheckedOutput | None) -> Signal:
    """What a gate sees, the same in the rows that it learns from and in a new answer."""
    if given is None or given.status != "answered":
        return Signal(None)
    answer = (given.answer if isinstance(given, Row) else given.rechecked) or {}
    if given.misfits.keys() >= answer.keys():
        return Signal(None)
    at_risk = None
    if stakes and given.chances:
        priced = {f.name for f in kit.graded if not f.secondary}
        priced |= {*kit.scores[0].fields, *stakes.fields}
        at_risk = risk(stakes, answer, {n: p for n, p in given.chances.items() if n in priced})
    return Signal(digest(spellings(kit, answer)), given.confidence, at_risk, given.unfamiliar)


def walk(chain: Routed, cases: Sequence[Case], models: Models, ask: Ask) -> list[CaseReplies]:
    """For each case, the replies of the stage that it stopped at, charged with those before."""
    reached = dict.fromkeys(cases, CaseReplies())
    signals: dict[Case, list[Signal]] = {case: [] for case in cases}
    going = list(cases)
    for place, stage in enumerate(chain.stages):
        if not going:
            break
        model = stage_model(stage, going[0].model, models)
        asked = [replace(case, arm=stage, model=model) for case in going]
        passed_on = []
        for case, own, found in zip(going, asked, ask(asked), strict=True):
            before = reached[case]
            passed = before.passed
            if before.stage and before.checked:
                passed = {**passed, before.stage.arm.name: before.checked}
            inner = (*before.calls, *found.inner)
            reached[case] = replace(found, stage=own, inner=inner, passed=passed)
            if stage is chain.stages[-1] or not _is_settled(found):
                continue
            seen = signal(case.kit, chain.stakes, found.checked)
            if chain.gates(case.pack.blind)[place].passes_on(seen, signals[case]):
                passed_on.append(case)
            signals[case].append(seen)
        going = passed_on
    return [reached[case] for case in cases]


def _is_settled(found: CaseReplies) -> bool:
    """Whether the stage had its turn. A reply that was never bought is no failure to pass on."""
    refused = found.checked is not None and found.checked.status == "refused"
    return not (found.state == "absent" or found.damaged or refused)
