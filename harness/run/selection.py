"""Which of a project's cases a run is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from harness.arms.pipeline import Pipeline
from harness.calls.settings import Model
from harness.calls.stored import refuse_shared_replies
from harness.core.arms import Arm
from harness.core.pack import KeyedPack
from harness.data.corpus import sample
from harness.errors import InputError
from harness.project import Project
from harness.records import baseline
from harness.run.cases import Case, plan


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The kits, arms, models and packs to run. A part that is empty leaves nothing out."""

    kits: tuple[str, ...] = ()
    arms: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    # The first so many packs of each kit, or a seeded sample of that size.
    limit: int | None = None
    sample: int | None = None
    only_keyed: bool = False
    # On how many unlabelled packs a paid run also buys answers, for the floors to learn from.
    teach: int = 0
    markers: frozenset[str] | None = None
    # With no model named, whether each model that has a baseline joins the default one.
    recorded_models: bool = False
    # With no model named, whether HARNESS_MODEL takes the place of those that a kit lists.
    variable_first: bool = False

    def __post_init__(self) -> None:
        if any(count is not None and count < 1 for count in (self.limit, self.sample)):
            raise InputError("a limit or a sample is 1 or more packs")

    def wants(self, marker: str) -> bool:
        return self.markers is None or marker in self.markers


def check_kit(project: Project, name: str) -> None:
    if name not in project.kit_names:
        known = ", ".join(project.kit_names) or "none"
        cause = f"there is no [kits.{name}] table; the kits are {known}"
        raise InputError(cause, file=project.file)


def check_names(project: Project, selection: Selection) -> None:
    for name in selection.models:
        project.models.get(name)
    if selection.arms:
        kits = map(project.kit, selection.kits or project.kit_names)
        known = {arm.name for kit in kits for arm in kit.arms}
        if unknown := set(selection.arms) - known:
            names = ", ".join(sorted(known))
            raise InputError(f"no arm is named {min(unknown)!r}; the arms are {names}")


def chosen_arms(project: Project, selection: Selection, kit: str) -> list[Arm]:
    arms = project.kit(kit).arms
    return [arm for arm in arms if not selection.arms or arm.name in selection.arms]


def chosen_packs(project: Project, selection: Selection, kit: str) -> Sequence[KeyedPack]:
    packs = project.corpus(kit).packs
    if selection.only_keyed:
        packs = tuple(pack for pack in packs if pack.key)
    return (sample(packs, selection.sample) if selection.sample else packs)[: selection.limit]


def recorded_models(project: Project, kit: str) -> list[str]:
    return [name for name in project.models.names if baseline.has_model(project.root, kit, name)]


def chosen_models(project: Project, selection: Selection, kit: str) -> list[Model]:
    known, names = project.models, list(selection.models)
    if not names:
        names = list(project.table(kit).models or ())
        if known.default and (
            not names or (selection.variable_first and known.default_is_variable)
        ):
            names = [known.default]
        if selection.recorded_models:
            names += [*(project.table(kit).models or ()), *recorded_models(project, kit)]
    return list({model.name: model for model in map(known.get, names)}.values())


def chosen_cases(project: Project, selection: Selection, name: str) -> list[Case]:
    kit, wants = project.kit(name), selection.wants
    arms, packs = chosen_arms(project, selection, name), chosen_packs(project, selection, name)
    for arm in kit.arms:
        if isinstance(arm, Pipeline):
            arm.reread()
    clean = [arm for arm in arms if wants("paid" if arm.paid else "floors")]
    probed = arms if wants("probes") and kit.probes else []
    asking = [arm for arm in (*clean, *probed) if arm.needs_model]
    models = chosen_models(project, selection, name) if asking else []
    # Arms may name models for themselves. Those run unless the selection names only others.
    bound = [project.models.get(arm.model) for arm in asking if arm.model]
    bound = [model for model in bound if not selection.models or model in models]
    if models or bound:
        refuse_shared_replies([*models, *bound], project.models.by_name.values())
    cases = list(plan(kit, packs, clean, models, project.table(name).repeat, bound=bound))
    if probed:
        ids = {pack.id for pack in packs}
        planted = [pack for pack in project.probe_packs(name) if pack.id in ids]
        cases += plan(kit, planted, probed, models, {}, bound=bound)
    return cases


def paid_cases_by_arm(project: Project, name: str, model: str) -> Iterator[list[Case]]:
    """Each paid arm's cases on every pack and probe, with this model or else the default one."""
    kit, packs = project.kit(name), project.packs_and_probes(name)
    bought = model or project.models.default
    models = [project.models.get(bought)] if bought else []
    for arm in kit.arms:
        if arm.paid:
            yield list(plan(kit, packs, [arm], models, project.table(name).repeat))


def neighbours(project: Project, case: Case) -> Iterator[Case]:
    """The same arm on the packs before this one, the nearest first, and then on the rest."""
    kit, wanted = case.kit.name, (case.pack.id, case.pack.probe)
    packs = project.probe_packs(kit) if case.pack.probe else project.corpus(kit).packs
    place = next((n for n, pack in enumerate(packs) if (pack.id, pack.probe) == wanted), 0)
    return (replace(case, pack=pack) for pack in (*packs[:place][::-1], *packs[place + 1 :]))
