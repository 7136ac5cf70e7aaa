"""A key of the disagreements and a random sample of the rest (Neyman 1938).

Arms that give the same answer tie whatever the key would say, so their differences stay exact.
An arm's own score can only be estimated.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum

from harness.analysis.costs import priced_fields
from harness.analysis.measures import Tally
from harness.analysis.scores import Score
from harness.records.header import ArmInfo, KitInfo
from harness.records.rows import Row
from harness.stats.few_labels import accuracy

# A real log lacks some answers. With at least this share of them, an arm is still compared.
NEARLY_ALL = 0.8


@dataclass(frozen=True)
class Unlabelled:
    """An arm's packs with no key: where it answers as all the free arms do, and where not."""

    ties: frozenset[str] = frozenset()
    disputed: frozenset[str] = frozenset()
    # The labelled packs that stand for them all. None do while a disagreement is unlabelled.
    sample: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.ties) + len(self.disputed)


def competes(arm: ArmInfo) -> bool:
    """Whether its disagreements are worth labels. `learned-rules` is for reading, and has many."""
    return arm.role in ("rival", "incumbent", "paid") and arm.name != "learned-rules"


def unlabelled(
    info: KitInfo, arms: Sequence[tuple[ArmInfo, Mapping[str, Row]]]
) -> list[Unlabelled]:
    """Sort each arm's unlabelled packs into ties and disputes, from its measured rows."""
    fields = sorted({*info.deciding, *priced_fields(info)})
    # A row from before answers were noted agrees with no other.
    given = [
        {
            pack: tuple(map(row.given.get, fields)) if row.given else place
            for pack, row in rows.items()
            if not row.checks
        }
        for place, (_, rows) in enumerate(arms)
    ]
    free: dict[str, set[object]] = defaultdict(set)
    for (arm, _), answers in zip(arms, given, strict=True):
        if competes(arm) and not arm.is_paid:
            for pack, answer in answers.items():
                free[pack].add(answer)
    found = []
    unkeyed, every = set[str]().union(*given), {pack for _, rows in arms for pack in rows}
    for (_, rows), answers in zip(arms, given, strict=True):
        ties = frozenset(pack for pack, answer in answers.items() if free[pack] == {answer})
        # The few packs that a log lacks could have gone either way, so they need labels too.
        has_gaps = len(rows) >= NEARLY_ALL * len(every)
        found.append(Unlabelled(ties, frozenset(unkeyed if has_gaps else answers) - ties))
    waiting = any(u.disputed and competes(arm) for (arm, _), u in zip(arms, found, strict=True))
    competing = [rows for arm, rows in arms if competes(arm)]
    # A pack that a later arm disputes no longer stands for those on which all agree.
    sample = tuple(pack for pack in info.sampled or () if _graded_alike(competing, pack, fields))
    return found if waiting else [replace(each, sample=sample) for each in found]


def disagreements(a: Mapping[str, Row], b: Mapping[str, Row], fields: Collection[str]) -> set[str]:
    """The packs with no key on which some key would grade two arms' answers apart."""
    unkeyed = (pack for pack in a.keys() & b.keys() if a[pack].given and b[pack].given)
    return {p for p in unkeyed if any(a[p].given.get(f) != b[p].given.get(f) for f in fields)}


def _graded_alike(arms: Sequence[Mapping[str, Row]], pack: str, fields: Collection[str]) -> bool:
    checks = (rows[pack].checks for rows in arms if pack in rows)
    misses = [[(c.id, c.got) for c in own if not c.ok and c.field in fields] for own in checks]
    return all(each == misses[0] for each in misses)


def estimated_mean(values: Mapping[str, float], sample: Collection[str], rest: int) -> float | None:
    """Estimate the mean over the labelled packs and the `rest`, for which the sample stands."""
    drawn = [values[pack] for pack in sample if pack in values]
    if not drawn:
        return None
    return (fsum(values.values()) + rest * fsum(drawn) / len(drawn)) / (len(values) + rest)


def estimated_score(found: Mapping[str, Tally], sample: Collection[str], rest: int) -> Score | None:
    drawn = [int(found[pack].share) for pack in sample if pack in found]
    right, packs = sum(int(each.share) for each in found.values()), len(found) + rest
    disputed = len(found) - len(drawn)
    if not (estimate := accuracy(packs, disputed, right - sum(drawn), len(drawn), sum(drawn))):
        return None
    rate, ends = estimate
    # The interval takes packs to be independent.
    clustered = any(each.cluster for each in found.values())
    return Score(rate, None if clustered else ends, packs, None, estimated=True)
