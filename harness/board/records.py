"""The rows that the board shows for a kit: the baseline, with the latest run laid over it."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from harness.core.errors import InputError
from harness.core.pack import KeyedPack
from harness.core.words import first_few
from harness.project import Project
from harness.records.header import KitInfo
from harness.records.rows import NOT_MEASURED, CaseId, Row
from harness.records.runs import KitRun
from harness.report.words import plural
from harness.run.cases import Case
from harness.run.evaluation import Evaluation

# A case that the latest run never reached says nothing against its accepted row.
_SILENT = ("unmeasured", "missing")
OUT_OF_DATE = "out of date"


@dataclass(frozen=True)
class Overlay:
    run: KitRun
    # The cases taken from the latest run, and those of them that differ from an accepted row.
    latest: frozenset[CaseId] = frozenset()
    changed: frozenset[CaseId] = frozenset()
    accepted: bool = False
    # How the rows differ from those on disk.
    notices: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        if not self.latest:
            return "Showing the accepted baseline." if self.accepted else "Nothing is recorded."
        if not self.accepted:
            return "Showing the latest run. No baseline has been accepted."
        return (
            f"Showing the accepted baseline, with {plural(len(self.latest), 'row')} from the "
            f"latest run laid over it ({len(self.changed) or 'none'} changed)."
        )


def overlay(project: Project, accepted: KitRun | None, latest: KitRun | None) -> Overlay | None:
    if not (latest and accepted):
        run = latest or accepted
        ran = (row.id for row in (latest.rows if latest else ()) if row.status not in _SILENT)
        return Overlay(run, frozenset(ran), accepted=accepted is not None) if run else None
    arms = {arm.name for arm in latest.info.arms}
    base = {row.id: row for row in accepted.rows if row.arm in arms}
    fresh = {row.id: row for row in latest.rows if row.status not in _SILENT}
    changed = {id: row for id, row in fresh.items() if id in base and _differ(row, base[id])}
    merged = {row.id: row for row in latest.rows if row.status in _SILENT} | base | fresh
    info, notices = _merged_info(accepted.info, latest), list[str]()
    moved = [row for row in changed.values() if row.status not in (*NOT_MEASURED, "failed")]
    if moved and (left := [row for id, row in base.items() if id not in fresh]):
        info, again, notice = _caught_up(Evaluation(project), info, left, moved, base)
        merged |= {row.id: row for row in again}
        notices += [notice] if again else []
    # A run with no model leaves placeholders, which a model's own rows make needless.
    modelled = {id.arm for id in merged if id.model}
    rows = tuple(merged[id] for id in sorted(merged) if id.model or id.arm not in modelled)
    graded = (
        id for id, r in changed.items() if _differ(replace(base[id], confidence=r.confidence), r)
    )
    return Overlay(KitRun(info, rows), frozenset(fresh), frozenset(graded), True, tuple(notices))


def _differ(a: Row, b: Row) -> bool:
    if (a.input, a.confidence) != (b.input, b.confidence):
        return True
    # Most rows are plainly the same, and `result` is slow.
    marks = [[check.ok for check in (*row.checks, *row.before_station)] for row in (a, b)]
    same = marks[0] == marks[1] and (a.status, a.hits, a.counts) == (b.status, b.hits, b.counts)
    return not same and a.result != b.result


def _merged_info(accepted: KitInfo, latest: KitRun) -> KitInfo:
    """The latest header, with the models and the fits that only the baseline's rows stand on."""
    ran = {(row.model, row.arm) for row in latest.rows if row.status not in _SILENT}
    arms = {arm.name: arm for arm in latest.info.arms}
    for old in (arm for arm in accepted.arms if arm.name in arms):
        new = arms[old.name]
        routes = {r.model: r for r in old.routes if (r.model, old.name) not in ran}
        routes |= {route.model: route for route in new.routes}
        arms[old.name] = replace(new, first=new.first or old.first, routes=(*routes.values(),))
    models = {m.name: m for info in (accepted, latest.info) for m in info.models}
    return replace(latest.info, arms=(*arms.values(),), models=(*models.values(),))


def _caught_up(
    evaluation: Evaluation,
    info: KitInfo,
    left: list[Row],
    moved: list[Row],
    base: Mapping[CaseId, Row],
) -> tuple[KitInfo, list[Row], str]:
    """The code or data changed, and the latest run `left` some rows as they were before that."""
    project = evaluation.project

    def again(row: Row) -> Row:
        with suppress(Exception):
            kit, model = project.kit(row.kit), project.models.get(row.model) if row.model else None
            pack = packs[row.pack, row.probe]
            new = evaluation.run(Case(kit, pack, kit.arm(row.arm), model, row.repeat))
            if new.status not in NOT_MEASURED:
                return new
        return _out_of_date(row)

    packs: dict[tuple[str, str], KeyedPack] = {}
    with suppress(InputError):
        every = project.packs_and_probes(info.name)
        packs = {(pack.id, pack.probe): pack for pack in every}
    # The board has the code that it started with, and no fixtures. If that gives the new results,
    # it can bring the rest up to date.
    if not any(_differ(again(row), row) for row in moved):
        rows = [new for row in left if _differ(new := again(row), row)]
        if packs:
            groups = {(row.model, row.arm) for row in (*left, *moved)}
            info = evaluation.header(info.name, {m.name for m in info.models}, info.models, groups)
        said = "worked out again from cached replies, where there are any"
    else:
        edited = {row.pack for row in moved if row.input != base[row.id].input}
        recoded = {row.arm for row in moved if row.input == base[row.id].input}
        built_on = {arm.name for arm in info.arms if recoded and (arm.shares or arm.first)}
        rows = [
            _out_of_date(row)
            for row in left
            if row.pack in edited or row.arm in recoded | built_on or (recoded and row.fallbacks)
        ]
        said = "marked out of date, and not scored. Run those cases, or restart the board"
    names = ", ".join(sorted({row.arm for row in rows}))
    count = plural(len(rows), "accepted row")
    return info, rows, f"The latest run changed what {count} of {names} stood on: {said}."


def _out_of_date(row: Row) -> Row:
    about = {name: getattr(row, name) for name in ("input", "family", "slices", "cluster")}
    return Row(**row.id._asdict(), **about, status="stale", detail=OUT_OF_DATE)


def without_deleted(shown: Overlay, ids: Collection[str]) -> Overlay:
    """Less the rows of packs that have left the corpus."""
    info, rows = shown.run.info, shown.run.rows
    if not (gone := {row.pack: row for row in rows if row.pack not in ids}):
        return shown
    refused = {row.pack for row in rows if row.pack in gone and row.status == "refused"}
    keyed = {row.pack for row in rows if row.pack in gone and row.checks} | refused
    info = replace(
        info,
        packs=min(info.packs, len(ids)),
        keyed=max(0, info.keyed - len(keyed)) if info.packs > len(ids) else info.keyed,
        refused=max(0, info.refused - len(refused)) if info.packs > len(ids) else info.refused,
    )
    names = first_few(sorted(gone), 5)
    notice = f"No longer in the corpus, and left out of every figure: {names}."
    run = KitRun(info, tuple(row for row in rows if row.pack not in gone))
    return replace(shown, run=run, notices=(*shown.notices, notice))


def completed(project: Project, run: KitRun) -> KitRun:
    """The run at today's stakes, with a bar and clean answers to compare with."""
    name = run.info.name
    info = replace(run.info, stakes=project.stakes(name), margin=project.margin(name))
    run = KitRun(info, run.rows)
    try:
        return Evaluation(project).with_context(run)
    except InputError:  # The record has an arm or a model that the project no longer has.
        return run
