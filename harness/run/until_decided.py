"""--until-decided: buy in a seeded order, and stop as soon as the answer is known."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from harness.analysis.bar import choose_bar
from harness.analysis.gathering import gather
from harness.analysis.sequential import buying_order, stops
from harness.calls.purchase import Purchase
from harness.core.flags import flag
from harness.core.notices import Notice, note
from harness.core.progress import with_progress
from harness.errors import InputError
from harness.project import Project
from harness.records.header import KitInfo, Sequential
from harness.records.history import Entry
from harness.records.rows import Row
from harness.records.runs import KitRun
from harness.run import early_stop
from harness.run.case_buyer import CaseBuyer, pending
from harness.run.cases import Case
from harness.run.header import kit_info
from harness.words import plural

# Clusters between two looks. The rule itself looks after each, so this moves no decision.
_ROUND = 10

# By model and name, and then by pack.
Arms = dict[tuple[str, str], dict[str, Case]]
Grader = Callable[[Sequence[Case]], list[Row]]


def buy_until_decided(
    cases: Sequence[Case],
    buyer: CaseBuyer,
    project: Project,
    grade: Grader,
    history: Callable[[str], Sequence[Entry]],
) -> Purchase:
    """Buy until each kit is decided. Probes and repeats cannot move that, and are left out."""
    by_kit: dict[str, Arms] = defaultdict(lambda: defaultdict(dict))
    for case in cases:
        learns = case.arm.needs_fit and case.arm.shares
        if case.paid and not (case.pack.probe or case.repeat or case.is_stub or learns):
            by_kit[case.kit.name][case.group[1:]][case.pack.id] = case
    purchase = buyer.buy_for([])
    for name, arms in by_kit.items():
        if not purchase.stopped:
            free, clusters = _free_side(project, name, arms, grade)
            assert free.info.sequential
            packs = project.corpus(name).packs
            early_stop.write(buyer.caches[0], name, packs, free.info.sequential)
            purchase.warnings += _decide_kit(free, clusters, arms, buyer, grade, history(name))
    return purchase


def _free_side(
    project: Project, name: str, arms: Arms, grade: Grader
) -> tuple[KitRun, list[list[str]]]:
    """The floors' run, and the packs to buy by cluster. The bar is chosen first."""
    kit, keyed = project.kit(name), [pack for pack in project.corpus(name).packs if pack.key]
    rows = grade([Case(kit, pack, arm) for arm in kit.arms if not arm.paid for pack in keyed])
    info = kit_info(project, name, {model for model, _ in arms})
    if (bar := choose_bar(info, gather(KitRun(info, tuple(rows))))) is None:
        raise InputError(
            f"{flag('until_decided')} needs a key, and {name} has no pack that is scored"
        )
    scored = bar.worth
    if any(not scored.keys() <= cases.keys() for cases in arms.values()):
        mend = f"leave out {flag('limit')}, {flag('sample_packs')} and -k"
        mend += f", and cap it with {flag('max_calls')}"
        raise InputError(f"{flag('until_decided')} chooses its own packs; {mend}")
    clusters = buying_order({pack: bar.measured[pack].cluster for pack in scored}, Sequential.seed)
    info = replace(info, sequential=Sequential(planned=len(clusters)))
    return KitRun(info, tuple(rows)), clusters


def _decide_kit(
    free: KitRun,
    clusters: Sequence[Sequence[str]],
    arms: Arms,
    buyer: CaseBuyer,
    grade: Grader,
    history: Sequence[Entry],
) -> list[Notice]:
    info, name, rows = free.info, free.info.name, list(free.rows)
    every = [cases[pack] for cases in arms.values() for cluster in clusters for pack in cluster]
    asked: list[Case] = []
    stopped: dict[tuple[str, str], str] = {}
    # Where calls cannot overlap, a longer round saves no time, and only buys past the answer.
    at_once = {c.model and (buyer.options.concurrency or c.model.concurrency) for c in every}
    rounds = list(_rounds(clusters, 1 if at_once == {1} else _ROUND))
    shown = with_progress(
        rounds, live=sys.stderr.isatty(), total=len(rounds), doing="Buying rounds"
    )
    for packs in shown if buyer.options.progress else rounds:
        cases = [arms[arm][pack] for pack in packs for arm in arms if arm not in stopped]
        if buyer.buy_for(cases).stopped:
            return []
        asked += cases
        rows += grade(cases)
        stopped = stops(KitRun(info, tuple(rows)), history)
        if "win" in stopped.values() or arms.keys() <= stopped.keys():
            break
    outcome = _outcome(KitRun(info, tuple(rows)), stopped)
    saving = _saving(info, _count_calls(every), _count_calls(asked))
    return [note("until_decided", f"{name}: {outcome}. {saving}", kit=name)]


def _rounds(clusters: Sequence[Sequence[str]], least: int) -> Iterator[list[str]]:
    """The packs of each round. A look costs more as the rows grow, so the rounds grow too."""
    done = 0
    while done < len(clusters):
        size = max(least, done // 20)
        yield [pack for cluster in clusters[done : done + size] for pack in cluster]
        done += size


def _outcome(run: KitRun, stopped: Mapping[tuple[str, str], str]) -> str:
    said = [
        f"{arm.label} {'won' if how == 'win' else 'was dropped'}"
        for arm in gather(run)
        if (how := stopped.get((arm.model, arm.name)))
    ]
    return "; ".join(said) or "no arm could be settled early"


def _saving(info: KitInfo, most: int, made: int) -> str:
    share = 1 - made / (most or 1)
    said = f"Stopping early saved {most - made:,} of {plural(most, 'call')} ({share:.0%})."
    headline = info.measures[0]
    if not (info.stakes or headline.right_or_wrong):
        said += f" It went by each document's share of right answers, not by {headline.name}."
    return said


def _count_calls(cases: Sequence[Case]) -> int:
    return len({request.key for request in pending(cases)})
