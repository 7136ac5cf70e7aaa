"""One paid arm's replies, held against those that its baseline was graded on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from harness.core.errors import InputError
from harness.records.rows import CaseId, Row
from harness.run.cases import Case
from harness.run.replay import CaseReplies, Replies
from harness.run.rows import provenance


@dataclass(frozen=True)
class Review:
    fetched: Mapping[Case, CaseReplies]
    # In the order given: cases whose accepted reply is gone, and cases with other replies now.
    stale: Mapping[Case, Row]
    changed: Mapping[Case, Row]


def review(cases: Sequence[Case], replies: Replies, accepted: Mapping[CaseId, Row]) -> Review:
    fetched = {case: _fetch(case, replies) for case in cases}
    _withhold_unreached(fetched, accepted)
    stale, changed = {}, {}
    for case, found in fetched.items():
        if (was := accepted.get(case.id)) is None:
            continue
        if found.state == "absent":
            stale[case] = was
        elif found.state == "ready" or found.set_aside:
            same = [reply.digest for reply in found.replies] == [call.digest for call in was.calls]
            if not same and not found.error:
                changed[case] = was
    return Review(fetched, stale, changed)


def _fetch(case: Case, replies: Replies) -> CaseReplies:
    try:
        return replies.fetch(case)
    except InputError as error:
        return CaseReplies("failed", detail=str(error), damaged=True)


def _withhold_unreached(fetched: dict[Case, CaseReplies], accepted: Mapping[CaseId, Row]) -> None:
    """A pack that needs no call shares the fate of the last pack before it that needs one.

    Otherwise a cascade would be scored on its easy packs alone: before one reply was bought, and
    again once its replies had gone stale.
    """
    asking = [case for case, found in fetched.items() if found.requests]
    if not asking:
        return
    bought = {case for case in asking if fetched[case].state != "absent"}
    # Packs before the first that asks follow that one. A series in which none asks follows any.
    leaders = {(case.marker, case.repeat): case for case in reversed(asking)}
    any_leader = next((case for case in asking if case in bought), asking[0])
    for case, found in fetched.items():
        series = case.marker, case.repeat
        if found.requests:
            leaders[series] = case
        elif found.state == "ready" and not found.error:
            leader = leaders.get(series, any_leader)
            if leader not in bought and (leader.id in accepted or case.id not in accepted):
                fetched[case] = replace(found, state="absent")


def what_changed(case: Case, fetched: CaseReplies, was: Row) -> list[str]:
    """Why the accepted reply no longer answers this case."""
    now = provenance(case, fetched)
    causes = [
        f"the {kind} '{name}' changed"
        for kind, old, new in (
            ("prompt part", was.parts, now["parts"]),
            ("setting", was.settings, now["settings"]),
        )
        for name in sorted({*old, *new})
        if old.get(name) != new.get(name)
    ]
    if not causes and [call.key for call in was.calls] != [r.key for r in fetched.requests]:
        return ["the order of the prompt's parts changed"] if was.calls else [_LOST]
    return causes or [_LOST]


_LOST = "reply files are missing from snapshots/replies (restoring them costs nothing)"
