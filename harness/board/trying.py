"""Try a pack: the floors answer a pasted text, and a model does if it is asked."""

from collections.abc import Mapping

from harness.board.asking import BoardBudget
from harness.board.pages import Context, answered
from harness.board.replaying import play
from harness.board.state import Column, KitView, State
from harness.core.arms import role_of
from harness.core.errors import InputError
from harness.run.cases import Case
from harness.run.evaluation import Evaluation


def try_page(
    state: State,
    view: KitView,
    budget: BoardBudget,
    query: Mapping[str, str],
    form: Mapping[str, str] | None,
) -> Context:
    """`form` is None for a GET, which never buys."""
    project = state.project
    kit = project.kit(view.name)
    if form is not None:
        text = form.get("text", "")
    else:
        text = view.corpus.pack(query["id"], query.get("probe", "")).text if "id" in query else ""
    paid = [arm.name for arm in kit.arms if arm.paid]
    context: Context = {"view": view, "pasted": text, "paid": paid, "budget": budget, "pack": None}
    context |= {"arm": (form or {}).get("arm", ""), "mistake": "", "receipt": ""}
    context["barred"] = budget.barred(project, kit)
    if form is None and not text:
        return context
    try:
        pack = view.corpus.pasted(text)
    except InputError as error:
        return context | {"mistake": f"This text cannot be read: {error}"}
    model, evaluation = budget.model(project), Evaluation(project, own=True)
    if form is not None and "ask" in form:
        try:
            arm = kit.arm(context["arm"])
            case = Case(kit, pack, arm, model if arm.needs_model else None)
            context["receipt"] = budget.ask(evaluation, case)
        except InputError as error:
            context["mistake"] = f"The model was not asked: {error}"
        context["barred"] = budget.barred(project, kit)
    bar = view.analysis.bar.name if view.analysis.bar else kit.bar_floor.name
    columns = [
        Column(
            label=arm.name,
            name=arm.name,
            model=model.name if model and arm.needs_model else "",
            role="bar" if arm.name == bar else role_of(arm),
            about=arm.about,
        )
        for arm in kit.arms
    ]
    played = [play(state, view, column, pack, evaluation) for column in columns]
    return context | answered(state, view, pack, played)
