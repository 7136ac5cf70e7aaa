"""When a floor should hand a pack to a paid arm, from the rows of both."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from math import fsum, inf

from harness.analysis.arms import ArmResult
from harness.analysis.costs import cost_of
from harness.analysis.measures import ratio_of
from harness.analysis.sequential import buying_order
from harness.records.header import KitInfo
from harness.stats import cascade, jackknife

_POINTS = 20


@dataclass(frozen=True)
class Handover:
    thresholds: Mapping[str, float]
    shipped: float
    sent: float
    curve: tuple[tuple[float, float, float | None], ...]


def learn(info: KitInfo, floor: ArmResult, paid: ArmResult) -> Handover | None:
    """None where too few packs have a result of both."""
    both = floor.headline.keys() & paid.headline.keys() & paid.worth.keys()
    both = set() if paid.waiting else both | paid.unlabelled.ties
    # A failed call says nothing of when the model helps.
    packs = {p: floor.measured[p].cluster for p in both if paid.measured[p].status != "failed"}
    if len(order := buying_order(packs, 0)) < cascade.FEWEST:
        return None
    sure = {pack: floor.measured[pack].confidence for pack in packs}
    usd = {pack: cost_of(info, paid.model, [paid.measured[pack]]).a_pack for pack in packs}

    def least_sure_first(clusters: Sequence[Sequence[str]]) -> list[str]:
        ranks = ((-inf if (c := sure[p]) is None else c, p) for p in chain.from_iterable(clusters))
        return [pack for _, pack in sorted(ranks)]

    def threshold(clusters: Sequence[Sequence[str]]) -> float:
        ranked = least_sure_first(clusters)
        saved = (paid.worth[p] - floor.worth[p] for p in ranked)
        if info.stakes:
            gains = [less - (usd[p] or 0.0) for p, less in zip(ranked, saved, strict=True)]
        elif info.sampled is not None:
            gains = list(saved)
        else:
            gains = [step * len(ranked) for step in _score_steps(info, floor, paid, ranked)[1:]]
        return cascade.fit([sure[p] for p in ranked], gains, 0.0 if info.stakes else info.margin)

    thresholds: dict[str, float] = {}
    for block in cascade.blocks(len(order)):
        scored = chain.from_iterable(order[block.start : block.stop])
        thresholds |= dict.fromkeys(scored, threshold(order[: block.start]))
    sent = sum(cascade.is_sent(sure[pack], at) for pack, at in thresholds.items())
    learned = Handover(thresholds, threshold(order), round(sent / len(thresholds), 4), ())
    if info.sampled is not None:  # A curve is of scores, which take a full key.
        return learned

    ranked = least_sure_first(order)
    scores = list(accumulate(_score_steps(info, floor, paid, ranked)))
    spent = [0.0, *accumulate(usd[pack] or 0.0 for pack in ranked)]
    priced, count = None not in usd.values(), len(ranked)
    curve = tuple(
        (round(n / count, 4), round(scores[n], 4), round(spent[n] / count, 9) if priced else None)
        for n in (count * point // _POINTS for point in range(_POINTS + 1))
    )
    return replace(learned, curve=curve)


def _score_steps(
    info: KitInfo, floor: ArmResult, paid: ArmResult, packs: Sequence[str]
) -> list[float]:
    """The floor's score on these packs, and then how it moves as each in turn is handed over."""
    ratio = ratio_of(info.measures[0])
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for name, *counts in jackknife.merged(floor.headline[pack].counts for pack in packs):
        totals[name] = counts
    classes = {name for name, (tp, _, fn) in totals.items() if tp + fn} or {""}
    steps = [fsum(ratio(*totals[name]) for name in classes) / len(classes)]
    for pack in packs:
        out, into = floor.headline[pack].counts, paid.headline[pack].counts
        touched = {counts[0] for counts in (*out, *into)} & classes
        before = fsum(ratio(*totals[name]) for name in touched)
        for sign, cluster in ((-1, out), (1, into)):
            for name, *counts in cluster:
                totals[name] = [t + sign * c for t, c in zip(totals[name], counts, strict=True)]
        steps.append((fsum(ratio(*totals[name]) for name in touched) - before) / len(classes))
    return steps
