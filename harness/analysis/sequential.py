"""Arms that were bought in a seeded order, and only until their answer was known."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile

from harness.analysis.arms import ArmResult
from harness.analysis.bar import choose_bar
from harness.analysis.comparison import Comparison
from harness.analysis.contests import Contest, checked_by_pack, hurdles
from harness.analysis.gathering import gather
from harness.analysis.history import replaced_tries
from harness.analysis.scores import same_packs
from harness.records.history import Entry
from harness.records.runs import KitRun
from harness.stats import betting
from harness.stats.intervals import Z


def buying_order(clusters: Mapping[str, str], seed: int) -> list[list[str]]:
    """Group the packs by cluster ("" for none), and put the groups in the order to buy."""
    members = defaultdict(list)
    for pack in sorted(clusters):
        members[clusters[pack] or pack].append(pack)
    return [members[name] for name in betting.seeded_order(members, seed)]


def bets(
    paid: Sequence[ArmResult], bar: ArmResult, replaced: int, *, intervals: bool = True
) -> dict[ArmResult, Contest]:
    """Hold each arm against the bar, on as much of the order as it finished without a gap."""
    plan = bar.kit.sequential
    assert plan
    order = buying_order({pack: bar.measured[pack].cluster for pack in bar.worth}, plan.seed)
    # A cascade that learns is made afterwards, from what was bought.
    bought = [arm for arm in paid if not arm.info.first]
    tries, found = len(bought) + replaced, {}
    for arm in bought:
        same = arm.worth.keys() & same_packs(arm.measured, bar.measured)
        packs = [pack for cluster in takewhile(same.issuperset, order) for pack in cluster]
        if not packs:
            continue
        pair = Comparison(arm, bar, arm.measure, packs, testable=False)
        (price, reach), most = hurdles(pair), pair.max_gain
        stop = betting.first_stop(
            (gain / most for gain in pair.cluster_gains),
            paid_arms=tries,
            planned=bool(plan.planned),
            # With an unknown price, an arm can be dropped and cannot win.
            win=1.0 if price is None else price / most,
            drop=(reach or 0.0) / most,
        )
        seen = stop.after if stop and stop.after else None
        if stop and pair.design_effect > 1:
            # The bets took the packs as independent, so the wider interval must bear them out.
            seen, ends = None, pair.anytime_interval(tries)
            holds = ends.low > (price or 0.0) if stop.outcome == "win" else ends.high < (reach or 0)
            stop = stop if holds else None
        bet = Contest(
            comparison=pair,
            gain=pair.mean_gain,
            interval=pair.anytime_interval(tries, seen) if intervals else None,
            to_beat=price,
            to_reach=reach,
            z=Z,
            stopped=stop.outcome if stop else "open",
        )
        found[arm] = checked_by_pack(bet)
    return found


def is_cut_short(found: Contest, every: Sequence[Contest]) -> bool:
    """Whether a cap or an interruption ended its buying. The rule ends it on a drop or any win."""
    return found.stopped == "open" and all(other.stopped != "win" for other in every)


def stops(run: KitRun, history: Sequence[Entry] = ()) -> dict[tuple[str, str], str]:
    """By model and name, the arms that need no more packs: "win" or "drop"."""
    info, arms = run.info, gather(run)
    if (bar := choose_bar(info, arms)) is None:
        return {}
    paid = [arm for arm in arms if arm.contends and arm.scored]
    found = bets(paid, bar, replaced_tries(info, arms, history), intervals=False)
    return {(a.model, a.name): c.stopped for a, c in found.items() if c.better or c.hopeless}
