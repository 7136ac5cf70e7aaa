"""The one message for an arm whose replies are stale or new, or that was trained again."""

from collections.abc import Callable, Mapping, Sequence

from harness.records.header import KitInfo
from harness.records.rows import CaseId, Row
from harness.run.cases import Case, Group
from harness.run.outcomes import GONE, accept_command, if_meant
from harness.run.refits import Refit
from harness.run.replay import CaseReplies, Replies
from harness.run.review import Review
from harness.run.rows import provenance

_REFITTED = {
    "data": "its data has changed, so it was trained again",
    "settings": "its settings or code have changed, so it was trained again",
    "result": "it has moved by more than a refit may, with the same data and settings; "
    "if a library has changed, delete .harness/fits before you accept",
}


def buy_again_command(kit: str, model: str) -> str:
    return accept_command(kit, model, "--run-paid", "--only-stale")


def _title(group: Group) -> str:
    kit, model, arm = group
    return f"{kit}, arm {arm}" + (f", model {model}" if model else "")


def stale_message(group: Group, found: Review, store: Replies, estimate: Callable[[], str]) -> str:
    """Why an arm's replies are stale, and what to do. `estimate` prices buying the kit's again."""
    kit, model, _ = group
    if all(found.fetched[case].cannot_be_bought for case in found.stale):
        return (
            f"{_title(group)}: {len(found.stale)} accepted cases no longer have an answer.\n"
            f"{if_meant(kit, model)}"
        )
    causes = dict.fromkeys(
        cause
        for case, was in found.stale.items()
        if found.fetched[case].asks
        for cause in stale_causes(case, found.fetched[case], was)
    )
    requests = (request for case in found.stale for request in found.fetched[case].requests)
    count = len({request.key for request in requests if not store.get(request)})
    return "\n".join(
        [
            f"stale: {_title(group)}: {'; '.join(causes)}.",
            f"{count} replies are stale, behind {len(found.stale)} accepted cases.",
            f"For the whole kit: {estimate()}",
            f"Buy and accept: {buy_again_command(kit, model)}",
            "  (To see what moves first, give pytest the same options.)",
            f"Or give these results up: {accept_command(kit, model, '--drop-stale')}",
        ]
    )


def changed_message(
    group: Group, info: KitInfo, before: Mapping[CaseId, Row], changed: Sequence[Row]
) -> str:
    """What moved, given the accepted rows and the rows of the cases that have other replies."""
    # A case with the same replies has not moved, so its accepted row stands for it.
    after = {**before, **{row.id: row for row in changed}}
    what = f"the replies of {len(changed)} cases differ from the accepted"
    return _moved_message(group, what, info, [*before.values()], [*after.values()])


def refit_message(group: Group, info: KitInfo, refit: Refit) -> str:
    """Why a trained arm, or a chain on one, no longer gives its accepted rows."""
    assert refit.cause
    return _moved_message(group, _REFITTED[refit.cause], info, refit.accepted, refit.rows)


def _moved_message(
    group: Group, what: str, info: KitInfo, before: Sequence[Row], after: Sequence[Row]
) -> str:
    from harness.analysis.changes import moves
    from harness.report.diff import describe_moves

    return "\n".join(
        [
            f"{_title(group)}: {what}.",
            describe_moves(moves(info, before, after)),
            "See more: harness diff HEAD reports/latest",
            if_meant(*group[:2]),
        ]
    )


def stale_causes(case: Case, fetched: CaseReplies, was: Row) -> list[str]:
    """Why the accepted reply no longer answers this case."""
    if fetched.cannot_be_bought:
        return [GONE]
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
    keys = {key for request in fetched.requests for key in request.keys}
    if causes:
        return causes
    if case.model and not keys.issuperset(call.key for call in was.calls):
        return ["the order of the prompt's parts changed"]
    return ["reply files are missing from snapshots/replies (restoring them costs nothing)"]
