"""For the generator: notices and narratives, each worded from a meaning that the key records."""

import re
from dataclasses import dataclass
from datetime import date
from random import Random
from typing import Any

from harness.toolkit import Deck, add_months, spell_date, spell_month

from . import wordings

NOTICE_POOLS = {
    "plain": wordings.NOTICE_IN_FORCE,
    "adoption": wordings.NOTICE_WITH_ADOPTION,
    "determinations": wordings.NOTICE_WITH_DETERMINATIONS,
    "not-withdrawn": wordings.NOTICE_WITHDRAWN_DECOYS,
    "withdrawn": wordings.NOTICE_WITHDRAWN,
    "no-first-month": wordings.NOTICE_WITHOUT_FIRST_MONTH,
}
_SENTENCE_POOLS = {
    "elderly member": wordings.MEMBER_AGED,
    "younger member": wordings.MEMBER_AGED,
    "elderly outsider": wordings.MEMBER_AGED_DECOYS,
    "disability paid": wordings.DISABILITY_PAYMENT,
    "disability unpaid": wordings.DISABILITY_PAYMENT_DECOYS,
    "neutral": wordings.NEUTRAL,
}
# A narrative has at most one sentence on age and one on disability, so none contradicts another.
_EXEMPT = (
    *[("elderly member",), ("disability paid",)] * 2,
    ("elderly member", "disability unpaid"),
    ("disability paid", "elderly outsider"),
    ("disability paid", "younger member"),
)
_NOT_EXEMPT = (
    *[("elderly outsider",), ("disability unpaid",)] * 2,
    ("younger member",),
    ("elderly outsider", "disability unpaid"),
    ("younger member", "disability unpaid"),
    ("neutral",),
)
_TAKES_A_DAY = re.compile(r"(?:from|beginning|Starting|as of) \{first\}")


@dataclass(frozen=True)
class NoticePlan:
    """`shift` is how many months from `month` the notice's other date lies, if it has one."""

    kind: str
    version: str
    month: date
    shift: int = 0

    @property
    def meaning(self) -> dict[str, Any]:
        return {
            "version": self.version,
            "first_month": None if self.kind == "no-first-month" else spell_month(self.month),
            "withdrawn": self.kind == "withdrawn",
        }


class Writer:
    """Deals every wording of a pool before it repeats one."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._notices = {
            kind: Deck(list(enumerate(pool)), rng) for kind, pool in NOTICE_POOLS.items()
        }
        self._sentences = {kind: Deck(pool, rng) for kind, pool in _SENTENCE_POOLS.items()}
        self._narratives = {True: Deck(_EXEMPT, rng), False: Deck(_NOT_EXEMPT, rng)}
        self._years_over = Deck((0, 0, 1, 4, 9, 13, 18), rng)
        self._years_under = Deck((1, 1, 2, 5), rng)

    def notice(self, plan: NoticePlan) -> str:
        """A wording always takes the same kinds of date, so that it makes few distinct questions.

        Most other dates are the first of a month, because code can rule out any other day.
        """
        place, wording = self._notices[plan.kind].deal()
        if place % 3 == 0 and _TAKES_A_DAY.search(wording):
            first = spell_date(plan.month, self._rng.choice(("iso", "day-first", "month-first")))
        else:
            first = spell_month(plan.month, self._rng.choice(("long", "long", "short", "iso")))
        day = self._rng.randint(2, 28) if place % 3 == 2 else 1
        other = add_months(plan.month, plan.shift).replace(day=day)
        spelled = spell_date(other, self._rng.choice(("iso", "day-first", "month-first")))
        return wording.format(version=plan.version, first=first, other=spelled)

    def narrative(self, exempt: bool, elderly_age: int) -> tuple[str, list[dict[str, Any]]]:
        """The text, and the meaning of each of its statements in order."""
        kinds = list(self._narratives[exempt].deal())
        if len(kinds) == 1 and self._rng.random() < 0.4:
            kinds.append("neutral")
        self._rng.shuffle(kinds)
        meanings = [self._meaning(kind, elderly_age) for kind in kinds]
        said = (
            self._sentences[kind].deal().format(age=meaning.get("age"))
            for kind, meaning in zip(kinds, meanings, strict=True)
        )
        return re.sub(r"\bA (?=8[0-9])", "An ", " ".join(said)), meanings

    def _meaning(self, kind: str, elderly_age: int) -> dict[str, Any]:
        if kind == "neutral":
            return {"about": "nothing"}
        if kind.startswith("disability"):
            return {"about": "disability", "paid_to_member": kind == "disability paid"}
        years = -self._years_under.deal() if kind == "younger member" else self._years_over.deal()
        return {"about": "age", "age": elderly_age + years, "member": kind.endswith("member")}
