"""The one message for a paid arm whose replies are stale, or were bought again."""

from harness.plugin.outcomes import accept_command
from harness.plugin.session import Evaluation, Group
from harness.run.cases import Case, plan
from harness.run.review import review, what_changed
from harness.run.rows import run_case
from harness.run.runs import kit_info


def buy_again_command(kit: str, model: str) -> str:
    return accept_command(kit, model, "--run-paid", "--only-stale")


def _title(group: Group) -> str:
    kit, model, arm = group
    return f"{kit}, arm {arm}" + (f", model {model}" if model else "")


def stale_in_kit(evaluation: Evaluation, name: str, model: str) -> list[Case]:
    """Every stale case that buying again would cover, whether or not this run selected it."""
    project = evaluation.project
    kit, packs = project.kit(name), (*project.corpus(name).packs, *project.probe_packs(name))
    # With no model named, the command buys for the default one too.
    bought = model or project.models.default
    models = [project.models.get(bought)] if bought else []
    stale: list[Case] = []
    for arm in kit.arms:
        cases = list(plan(kit, packs, [arm], models, project.table(name).repeat))
        if cases and cases[0].paid:
            stale += review(cases, evaluation.replies, evaluation.accepted(cases[0].group)).stale
    return stale


def stale_message(evaluation: Evaluation, group: Group) -> str:
    from harness.run.purchase import estimate_for

    kit, model, _ = group
    found = evaluation.review(group)
    causes = dict.fromkeys(
        cause
        for case, was in found.stale.items()
        if found.fetched[case].requests
        for cause in what_changed(case, found.fetched[case], was)
    )
    requests = (request for case in found.stale for request in found.fetched[case].requests)
    count = len({request.key for request in requests if not evaluation.replies.get(request)})
    cost = estimate_for(stale_in_kit(evaluation, kit, model), evaluation.replies)
    return "\n".join(
        [
            f"stale: {_title(group)}: {'; '.join(causes)}.",
            f"{count} replies are stale, behind {len(found.stale)} accepted cases.",
            f"For the whole kit: {cost}",
            f"Buy and accept: {buy_again_command(kit, model)}",
            "  (Leave out --snapshot-update to see what moves first.)",
            f"Or give these results up: {accept_command(kit, model, '--drop-stale')}",
        ]
    )


def changed_message(evaluation: Evaluation, group: Group) -> str:
    from harness.analysis.changes import moves
    from harness.report.changes import describe_moves

    kit, model, _ = group
    project, found = evaluation.project, evaluation.review(group)
    before = evaluation.accepted(group)
    # A case with the same replies has not moved, so its accepted row stands for it.
    after = before | {
        case.id: run_case(case, found.fetched[case], project.grading) for case in found.changed
    }
    moved = moves(kit_info(project, kit, [model]), list(before.values()), list(after.values()))
    return "\n".join(
        [
            f"{_title(group)}: the replies of {len(found.changed)} cases differ from the accepted.",
            describe_moves(moved),
            "See more: harness diff HEAD reports/latest",
            f"If that is meant, accept it: {accept_command(kit, model)}",
        ]
    )
