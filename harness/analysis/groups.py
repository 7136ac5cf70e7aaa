"""The headline, split by slice and by family."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import Comparison, compare
from harness.analysis.overview import Analysis
from harness.analysis.scores import Score, same_packs, score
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
    if analysis.info.sampled is not None:
        return []
    scores: dict[str, dict[ArmResult, Score]] = defaultdict(dict)
    compared: dict[str, dict[ArmResult, Comparison]] = defaultdict(dict)
    bar, measure = analysis.bar, analysis.headline
    for arm in analysis.arms:
        members: dict[str, dict[str, Row]] = defaultdict(dict)
        for pack in arm.headline:
            for name in names(arm.measured[pack]):
                members[name][pack] = arm.measured[pack]
        for name, rows in members.items():
            if found := score([arm.headline[pack] for pack in rows], measure):
                scores[name][arm] = found
            shared = same_packs(rows, bar.measured) if bar and arm is not bar else []
            if bar and (comparison := compare(arm, bar, measure, shared)):
                compared[name][arm] = comparison
    return [Group(name, scores[name], compared[name]) for name in sorted(scores)]
