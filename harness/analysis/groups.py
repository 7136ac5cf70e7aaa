"""The headline, split by slice and by family."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.analysis.pairs import Comparison, compare, headline_pairs
from harness.analysis.scores import Score, score
from harness.records.rows import Row


@dataclass(frozen=True)
class Group:
    name: str
    scores: Mapping[ArmResult, Score]
    against_bar: Mapping[ArmResult, Comparison]


def by_slice(analysis: Analysis) -> list[Group]:
    return _split(analysis, lambda row: row.slices)


def by_family(analysis: Analysis) -> list[Group]:
    return _split(analysis, lambda row: [row.family] if row.family else [])


def _split(analysis: Analysis, names: Callable[[Row], Iterable[str]]) -> list[Group]:
    scores: dict[str, dict[ArmResult, Score]] = defaultdict(dict)
    compared: dict[str, dict[ArmResult, Comparison]] = defaultdict(dict)
    bar = analysis.bar
    for arm in analysis.arms:
        members = defaultdict(list)
        for pack in arm.headline:
            for name in names(arm.measured[pack]):
                members[name].append(pack)
        pairs = headline_pairs(arm, bar) if bar and members and arm is not bar else {}
        for name, packs in members.items():
            if found := score([arm.headline[pack] for pack in packs]):
                scores[name][arm] = found
            if comparison := compare({pack: pairs[pack] for pack in packs if pack in pairs}):
                compared[name][arm] = comparison
    return [Group(name, scores[name], compared[name]) for name in sorted(scores)]
