"""A kit's stored results, brought up to date with the project. Nothing is bought or recorded."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from harness.arms.chain import Chain, Review
from harness.core.notices import Notice, note, warning
from harness.data.labels import seen
from harness.errors import InputError
from harness.records.header import KitInfo
from harness.records.rows import NOT_MEASURED, CaseId, Row
from harness.records.runs import KitRun
from harness.run.cases import Case, plan
from harness.run.context import with_context
from harness.run.evaluation import Evaluation
from harness.run.freshness import is_current, recheck
from harness.run.outcomes import changes
from harness.run.replay import NOTHING
from harness.run.rows import graded_row
from harness.run.station import CheckedOutput
from harness.words import first_few, plural

# A case that the latest run never reached says nothing against its accepted row.
UNREACHED = ("unmeasured", "missing")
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
    # The stored rows that are no longer current.
    superseded: Mapping[CaseId, Row] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    # Whether the rows have been held against the project as it now is.
    checked: bool = True


class _Recorded(NamedTuple):
    info: KitInfo
    # The accepted rows, those that the latest run reached, and the newest of every case.
    base: dict[CaseId, Row]
    ran: dict[CaseId, Row]
    stored: dict[CaseId, Row]


def _laid_over(accepted: KitRun | None, latest: KitRun | None) -> _Recorded | None:
    if (recorded := latest or accepted) is None:
        return None
    info = _merged_header(accepted.info, latest) if accepted and latest else recorded.info
    arms = {arm.name for arm in info.arms}
    base = {row.id: row for row in accepted.rows if row.arm in arms} if accepted else {}
    newest = {row.id: row for row in latest.rows} if latest else {}
    ran = {id: row for id, row in newest.items() if row.status not in UNREACHED}
    return _Recorded(info, base, ran, newest | base | ran)


def as_recorded(accepted: KitRun | None, latest: KitRun | None) -> Refreshed | None:
    """The latest run over the baseline, with nothing run again. None if there is neither."""
    if (recorded := _laid_over(accepted, latest)) is None:
        return None
    info, base, ran, stored = recorded
    return Refreshed(
        KitRun(info, _needed(stored)),
        has_baseline=accepted is not None,
        latest=frozenset(ran),
        changed=frozenset(id for id in ran.keys() & base.keys() if _has_changed(base[id], ran[id])),
        outdated=frozenset(id for id, row in stored.items() if row.outdated),
        checked=False,
    )


def refresh(
    evaluation: Evaluation, name: str, accepted: KitRun | None, latest: KitRun | None
) -> Refreshed:
    """Lay the latest run over the baseline, and give each row as the project now gives it."""
    if (recorded := _laid_over(accepted, latest)) is None:
        return Refreshed(evaluation.empty_run(name))
    info, base, ran, stored = recorded
    notices = []
    if gone := _deleted_packs(evaluation, name, stored):
        stored = {id: row for id, row in stored.items() if id.pack not in gone}
        said = (
            f"No longer in the corpus, and left out of every figure: {first_few(sorted(gone), 5)}."
        )
        notices.append(note("packs-deleted", said, packs=sorted(gone)))
    if labelled := bool(evaluation.project.label_files(name).paths):
        stored |= {row.id: row for row in _relabelled(evaluation, info, stored.values())}

    results = [row for row in stored.values() if row.status not in UNREACHED]
    found = recheck(evaluation, results, [(base[id], ran[id]) for id in ran.keys() & base.keys()])
    run = under_todays_header(evaluation, info, stored | found.rows)
    moved = [found.rows[id] for id in found.moved]
    if labelled and run.info.key_digest != info.key_digest:  # New labels are meant to move rows.
        moved = [row for row in moved if row.outdated]
    compared = found.rows.keys() & ran.keys() & base.keys()
    return Refreshed(
        run,
        has_baseline=accepted is not None,
        latest=frozenset(ran),
        changed=frozenset(id for id in compared if _has_changed(base[id], ran[id])),
        outdated=frozenset(row.id for row in run.rows if row.outdated),
        superseded={id: stored[id] for id in found.moved},
        notices=(*notices, *_notices_of(moved)),
    )


def _has_changed(accepted: Row, latest: Row) -> bool:
    return not accepted.outdated and bool(changes(accepted, latest) & {"input", "result"})


def under_todays_header(evaluation: Evaluation, was: KitInfo, rows: dict[CaseId, Row]) -> KitRun:
    """The rows as an accept would record them now."""
    project, name = evaluation.project, was.name
    info = replace(was, margin=project.table(name).margin, stakes=project.stakes(name))
    info = replace(info, current=project.current(name))
    with suppress(InputError):  # The packs are not here, so the recorded header stands.
        corpus = project.corpus(name)
        if corpus.packs and not corpus.errors:
            rows = rows | {row.id: row for row in _chains_now_tried(evaluation, info, rows)}
            now = evaluation.header_to_keep(name, _needed(rows), was.models)
            arms = {arm.name: arm for arm in now.arms}
            # The record speaks for an arm that the kit has lost, or that cannot be fitted here.
            unfitted = evaluation.fits.failed(name)
            arms |= {a.name: a for a in was.arms if a.name not in arms or a.name in unfitted}
            info = replace(now, arms=tuple(arms.values()))
    run = KitRun(info, _needed(rows))
    with suppress(InputError):  # The record has an arm or a model that the project no longer has.
        run = with_context(evaluation, run)
    return run


def _needed(rows: Mapping[CaseId, Row]) -> tuple[Row, ...]:
    """A run with no model leaves placeholders, which a model's own rows make needless."""
    modelled = {id.arm for id in rows if id.model}
    return tuple(rows[id] for id in sorted(rows) if id.model or id.arm not in modelled)


def _chains_now_tried(
    evaluation: Evaluation, info: KitInfo, rows: Mapping[CaseId, Row]
) -> Iterator[Row]:
    """The rows that a chain lacked for want of stakes or labels, where all its stages have run."""
    project, kit = evaluation.project, evaluation.project.kit(info.name)
    done = {id for id, row in rows.items() if row.status not in UNREACHED}
    ran = {id.arm for id in done} | {Review.name}
    chains = [a for a in kit.arms if isinstance(a, Chain) and {s.name for s in a.stages} <= ran]
    if not chains:
        return
    models = [project.models.by_name[m.name] for m in info.models if m.name in project.models.names]
    places = {(id.pack, id.probe) for id in done}
    packs = [p for p in project.packs_and_probes(kit.name) if (p.id, p.probe) in places]
    planned = plan(kit, packs, chains, models, {})
    cases = [case for case in planned if case.id not in done and not case.lacks_model]
    fresh = evaluation.afresh()
    fresh.select(cases)
    for row in map(fresh.run, cases):
        if row.status not in NOT_MEASURED:
            yield row


def _merged_header(accepted: KitInfo, latest: KitRun) -> KitInfo:
    """The latest header, with the models and the fits that only the baseline's rows stand on."""
    ran = {(row.model, row.arm) for row in latest.rows if row.status not in UNREACHED}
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


def _notices_of(moved: Sequence[Row]) -> Iterator[Notice]:
    def about(rows: Sequence[Row]) -> tuple[str, list[str]]:
        arms = sorted({row.arm for row in rows})
        said = f"{plural(len(rows), 'recorded row')} of {', '.join(arms)}"
        return f"The project has changed under {said}", arms

    if replayed := [row for row in moved if not row.outdated]:
        said, arms = about(replayed)
        said += ". What it gives now is shown. To record that, run harness accept."
        yield note("rows-replayed", said, rows=len(replayed), arms=arms)
    if outdated := [row for row in moved if row.outdated]:
        said, arms = about(outdated)
        said += ", which cannot be run here. Until pytest runs them, they are not scored."
        yield warning("rows-outdated", said, rows=len(outdated), arms=arms)


def _relabelled(evaluation: Evaluation, info: KitInfo, rows: Collection[Row]) -> Iterator[Row]:
    """A fixture's answers cannot be made again here, so the recorded ones meet the new labels."""
    project, now = evaluation.project, evaluation.header(info.name, ())
    kit, packs = project.kit(info.name), {p.id: p for p in project.corpus(info.name).packs}
    for row in rows:
        pack = packs.get(row.pack)
        if pack is None or row.probe or is_current(row, pack):
            continue
        same_text = now.corpus_digest == info.corpus_digest or row.input == seen(pack)
        if row.status in NOT_MEASURED:
            yield replace(row, input=pack.digest)
        elif row.from_fixture and row.answer is not None and same_text and not row.misfits:
            checked = CheckedOutput(raw=row.raw or row.answer, rechecked=row.answer)
            case = Case(kit, pack, kit.arms[0])
            graded = graded_row(case, checked, NOTHING, project.grading, pack.key)
            yield replace(row, **{part: getattr(graded, part) for part in _FROM_THE_KEY})
