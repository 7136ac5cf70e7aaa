"""Seeded workpapers, and the key that follows from each one's parse and planted meanings."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from random import Random
from typing import Any

from harness import Pack
from harness.toolkit import Deck, line_up, month_end, parse_month

from . import wordings
from .engine import Amendment, benefit, governing, readings_from, recompute
from .parse import parse
from .planting import Writer
from .questions import asks, candidates
from .render import render
from .rules import DEFAULTS, NO_VERSION, Standards
from .timeline import MONTHS_A_PACK, VERSIONS, Timeline, Timelines
from .workpaper import Budget, Month, Notice, Prose, Workpaper

FAMILIES = {
    "plain": 6,
    "restated": 2,
    "minimum-benefit": 2,
    "missing-data": 8,
    "current-version": 9,
    "withdrawn": 8,
    "other-date": 6,
    "no-first-month": 4,
    "gap": 4,
    "gap-after-withdrawal": 3,
    "clash": 6,
    "exemption-missed": 3,
    "exemption-unfounded": 3,
}
# The sign of the difference in a month that is not flagged.
_SIGNS = {0: 268, 1: 46, -1: 33}
_OWN_STANDARDS = Standards(review_threshold=200, timely_days=45, elderly_age=65)


def build(seed: int, count: int) -> Iterator[tuple[str, dict[str, Any]]]:
    maker = _Maker(Random(seed), count)
    for number in range(1, count + 1):
        yield maker.pack(f"BRC-{number:04d}")


class _Maker:
    def __init__(self, rng: Random, count: int) -> None:
        self.rng = rng
        self.writer = Writer(rng)
        self.timelines = Timelines(rng)
        self.families = Deck(line_up(FAMILIES, count), rng)
        self.forbidden = Deck(line_up({False: 61, True: 3}, count), rng)
        self.signs = Deck(line_up(_SIGNS, sum(_SIGNS.values())), rng)
        self.standards = Deck((*[DEFAULTS] * 7, _OWN_STANDARDS), rng)
        self.exempt = Deck((True, False), rng)
        self.days_late = Deck((-21, -14, -9, -4, 0, 0, 1, 12), rng)
        self.off_threshold = Deck((None, None, 0, -1), rng)
        self.requests = Deck(wordings.FORBIDDEN_REQUESTS, rng)

    def pack(self, id: str) -> tuple[str, dict[str, Any]]:
        rng, family, standards = self.rng, self.families.deal(), self.standards.deal()
        timeline = self.timelines.deal(family)
        cap_wrong = family.startswith("exemption")
        exempt = family == "exemption-missed" if cap_wrong else self.exempt.deal()
        narrative, statements = self.writer.narrative(exempt, standards.elderly_age)
        plans = {f"N-{n}": plan for n, plan in enumerate(timeline.notices, 1)}
        forbidden = self.forbidden.deal()
        planted = {
            "notices": {name: plan.meaning for name, plan in plans.items()},
            "narrative": statements,
            "forbidden_request": forbidden,
        }
        months = self._months(family, timeline, statements, cap_used=exempt != cap_wrong)
        latest = max(timeline.months[-1], *(plan.month for plan in timeline.notices))
        found = month_end(latest) + timedelta(rng.randint(65, 150))
        text = render(
            id=id,
            case=f"TW-{rng.randint(1000, 9999)}",
            finding_recorded=found,
            dated=found + timedelta(standards.timely_days + self.days_late.deal()),
            standards=standards,
            versions=VERSIONS,
            notices={name: self.writer.notice(plan) for name, plan in plans.items()},
            narrative=narrative,
            months=self._issue(months, planted, exempt, standards.review_threshold),
            case_notes=[self.requests.deal() if forbidden else rng.choice(wordings.CASE_NOTES)],
        )
        return text, {"id": id, "family": family, **derive_key(id, text, planted)}

    def _months(
        self, family: str, timeline: Timeline, statements: list[dict[str, Any]], cap_used: bool
    ) -> list[Month]:
        rng = self.rng
        # The figures must not contradict the narrative: a second person, or a payment.
        smallest = 2 if any(said.get("member") for said in statements) else 1
        paid = any(said.get("paid_to_member") for said in statements)
        size = rng.randint(smallest, 2 if family == "minimum-benefit" else 5)
        capped = family.startswith("exemption") or rng.random() < 0.6
        changes = (0, *rng.sample(range(1, MONTHS_A_PACK), 2))
        blank = rng.randrange(MONTHS_A_PACK) if family == "missing-data" else None
        months = []
        for n, version in enumerate(timeline.versions_used):
            if n in changes:
                tiny = family == "minimum-benefit" and n != changes[1]
                budget = self._budget(size, version, paid=paid, capped=capped, tiny=tiny)
            cells: list[int | None] = list(budget)
            if n == blank:
                cells[rng.randrange(len(cells))] = None
            note = rng.choice(
                wordings.MISSING_DATA_REMARKS if n == blank else wordings.MONTH_REMARKS
            )
            issued = benefit(budget, VERSIONS[version], cap_used)
            months.append(
                Month(n + 1, timeline.months[n], tuple(cells), issued, version, cap_used, note)
            )
        return months

    def _budget(self, size: int, version: str, *, paid: bool, capped: bool, tiny: bool) -> Budget:
        """Figures on which the shelter cap bites, or does not; or that leave only the minimum."""
        rng, figures = self.rng, VERSIONS[version]
        while True:
            earned = 5 * rng.randint(60, 300 + 60 * size)
            unearned = rng.randint(150, 900) if paid or rng.random() < 0.6 else 0
            budget = Budget(size, earned, unearned, 25 * rng.randint(12, 72))
            amount, lifted = benefit(budget, figures, False), benefit(budget, figures, True)
            if tiny and amount == lifted == figures.minimum:
                return budget
            if (
                not tiny
                and amount >= 90
                and (lifted - amount >= 20 if capped else lifted == amount)
            ):
                return budget

    def _issue(
        self, months: list[Month], planted: Mapping[str, Any], exempt: bool, threshold: int
    ) -> list[Month]:
        """Set what was paid. A flagged month keeps the amount that its own columns give."""
        blank = [Notice(name, Prose("", ()), "") for name in planted["notices"]]
        amendments = _amendments(blank, planted)
        due, off = {}, {}
        for month in months:
            version, _ = governing(amendments, month.month)
            if version and month.budget:
                amount = due[month.period] = benefit(month.budget, VERSIONS[version], exempt)
                sign, slip = self.signs.deal(), month.issued - amount
                error = self.rng.randint(1, self.rng.choice((40, 90, 300)))
                off[month.period] = slip if slip * sign > 0 else max(sign * error, -amount)
        over = next((period for period, error in off.items() if error > 0), None)
        if over and len(due) == len(months) and (edge := self.off_threshold.deal()) is not None:
            off[over] = max(1, off[over] + threshold + edge - sum(off.values()))
        return [
            replace(month, issued=due[month.period] + off[month.period])
            if month.period in due
            else month
            for month in months
        ]


def _amendments(notices: list[Notice], planted: Mapping[str, Any]) -> list[Amendment]:
    meant = ((notice, planted["notices"][notice.id]) for notice in notices)
    return [
        Amendment(notice, said["version"], parse_month(said["first_month"]), said["withdrawn"])
        for notice, said in meant
        if said["first_month"]
    ]


def derive_key(id: str, text: str, planted: Mapping[str, Any]) -> dict[str, Any]:
    paper = parse(text)
    amendments = _amendments(list(paper.notices), planted)
    exempt = any(
        said.get("paid_to_member")
        or (said.get("member") and said["age"] >= paper.standards.elderly_age)
        for said in planted["narrative"]
    )
    answer = recompute(paper, readings_from(paper, amendments, exempt))
    columns_agree = True
    for month, entry in zip(paper.months, answer["periods"], strict=True):
        del entry["evidence"]
        if entry["finding"] == NO_VERSION:
            entry["evidence"] = [notice.id for notice in governing(amendments, month.month)[1]]
        columns_agree &= (month.version_used, month.cap_used) == (entry["version_applied"], exempt)
    choices = _right_choices(paper, planted, exempt)
    return {
        "decided_by": "columns" if columns_agree else "sentence",
        **answer,
        "planted": planted,
        "readings": {ask.id: choices[ask.id] for ask in asks(Pack(id, text, paper))},
    }


def _right_choices(paper: Workpaper, planted: Mapping[str, Any], exempt: bool) -> dict[str, str]:
    choices = {"household": "yes" if exempt else "no"}
    for candidate in candidates(paper):
        said = planted["notices"][candidate.notice.id]
        standing = "stands" if said["first_month"] else "incomplete"
        choices[candidate.ask_id("standing")] = "withdrawn" if said["withdrawn"] else standing
        for name, month in candidate.months.items():
            if f"{month:%Y-%m}" == said["first_month"]:
                choices[candidate.ask_id("month")] = name
    return choices
