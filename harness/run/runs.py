"""Rows gathered into runs, each under its kit's header."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, replace
from itertools import groupby

from harness.core.arms import ModelArm, role_of
from harness.core.files import digest
from harness.project import Project
from harness.records import baseline
from harness.records.header import ArmInfo, KitInfo, ModelInfo, Projection
from harness.records.rows import SCORED, Row
from harness.records.runs import KitRun
from harness.run.cases import Case
from harness.run.replay import Replies
from harness.run.rows import run_case
from harness.run.station import refusal


def kit_info(
    project: Project, name: str, models: Collection[str], known: Iterable[ModelInfo] = ()
) -> KitInfo:
    """A kit's header. `known` describes the models that are no longer in the settings."""
    kit, packs, trials = project.kit(name), project.corpus(name).packs, project.trials(name)
    earlier = {model.name: model for model in known}
    projection = project.settings.projection
    return KitInfo(
        name=name,
        about=kit.about,
        packs=len(packs),
        keyed=sum(1 for pack in packs if pack.key),
        refused=sum(1 for pack in packs if refusal(kit, pack.blind) is not None),
        fields=tuple(field.name for field in kit.graded if not field.secondary),
        secondary=tuple(field.name for field in kit.graded if field.secondary),
        measures=kit.scores,
        slices=tuple(kit.slices),
        arms=tuple(
            ArmInfo(
                name=arm.name,
                role=role_of(arm),
                about=arm.about,
                shares=arm.shares if isinstance(arm, ModelArm) else "",
            )
            for arm in kit.arms
        ),
        bar=kit.bar_floor.name,
        guardrails=tuple(rail.name for rail in kit.guardrails),
        wordings=tuple({trial.wording.name: trial.wording for trial in trials}.values()),
        trials=len(trials),
        models=tuple(_model_info(project, m, earlier.get(m)) for m in sorted(models) if m),
        projection=Projection(**dict(projection)) if projection else None,
        corpus_digest=digest([[pack.id, pack.text] for pack in packs]),
        key_digest=digest([pack.key for pack in packs]),
        rulebook_digest=digest(kit.rulebook),
        grading=asdict(project.grading),
    )


def _model_info(project: Project, name: str, earlier: ModelInfo | None) -> ModelInfo:
    if (model := project.models.by_name.get(name)) is None:
        return earlier or ModelInfo(name=name, id=name)
    about = {"description": model.description, "nickname": model.nickname}
    return ModelInfo(name=name, id=model.model, local=model.local, **about)


def gather(project: Project, rows: Iterable[Row]) -> list[KitRun]:
    runs = []
    for name, found in groupby(sorted(rows, key=lambda row: row.id), lambda row: row.kit):
        kit_rows = tuple(found)
        runs.append(KitRun(kit_info(project, name, {row.model for row in kit_rows}), kit_rows))
    return runs


def with_context(project: Project, run: KitRun) -> KitRun:
    """A paid or probe run, with the rival floors and clean answers that it is compared with."""
    rows = sorted([*run.rows, *_context(project, run)], key=lambda row: row.id)
    return KitRun(run.info, tuple(rows))


def _context(project: Project, run: KitRun) -> Iterator[Row]:
    kit = project.kit(run.info.name)
    paid = {arm.name for arm in run.info.arms if arm.role == "paid"}
    wanted: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in run.rows:
        if row.status in SCORED and row.probe:
            wanted[row.model, row.arm].add(row.pack)
        elif row.arm in paid and row.status in (*SCORED, "refused"):
            for rival in kit.rivals:
                wanted["", rival.name].add(row.pack)
    if not wanted:
        return
    ran = {row.id for row in run.rows}
    packs = {pack.id: pack for pack in project.corpus(kit.name).packs}
    replies = Replies([project.cache])
    for (model, arm), ids in wanted.items():
        accepted = baseline.load_arm(project.root, kit.name, model, arm)
        for id in ids:
            case = Case(kit, packs[id], kit.arm(arm), project.models.get(model) if model else None)
            if case.id in ran:
                continue
            # The accepted row comes first, since it has been through the project's own fixtures.
            kept = accepted.get(case.id)
            if kept and kept.input == case.pack.digest and not case.paid:
                yield replace(kept, detail="context: from the accepted baseline")
            else:
                row = run_case(case, replies.fetch(case), project.grading)
                yield replace(row, detail="context: worked out for this report")
