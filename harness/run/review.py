"""One paid arm's replies, held against those that its baseline was graded on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from harness.records.rows import CaseId, Row
from harness.run.cases import Case
from harness.run.replay import CaseReplies


@dataclass(frozen=True)
class Review:
    fetched: Mapping[Case, CaseReplies]
    # In the order given: cases whose accepted reply is gone, and cases with other replies now.
    stale: Mapping[Case, Row]
    changed: Mapping[Case, Row]


def review(found: Mapping[Case, CaseReplies], accepted: Mapping[CaseId, Row]) -> Review:
    fetched = dict(found)
    _withhold_unreached(fetched, accepted)
    stale, changed = {}, {}
    for case, replies in fetched.items():
        if (was := accepted.get(case.id)) is None:
            continue
        if replies.state == "absent":
            stale[case] = was
        elif replies.state == "ready" or replies.set_aside:
            same = [reply.digest for reply in replies.calls] == [call.digest for call in was.calls]
            if not same and not replies.error:
                changed[case] = was
    return Review(fetched, stale, changed)


def _withhold_unreached(fetched: dict[Case, CaseReplies], accepted: Mapping[CaseId, Row]) -> None:
    """A keyed pack that needs no call shares the fate of the last pack before it that needs one.

    Otherwise a cascade would be scored on its easy packs alone: before one reply was bought, and
    again once its replies had gone stale.
    """
    asking = [case for case, found in fetched.items() if found.asks]
    if not asking:
        return
    bought = {case for case in asking if fetched[case].state != "absent"}
    # Packs before the first that asks follow that one. A series in which none asks follows any.
    leaders = {(case.marker, case.repeat): case for case in reversed(asking)}
    any_leader = next((case for case in asking if case in bought), asking[0])
    for case, found in fetched.items():
        series = case.marker, case.repeat
        if found.asks:
            leaders[series] = case
        elif found.state == "ready" and not found.error and case.pack.key:
            leader = leaders.get(series, any_leader)
            if leader not in bought and (leader.id in accepted or case.id not in accepted):
                fetched[case] = replace(found, state="absent")
