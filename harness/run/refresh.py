"""A kit's stored results, brought up to date with the project. Nothing is bought or written."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from harness.core.notices import Notice, note, warning
from harness.data.labels import seen
from harness.errors import InputError
from harness.records.header import KitInfo
from harness.records.rows import NOT_MEASURED, CaseId, Row
from harness.records.runs import KitRun
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.freshness import affected_by, changes, current_packs, is_current
from harness.run.replay import NOTHING
from harness.run.rows import graded_row
from harness.run.station import CheckedOutput
from harness.words import first_few, plural

# A case that the latest run never reached says nothing against its accepted row.
_UNREACHED = ("unmeasured", "missing")
_FROM_THE_KEY = ("input", "checks", "raw_checks", "counts", "raw_counts", "tallies", "given")


@dataclass(frozen=True)
class Refreshed:
    """A run, and where its rows come from."""

    run: KitRun
    has_baseline: bool = False
    # The cases taken from the latest run, and those of them that differ from an accepted row.
    latest: frozenset[CaseId] = frozenset()
    changed: frozenset[CaseId] = frozenset()
    # The cases whose stored row no longer holds, and could not be worked out again.
    outdated: frozenset[CaseId] = frozenset()
    notices: tuple[Notice, ...] = ()


def refresh(
    evaluation: Evaluation, name: str, accepted: KitRun | None, latest: KitRun | None
) -> Refreshed:
    """Lay the latest run over the baseline, and mend or mark the rows that no longer hold."""
    if (recorded := latest or accepted) is None:
        return Refreshed(evaluation.empty_run(name))
    info = _merged_header(accepted.info, latest) if accepted and latest else recorded.info
    project, arms = evaluation.project, {arm.name for arm in info.arms}
    base = {row.id: row for row in accepted.rows if row.arm in arms} if accepted else {}
    newest = {row.id: row for row in latest.rows} if latest else {}
    ran = {id: row for id, row in newest.items() if row.status not in _UNREACHED}
    moves = {id: changes(base[id], ran[id]) - {"replies"} for id in ran.keys() & base.keys()}

    stored, notices = newest | base | ran, []
    if gone := _deleted_packs(evaluation, name, stored):
        stored = {id: row for id, row in stored.items() if id.pack not in gone}
        now = evaluation.header(name, ())
        info = replace(info, packs=now.packs, keyed=now.keyed, refused=now.refused)
        names = first_few(sorted(gone), 5)
        said = f"No longer in the corpus, and left out of every figure: {names}."
        notices.append(note("packs-deleted", said, packs=sorted(gone)))

    rows, replayed = dict(stored), False
    moved = [row for id, row in stored.items() if moves.get(id) and _has_result(row)]
    left = [row for id, row in stored.items() if id in base and id not in ran]
    if moved and left:
        # This process has the code that it started with, and no fixtures. If that gives the new
        # results, it can bring the rest up to date.
        replayed = not _replayed_if_different(evaluation, moved)
        if replayed:
            mended = _replayed_if_different(evaluation, left)
        else:
            mended = [_without_result(row) for row in affected_by(moved, base, info, left)]
        if mended:
            rows |= {row.id: row for row in mended}
            notices.append(_left_behind_notice(mended, replayed))

    labelled = bool(project.label_files(name).paths)
    if labelled:
        rows |= {row.id: row for row in _relabelled(evaluation, info, list(rows.values()))}
    # A run with no model leaves placeholders, which a model's own rows make needless.
    modelled = {id.arm for id in rows if id.model}
    kept = tuple(rows[id] for id in sorted(rows) if id.model or id.arm not in modelled)
    if replayed or labelled:
        now = evaluation.header_of(name, kept, info.models)
        today = {arm.name: arm for arm in now.arms}
        info = replace(now, arms=tuple(today.get(arm.name, arm) for arm in info.arms))

    info = replace(info, margin=project.table(name).margin, stakes=project.stakes(name))
    run = KitRun(replace(info, current=project.current(name)), kept)
    with suppress(InputError):  # The record has an arm or a model that the project no longer has.
        run = evaluation.with_context(run)
    return Refreshed(
        run,
        has_baseline=accepted is not None,
        latest=frozenset(ran),
        changed=frozenset(id for id, found in moves.items() if found & {"input", "result"}),
        outdated=frozenset(_stale(rows) - _stale(stored)),
        notices=tuple(notices),
    )


def replay(evaluation: Evaluation, rows: Sequence[Row]) -> list[Row]:
    """Each row's case, run again from cached replies, or else a stale row with no result."""
    by_arm: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
    for row in rows:
        by_arm[row.kit, row.model, row.arm].append(row)
    project, again = evaluation.project, list[Row]()
    for (name, model_name, arm_name), own in by_arm.items():
        # The packs, the arm or the model may be gone, and a kit's own grader may raise anything.
        with suppress(Exception):
            kit, packs = project.kit(name), current_packs(project, name)
            arm, model = kit.arm(arm_name), project.models.get(model_name) if model_name else None
            present = [row for row in own if (row.pack, row.probe) in packs]
            cases = [Case(kit, packs[r.pack, r.probe], arm, model, r.repeat) for r in present]
            again += evaluation.run_batch(cases)
    measured = {row.id: row for row in again if row.status not in NOT_MEASURED}
    return [measured.get(row.id) or _without_result(row) for row in rows]


def _without_result(row: Row) -> Row:
    about = {name: getattr(row, name) for name in ("input", "family", "slices", "cluster")}
    return Row(**row.id._asdict(), **about, status="stale")


def _stale(rows: Mapping[CaseId, Row]) -> set[CaseId]:
    return {id for id, row in rows.items() if row.status == "stale"}


def _has_result(row: Row) -> bool:
    return row.status not in (*NOT_MEASURED, "failed")


def _merged_header(accepted: KitInfo, latest: KitRun) -> KitInfo:
    """The latest header, with the models and the fits that only the baseline's rows stand on."""
    ran = {(row.model, row.arm) for row in latest.rows if row.status not in _UNREACHED}
    arms = {arm.name: arm for arm in latest.info.arms}
    for old in accepted.arms:
        if new := arms.get(old.name):
            routes = {r.model: r for r in old.routes if (r.model, old.name) not in ran}
            routes |= {route.model: route for route in new.routes}
            arms[old.name] = replace(new, first=new.first or old.first, routes=(*routes.values(),))
    models = {model.name: model for model in (*accepted.models, *latest.info.models)}
    return replace(latest.info, arms=tuple(arms.values()), models=tuple(models.values()))


def _deleted_packs(evaluation: Evaluation, name: str, rows: Mapping[CaseId, Row]) -> set[str]:
    with suppress(InputError):
        corpus = evaluation.project.corpus(name)
        # A pack that cannot be read has not been deleted.
        if corpus.packs and not corpus.errors:
            return {id.pack for id in rows} - {pack.id for pack in corpus.packs}
    return set()


def _replayed_if_different(evaluation: Evaluation, rows: Sequence[Row]) -> list[Row]:
    pairs = zip(rows, replay(evaluation, rows), strict=True)
    return [again for row, again in pairs if changes(row, again) - {"replies"}]


def _left_behind_notice(rows: Sequence[Row], replayed: bool) -> Notice:
    arms = sorted({row.arm for row in rows})
    said = f"The latest run changed what {plural(len(rows), 'accepted row')} of {', '.join(arms)}"
    if replayed:
        said += " stood on: worked out again from cached replies, where there are any."
        return note("rows-replayed", said, rows=len(rows), arms=arms)
    said += " stood on: marked out of date, and not scored. Run those cases, or restart the board."
    return warning("rows-outdated", said, rows=len(rows), arms=arms)


def _relabelled(evaluation: Evaluation, info: KitInfo, rows: Sequence[Row]) -> Iterator[Row]:
    """New rows for those that were graded, or learned, before the labels that now stand."""
    project, now = evaluation.project, evaluation.header(info.name, ())
    kit, corpus = project.kit(info.name), project.corpus(info.name)
    packs = {pack.id: pack for pack in corpus.packs}
    learners = set()
    if now.key_digest != info.key_digest:
        # Cascades learn from the key, and so do trained floors that have no training data.
        fitted = [arm for arm in kit.arms if arm.needs_fit]
        learners = {arm.name for arm in fitted if arm.shares or not (arm.paid or corpus.examples)}
    to_replay = []
    for row in rows:
        pack = packs.get(row.pack)
        if pack is None or row.probe or (is_current(row, pack) and row.arm not in learners):
            continue
        same_text = now.corpus_digest == info.corpus_digest or row.input == seen(pack)
        if row.status in NOT_MEASURED:
            yield replace(row, input=pack.digest)
        elif row.answer is not None and same_text and not row.misfits and row.arm not in learners:
            # The recorded answer stands, since the arm's code may be newer than this process's.
            checked = CheckedOutput(raw=row.raw or row.answer, rechecked=row.answer)
            case = Case(kit, pack, kit.arms[0])
            graded = graded_row(case, checked, NOTHING, project.grading, pack.key)
            yield replace(row, **{part: getattr(graded, part) for part in _FROM_THE_KEY})
        else:
            to_replay.append(row)
    for again in replay(evaluation, to_replay):
        # A learner that cannot be replayed keeps the rows of the packs that got no new label.
        if again.status != "stale" or not is_current(again, packs[again.pack]):
            yield again
