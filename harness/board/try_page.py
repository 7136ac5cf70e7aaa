"""Try a pack: the floors answer a pasted text, and a model does if it is asked."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from harness.board.addresses import NotFound
from harness.board.kit_view import Column, KitView
from harness.board.pages import Context, answered
from harness.board.paid_calls import BoardBudget, askable
from harness.board.replays import ReplayedArm, replay_arm
from harness.board.state import State
from harness.core.arms import Arm, role_of
from harness.core.files import digest, write_atomic
from harness.core.pack import KeyedPack
from harness.data.pasted import pasted_pack
from harness.errors import InputError
from harness.project import Project
from harness.project.project import OWN
from harness.run.cases import Case
from harness.run.evaluation import Evaluation

_FOLDER = "tried"


@dataclass(frozen=True)
class TriedText:
    """A text, the corpus pack that it started as, and what came of asking about it."""

    text: str = ""
    id: str = ""
    probe: str = ""
    arm: str = ""
    receipt: str = ""
    mistake: str = ""

    def save(self, project: Project) -> str:
        """Keep it out of git, under the name returned, so that its URL outlasts a restart."""
        name = digest(asdict(self), 16)
        write_atomic(project.own_folder() / _FOLDER / f"{name}.json", json.dumps(asdict(self)))
        return name


def draft_at(project: Project, view: KitView, query: Mapping[str, str]) -> TriedText:
    if name := query.get("draft"):
        with suppress(OSError, ValueError, TypeError):
            if name.isalnum():
                path = project.root / OWN / _FOLDER / f"{name}.json"
                return TriedText(**json.loads(path.read_bytes()))
        raise NotFound("That text is no longer kept.")
    if "id" not in query:
        return TriedText()
    pack = view.corpus.pack(query["id"], query.get("probe", ""))
    return TriedText(pack.text, pack.id, pack.probe)


def _pack(state: State, view: KitView, draft: TriedText) -> KeyedPack:
    """The text as a pack. Unedited, it is the corpus's own, with the answers that it has there."""
    with suppress(NotFound):
        pack = view.corpus.pack(draft.id, draft.probe)
        if pack.text.rstrip().splitlines() == draft.text.rstrip().splitlines():
            return pack
    kit, inputs = state.project.kit(view.name), state.project.table(view.name).inputs
    return pasted_pack(kit, draft.text, view.corpus.whole, inputs_named=bool(inputs))


def _case(state: State, view: KitView, budget: BoardBudget, pack: KeyedPack, arm: Arm) -> Case:
    kit = state.project.kit(view.name)
    model = budget.model(state.project, kit, arm)
    if pack.id not in view.corpus.by_id:
        if not arm.answers_new_packs:
            raise InputError("it has answers for the corpus's packs only")
        arm = state.evaluation.fits.shipped(kit, arm, model)
    return Case(kit, pack, arm, model)


def submit(state: State, view: KitView, budget: BoardBudget, form: Mapping[str, str]) -> TriedText:
    """Take the form, and ask the model if that button was pressed. Nothing else here buys."""
    draft = TriedText(*(form.get(name, "") for name in ("text", "id", "probe", "arm")))
    if "ask" not in form:
        return draft
    try:
        if not (arm := state.project.kit(view.name).arm(draft.arm)).paid:
            raise InputError(f"{arm.name} is a floor, and needs no model")
        case = _case(state, view, budget, _pack(state, view, draft), arm)
        return replace(draft, receipt=budget.ask(Evaluation(state.project, own=True), case))
    except InputError as error:
        return replace(draft, mistake=f"The model was not asked: {error}")


def try_page(state: State, view: KitView, budget: BoardBudget, draft: TriedText) -> Context:
    project = state.project
    kit = project.kit(view.name)
    context: Context = {"view": view, "draft": draft, "pack": None, "unread": None}
    context |= {"paid": [arm.name for arm in askable(kit)], "barred": budget.barred(project, kit)}
    context["terms"] = context["barred"] or budget.terms(project, kit)
    if not draft.text:
        return context
    try:
        pack = _pack(state, view, draft)
    except InputError as error:
        return context | {"unread": error}
    evaluation = view.evaluation.afresh(own=True)
    bar = view.analysis.bar.name if view.analysis.bar else kit.bar_floor.name

    def replayed(arm: Arm) -> ReplayedArm:
        column = Column(
            label=arm.name, name=arm.name, role="bar" if arm.name == bar else role_of(arm)
        )
        try:
            case = _case(state, view, budget, pack, arm)
        except Exception as error:  # A fit is the user's own code.
            return ReplayedArm(column=column, row=None, notice=f"It cannot answer: {error}.")
        column = replace(column, model=case.model.name if case.model else "")
        return replay_arm(state, view, column, pack, evaluation, case.arm)

    context |= {"given": bool(kit.given), "fitted": any(arm.needs_fit for arm in kit.arms)}
    context["edited"] = pack.id not in view.corpus.by_id
    return context | answered(state, view, pack, [replayed(arm) for arm in kit.arms])
