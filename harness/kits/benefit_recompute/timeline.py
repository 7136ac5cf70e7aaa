"""For the generator: when each version starts, and what the VerUsed column made of that."""

from dataclasses import dataclass, replace
from datetime import date
from random import Random

from harness.toolkit import Deck, add_months

from .planting import NoticePlan
from .workpaper import Figures

MONTHS_A_PACK = 6
VERSIONS = {
    "v1": Figures((291, 535, 766, 973, 1155), 198, 20, 50, 672, 30, 23, (1, 2)),
    "v2": Figures((298, 546, 782, 993, 1179), 204, 20, 50, 697, 30, 23, (1, 2)),
    "v3": Figures((305, 558, 799, 1015, 1205), 209, 22, 50, 712, 30, 24, (1, 2)),
    "v4": Figures((313, 573, 820, 1042, 1237), 215, 22, 48, 744, 28, 25, (1, 2)),
}
# In every review period one version gives way to the next. These are the counts of months that
# come before the change; with the families' weights they set the mix of months.
_MONTHS_BEFORE = {
    "current-version": (2, 3, 4),
    "withdrawn": (4, 5),
    "other-date": (2, 3, 4),
    "no-first-month": (3, 4, 4, 5),
    "gap": (1, 2, 3, 3),
    "gap-after-withdrawal": (1, 2, 3),
    "clash": (2, 3, 4, 4, 4, 5),
    "": (1, 2, 3, 4, 5),
}


@dataclass(frozen=True)
class Timeline:
    months: list[date]
    notices: list[NoticePlan]
    versions_used: list[str]


class Timelines:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._before = {family: Deck(counts, rng) for family, counts in _MONTHS_BEFORE.items()}
        self._deciding = Deck(("plain", "adoption", "determinations", *["not-withdrawn"] * 2), rng)
        self._others = Deck((*["plain"] * 4, "adoption", "determinations"), rng)

    def deal(self, family: str) -> Timeline:
        rng, names = self._rng, list(VERSIONS)
        new = 3 if family == "current-version" else rng.randint(1, 2 if family == "clash" else 3)
        notices, start = [], date(2023, rng.randint(1, 8), 1)
        for place, name in enumerate(names):
            kind = (self._deciding if place == new else self._others).deal()
            notices.append(self._plan(kind, name, start))
            start = add_months(start, rng.randint(MONTHS_A_PACK + 1, MONTHS_A_PACK + 4))
        change = notices[new]
        before = switch = self._before.get(family, self._before[""]).deal()
        if family == "current-version":
            switch = 0
        elif family in ("withdrawn", "no-first-month"):
            notices[new] = replace(change, kind=family, shift=0)
        elif family == "other-date":
            kind = rng.choice(("adoption", "determinations"))
            notices[new] = self._plan(kind, change.version, change.month)
            switch = max(1, before + notices[new].shift)
        elif family == "gap":
            del notices[:new]
        elif family == "gap-after-withdrawal":
            notices[:new] = [replace(notices[new - 1], kind="withdrawn")]
        elif family == "clash":
            notices[new + 1] = replace(notices[new + 1], month=change.month)
        elif family == "restated":
            notices.insert(new + 1, replace(change, kind="plain"))
        if rng.random() < 0.25:
            rng.shuffle(notices)  # A notice's place in the list must not give its date away.
        return Timeline(
            [add_months(change.month, n - before) for n in range(MONTHS_A_PACK)],
            notices,
            [names[new - (n < switch)] for n in range(MONTHS_A_PACK)],
        )

    def _plan(self, kind: str, version: str, month: date) -> NoticePlan:
        shifts = (-2, -1, 1, 2) if kind == "determinations" else (-2, -1)
        return NoticePlan(kind, version, month, self._rng.choice(shifts))
