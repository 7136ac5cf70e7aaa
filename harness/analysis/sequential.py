"""Arms that were bought in a seeded order, and only until their answer was known."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from math import fsum

from harness.analysis.arms import ArmResult, choose_bar, gather
from harness.analysis.contests import Contest, by_packs_too
from harness.analysis.history import replaced_tries
from harness.analysis.worth import Worth, worth_of
from harness.records.history import Entry
from harness.records.runs import KitRun
from harness.stats import betting
from harness.stats.intervals import Interval, Z


def buying_order(clusters: Mapping[str, str], seed: int) -> list[list[str]]:
    """From each pack's cluster, or "" for none: the packs of each cluster, in the order to buy."""
    members = defaultdict(list)
    for pack in sorted(clusters):
        members[clusters[pack] or pack].append(pack)
    return [members[name] for name in betting.seeded_order(members, seed)]


def bets(
    worth: Worth,
    paid: Sequence[ArmResult],
    bar: ArmResult,
    replaced: int,
    *,
    intervals: bool = True,
) -> dict[ArmResult, Contest]:
    """Each arm against the bar, on as much of the order as it finished without a gap."""
    plan, most = worth.info.sequential, worth.most
    assert plan
    theirs = worth.values[bar]
    order = buying_order({pack: bar.measured[pack].cluster for pack in theirs}, plan.seed)
    # A cascade that learns is made afterwards, from what was bought.
    bought = [arm for arm in paid if not arm.info.first]
    tries, found = len(bought) + replaced, {}
    for arm in bought:
        ours = worth.values[arm]
        same = {p for p in ours if p in theirs and arm.measured[p].input == bar.measured[p].input}
        done = list(takewhile(same.issuperset, order))
        if not done:
            continue
        packs = [pack for cluster in done for pack in cluster]
        x = [fsum(ours[p] - theirs[p] for p in cluster) / len(cluster) / most for cluster in done]
        price = worth.price(arm, packs)
        reach = price if worth.info.stakes else worth.info.margin
        # With an unknown price, an arm can be dropped and cannot win.
        win, drop = 1.0 if price is None else price / most, (reach or 0.0) / most
        stop = betting.first_stop(
            x, paid_arms=tries, planned=bool(plan.planned), win=win, drop=drop
        )
        seen = x[: stop.after or None] if stop else x
        ends = [most * end for end in betting.interval(seen, tries)] if intervals else None
        bet = Contest(
            arm=arm,
            against=bar,
            packs=packs,
            gain=most * fsum(x) / len(x),
            interval=Interval(*ends) if ends else None,
            to_beat=price,
            to_reach=reach,
            z=Z,
            stopped=stop.outcome if stop else "open",
        )
        found[arm] = by_packs_too(worth, bet)
    return found


def stops(run: KitRun, history: Sequence[Entry] = ()) -> dict[tuple[str, str], str]:
    """By model and name, the arms that need no more packs: "win" or "drop"."""
    info, arms = run.info, gather(run)
    if (bar := choose_bar(info, arms)) is None:
        return {}
    paid = [arm for arm in arms if arm.contends and arm.scored]
    worth, replaced = worth_of(info, [bar, *paid]), replaced_tries(info, arms, history)
    found = bets(worth, paid, bar, replaced, intervals=False)
    return {(a.model, a.name): c.stopped for a, c in found.items() if c.better or c.hopeless}
