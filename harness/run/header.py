"""A kit's header, from its code and its corpus."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from harness.arms.chain import Chain, Routed
from harness.arms.pipeline import Pipeline
from harness.core.arms import role_of
from harness.core.files import digest
from harness.core.kit import Kit
from harness.core.notices import Notice, note
from harness.core.pack import KeyedPack
from harness.core.wordings import sharing_a_wording
from harness.project import Project
from harness.records.header import ArmInfo, KitInfo, ModelInfo, Projection, Route
from harness.records.rows import Row
from harness.run.fitting import Fits
from harness.run.handover import handover_of
from harness.run.station import refusal
from harness.words import first_few


def kit_info(
    project: Project, name: str, models: Collection[str], known: Iterable[ModelInfo] = ()
) -> KitInfo:
    """A kit's header. `known` describes the models that are no longer in the settings."""
    kit, packs, trials = project.kit(name), project.corpus(name).packs, project.trials(name)
    earlier = {model.name: model for model in known}
    projection = project.settings.projection
    answerable = [pack for pack in packs if refusal(kit, pack.blind) is None]
    info = KitInfo(
        name=name,
        about=kit.about,
        packs=len(packs),
        keyed=sum(1 for pack in packs if pack.key),
        refused=len(packs) - len(answerable),
        fields=tuple(field.name for field in kit.graded if not field.secondary),
        secondary=tuple(field.name for field in kit.graded if field.secondary),
        measures=kit.scores,
        slices=tuple(kit.slices),
        worded_alike=sharing_a_wording(kit, answerable),
        arms=tuple(
            ArmInfo(
                name=arm.name,
                role=role_of(arm),
                about=arm.about,
                shares=arm.shares,
                optional=isinstance(arm, Chain) and arm.optional,
                paid=arm.paid and arm.role != "rival",
            )
            for arm in kit.arms
        ),
        bar=kit.bar_floor.name,
        bar_named=bool(kit.bar),
        guardrails=tuple(rail.name for rail in kit.guardrails),
        wordings=tuple({trial.wording.name: trial.wording for trial in trials}.values()),
        trials=len(trials),
        models=tuple(_model_info(project, m, earlier.get(m)) for m in sorted(models) if m),
        projection=Projection(**dict(projection)) if projection else None,
        corpus_digest=digest([[pack.id, pack.blind.content] for pack in packs]),
        key_digest=digest([pack.key for pack in packs]),
        rulebook_digest=digest(kit.rulebook),
        grading=asdict(project.grading),
        stakes=project.stakes(name),
        margin=project.table(name).margin,
        handover=handover_of(project, name),
        current=project.current(name),
        notices=(*project.corpus(name).notices, *_about_scans(packs)),
    )
    sampled = project.corpus(name).sampled
    if sampled is None or all(pack.key for pack in answerable):
        return info
    return _on_a_partial_key(info, sampled)


def _on_a_partial_key(info: KitInfo, sampled: tuple[str, ...]) -> KitInfo:
    """Labels on the disagreements and a sample support one measure: the share of packs right."""
    plain = next(m for m in info.measures if m.right_or_wrong and not (m.unit or m.where))
    notices = info.notices
    if plain != (headline := info.measures[0]):
        said = f"Until every document is labelled, `{plain.title}` stands in for `{headline.title}`"
        notices = (
            note("headline-stand-in", f"{said}, which could give another verdict."),
            *notices,
        )
    return replace(info, measures=(plain,), slices=(), sampled=sampled, notices=notices)


def _about_scans(packs: Sequence[KeyedPack]) -> Iterator[Notice]:
    files = [pack.document for pack in packs if pack.document and not pack.blind.has_ocr]
    if parts := [file.path.name for file in files if file.scanned and not file.is_scan]:
        named = first_few(parts, 3)
        yield note(
            "scanned-pages",
            f"Some pages are scans, whose text is not read without the `ocr` extra, in {named}.",
            files=len(parts),
        )


def _model_info(project: Project, name: str, earlier: ModelInfo | None) -> ModelInfo:
    if (model := project.models.by_name.get(name)) is None:
        return earlier or ModelInfo(name=name, id=name)
    about = {"description": model.description, "nickname": model.nickname}
    return ModelInfo(name=name, id=model.model, local=model.local, **about)


def with_fits(
    info: KitInfo, project: Project, fits: Fits, groups: Collection[tuple[str, str]]
) -> KitInfo:
    """The header, with what these arms learned. One that cannot be fitted says so in its rows."""
    kit, arms, notices = project.kit(info.name), {a.name: a for a in info.arms}, [*info.notices]
    for model, name in sorted(groups):
        if name not in arms or not kit.arm(name).needs_fit:
            continue
        with suppress(Exception):
            fitted = fits.fit(kit, kit.arm(name), project.models.get(model) if model else None)
            notices += fitted.notices
            if info.handover and name == info.handover.floor:
                info = replace(info, handover=replace(info.handover, fit=fitted.stored_as))
            arms[name] = replace(
                arms[name],
                about=fitted.about,
                details=tuple(fitted.details),
                rows_per_second=fitted.rows_per_second,
            )
            if (routing := fitted.routing) and isinstance(fitted.arm, Routed):
                routes = arms[name].routes
                if routing.by_pack:
                    route = Route(
                        model=model,
                        stages=tuple(stage.name for stage in fitted.arm.stages),
                        gates=routing.shipped,
                        sent=routing.sent,
                        curve=routing.curve,
                    )
                    routes += (route,)
                arms[name] = replace(arms[name], first=routing.first, routes=routes)
    return replace(info, arms=tuple(arms.values()), notices=tuple(dict.fromkeys(notices)))


def unseen_notices(kit: Kit, rows: Sequence[Row]) -> Iterator[Notice]:
    """A note for each pipeline that has no answers, or answered with no call that was seen."""
    for name in (arm.name for arm in kit.arms if isinstance(arm, Pipeline)):
        own = [row for row in rows if row.arm == name]
        if own and all(row.status == "unmeasured" for row in own):
            text = f"{name} has no answers from its present code. A paid run runs it, and pays "
            yield note("pipeline-not-run", f"{text}only for calls that are not stored.", arm=name)
        elif any(row.status == "answered" for row in own) and not any(row.calls for row in own):
            yield note(
                "calls-unseen",
                f"{name} made no call that could be seen, so its cost is unknown.",
                arm=name,
            )
