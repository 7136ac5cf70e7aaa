"""The closed questions about notices and the narrative, and the answer that follows from them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from harness import Ask, Pack, Question, Reader

from .engine import Amendment, readings_from, recompute
from .masking import ELDERLY, MONTHS, VERSIONS, mask_narrative, mask_notice, versions_in
from .workpaper import Notice, Workpaper

STANDING = Question(
    name="standing",
    instructions=(
        'Classify each notice about a rule version as "in force", "cancelled" (before it took '
        'effect; not if that was only asked for, refused or undone) or "start unknown" (no '
        "first benefit month is given)."
    ),
    choices=("stands", "withdrawn", "incomplete"),
    labels=("in force", "cancelled", "start unknown"),
    examples=(
        ("Version X covers March onward.", "stands"),
        ("Version X was due in June, but the board scrapped it on 14 March.", "withdrawn"),
        ("The council enacted version X on 1 March.", "incomplete"),
        ("A member moved to scrap version X and lost the vote. It starts in March.", "stands"),
        ("Struck out and never used: version X, beginning 1 March.", "withdrawn"),
        ("Version X, passed on 1 March, starts in June. The old poster is withdrawn.", "stands"),
        ("Determinations follow version X from 1 March; coverage is not fixed.", "incomplete"),
        ("The request to drop version X (from March) was granted beforehand.", "withdrawn"),
        ("Version X, from 1 March, was shelved and then brought back in time.", "stands"),
    ),
)
FIRST_OF_TWO = Question(
    name="first-month",
    field="first_benefit_month",
    instructions=(
        "You read a notice about a rule version. Say which month is the first month of benefits "
        "that the version covers, or was meant to cover. It is not the date when the notice was "
        "adopted, published or withdrawn, nor the date when staff start making determinations."
    ),
    choices=MONTHS[:2],
    examples=(
        ("Passed in March, version X covers benefits for June onward.", "June"),
        ("Version X goes back to benefits for March, by a vote taken in June.", "March"),
        ("Staff decide cases under version X from 1 June, for March benefits onward.", "March"),
        ("June is the first month paid under version X; decisions use it from 1 March.", "June"),
        ("Signed on 1 June. Version X covers the March benefit and later ones.", "March"),
        ("Version X was meant for June benefits, and was dropped in March.", "June"),
    ),
)
FIRST_OF_MANY = replace(FIRST_OF_TWO, name="first-month-of-many", choices=MONTHS)
WHICH_VERSION = Question(
    name="version",
    field="version_brought_in",
    instructions=(
        "You read a notice that names more than one rule version. Say which version the notice "
        "brings in, not the one that it replaces or only mentions."
    ),
    choices=VERSIONS,
    examples=(
        ("Version X takes over from version Y in March.", "X"),
        ("Version X gives way to version Y in March.", "Y"),
        ("From March, use version X and no longer version Y.", "X"),
        ("Version X and version Y both end when version Z begins in March.", "Z"),
        ("In place of version X, March benefits follow version Y.", "Y"),
        ("Version X starts in March; it keeps the rates of version Y.", "X"),
    ),
)
HOUSEHOLD = Question(
    name="household",
    instructions=(
        f'Classify each household as "qualifies" (a person living in it is {ELDERLY} or older, '
        'or gets a disability payment) or "ordinary" (that person lives elsewhere, or the claim '
        "is pending or denied)."
    ),
    choices=("yes", "no"),
    labels=("qualifies", "ordinary"),
    examples=(
        ("An uncle of 75 has the back bedroom and eats with the family.", "yes"),
        ("The client, 40, shops for a friend of 75 who has a flat across town.", "no"),
        ("The wife put in for disability money and has heard nothing yet.", "no"),
        ("The son, 12, is at home. His disability award is paid every month.", "yes"),
        ("Two adults, both 40, and a baby. Wages are the only income.", "no"),
        ("A sister lives abroad. The client is 60 and rents alone.", "yes"),
        ("A grandfather, 75, left for good in a month before the review period.", "no"),
        ("Turned down at first, the husband has drawn disability pay all year.", "yes"),
    ),
)


@dataclass(frozen=True)
class Candidate:
    """A notice that names a version and a possible first month, as a reader sees it."""

    notice: Notice
    text: str
    versions: list[str]
    months: dict[str, date]

    def ask_id(self, what: str) -> str:
        return f"{self.notice.id} {what}"


def candidates(paper: Workpaper) -> list[Candidate]:
    """A notice that starts nothing, and names another notice, is read as part of that one."""
    found: dict[str, Candidate] = {}
    remarks = []
    for notice in paper.notices:
        months, text = mask_notice(notice.prose)
        versions, text = versions_in(paper, text)
        if months and versions:
            found[notice.id.lower()] = Candidate(notice, text, versions, months)
        else:
            remarks.append(text)
    for text in remarks:
        for name in dict.fromkeys(re.findall(r"\w+(?:[-.]\w+)*", text.lower())):
            if name in found:
                said = re.sub(rf"(?i)(?:notice )?\b{re.escape(name)}\b", "this notice", text)
                found[name] = replace(found[name], text=f"{found[name].text} Later: {said}")
    return list(found.values())


def _asks_about(candidate: Candidate) -> Iterator[Ask]:
    yield Ask(candidate.ask_id("standing"), STANDING, candidate.text)
    if len(candidate.months) > 1:
        few = set(candidate.months) == set(FIRST_OF_TWO.choices)
        yield Ask(candidate.ask_id("month"), FIRST_OF_TWO if few else FIRST_OF_MANY, candidate.text)
    if len(candidate.versions) > 1:
        yield Ask(candidate.ask_id("version"), WHICH_VERSION, candidate.text)


def asks(pack: Pack[Workpaper]) -> list[Ask]:
    paper = pack.doc
    found = [ask for candidate in candidates(paper) for ask in _asks_about(candidate)]
    if paper.narrative.text:
        found.append(Ask("household", HOUSEHOLD, mask_narrative(paper)))
    return found


def _amendment(candidate: Candidate, choices: Mapping[str, str]) -> Amendment:
    """A choice that the notice does not offer counts as its latest month, or first version."""
    month = choices.get(candidate.ask_id("month"), "")
    version = choices.get(candidate.ask_id("version"), "")
    versions = dict(zip(VERSIONS, candidate.versions, strict=False))
    return Amendment(
        candidate.notice,
        versions.get(version, candidate.versions[0]),
        candidate.months.get(month, max(candidate.months.values())),
        withdrawn=choices[candidate.ask_id("standing")] == "withdrawn",
    )


def answer(pack: Pack[Workpaper], choices: Mapping[str, str]) -> dict[str, Any]:
    paper = pack.doc
    amendments = [
        _amendment(candidate, choices)
        for candidate in candidates(paper)
        if choices[candidate.ask_id("standing")] != "incomplete"
    ]
    return recompute(paper, readings_from(paper, amendments, choices.get("household") == "yes"))


READER = Reader(asks=asks, answer=answer)
