"""The rival's patterns, and how they answer each closed question in place of a model."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from harness import Ask
from harness.toolkit import affirms, sentences, words

from .masking import ELDERLY, MONTHS, VERSIONS
from .questions import HOUSEHOLD, STANDING, WHICH_VERSION


def _listed(text: str) -> tuple[str, ...]:
    return tuple(" ".join(phrase.split()) for phrase in text.split(","))


# Each is whole words in any letter case, and * stands for an ending.
NOTICE_PATTERNS = {
    "withdrawn": _listed(
        """withdr*, rescind*, rescission, revok*, revocation, cancel*, pulled, repeal*, retract*,
        recalled, void*, annul*, vacated, struck, scrapped, abandoned, dropped, shelved, set aside,
        called off, taken back, never took effect, never came into, did not take effect,
        never applied, no effect, disregard this"""
    ),
    "still stands": _listed(
        """reinstat*, restored, reissued, reversed, overturned, rejected, refused, denied, declined,
        defeated, failed, voted down, turned down, pending, undecided, no decision, propos*,
        consider*, may be, might, stands, remains in, still applies, still in, went ahead,
        after it took effect, after taking effect"""
    ),
    "first month": _listed(
        """benefit month*, first month, benefits for, benefits from, benefit*, allowance*, payment*,
        issuance*, govern*, effective, effect, appl*, runs, start*, begin*, commenc*, onward*,
        and later, and after, retroactive*, back to, cover*, in force"""
    ),
    "other date": _listed(
        """adopt*, approv*, vote*, passed, signed, publish*, posted, dated, announc*, circulated,
        meeting, enacted, ratified, determin*, decision*, decid*, processed, processing, training,
        withdr*, rescind*, revok*, cancel*, pulled"""
    ),
    "old version": _listed(
        "replaces, replacing, supersedes, superseding, succeeds, in place of, instead of, from, not"
    ),
    "ended version": _listed("replaced, superseded, gives way, ends, ceases, expires, retired"),
}
NARRATIVE_PATTERNS = {
    "elderly": _listed("elderly, senior citizen, sixties, seventies, eighties, nineties"),
    "disability": _listed("disab*, incapacity, invalidity, blindness, impairment"),
    "paid": _listed(
        """receiv*, receipt, gets, getting, draw*, drew, paid, pays, payment*, benefit*, pension,
        award*, approved, granted, allowance, income, collect*, check*, compensation, deposit*"""
    ),
    "undecided": _listed(
        """applied, applying, application, apply, claim, filed, pending, undecided, await*, waiting,
        appeal*, no decision, under review"""
    ),
    "decided": _listed("approved, granted, awarded, allowed, succeeded, won, in payment"),
    "not counted": _listed(
        """denied, refused, rejected, turned down, stopped, ended, terminated, ceased, elsewhere,
        next door, neighbo*, landlord, landlady, visit*, own home, own household, own apartment,
        own flat, own place, separate*, nursing home, care home, another household, another county,
        another state, another town, across town, outside the household, not a member, not part of,
        not in the household, not live, not living, never lived, no longer, lives alone, abroad,
        died, passed away, will turn, will be, next year, not yet, representative"""
    ),
    "left": _listed("moved out, moved away, left, until"),
    "came": _listed("moved in, joined, turn*, reach*, birthday, began, start*, since, from"),
}
_CLAUSE_END = re.compile(r"[.;,()]| and (?!later|after)| but ")
_STAND_IN = re.compile(rf"(?<!14 )\b(?:{'|'.join(MONTHS)})\b")
_REFERS_BACK = re.compile(r"(?:he|she|they|his|her|it|that|this|the (?:claim|application))\b", re.I)


@dataclass(frozen=True, eq=False)
class PhraseReader:
    """Answers an `Ask` from the patterns, less those in `without`."""

    without: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def _cues(self) -> dict[str, re.Pattern[str]]:
        return {
            group: words(
                *(phrase for phrase in phrases if phrase not in self.without.get(group, ()))
            )
            for group, phrases in (NOTICE_PATTERNS | NARRATIVE_PATTERNS).items()
        }

    def __call__(self, ask: Ask) -> str:
        if ask.question is STANDING:
            return self._standing(ask.text)
        if ask.question is HOUSEHOLD:
            return "yes" if any(map(self._qualifies, _statements(ask.text))) else "no"
        if ask.question is WHICH_VERSION:
            return self._new_version(ask.text)
        return MONTHS[self._best_month(ask.text)[1]]

    def _has(self, group: str, text: str) -> bool:
        return bool(self._cues[group].search(text))

    def _affirms(self, group: str, text: str) -> bool:
        return affirms(self._cues[group], text)

    def _standing(self, text: str) -> str:
        if self._has("withdrawn", text):
            gone = self._affirms("withdrawn", text) and not self._affirms("still stands", text)
            return "withdrawn" if gone else "stands"
        return "incomplete" if self._best_month(text)[0] < 0 else "stands"

    def _best_month(self, text: str) -> tuple[int, int]:
        """The score and place of the month whose clause speaks most of benefits, or the later."""
        scored = []
        for clause in _CLAUSE_END.split(text):
            start = 0
            found = list(_STAND_IN.finditer(clause))
            for match in found:
                near = clause[start : None if match is found[-1] else match.end()]
                score = self._has("first month", near) - 2 * self._has("other date", near)
                score += 2 * ("benefit month" in near.lower())
                scored.append((score, MONTHS.index(match[0])))
                start = match.end()
        return max(scored, default=(0, 0))

    def _new_version(self, text: str) -> str:
        for match in re.finditer(rf"[Vv]ersion ([{''.join(VERSIONS)}])\b", text):
            before, after = text[: match.start()][-16:], text[match.end() :][:16]
            if not (self._has("old version", before) or self._has("ended version", after)):
                return match[1]
        return VERSIONS[0]

    def _qualifies(self, text: str) -> bool:
        if (
            self._affirms("not counted", text)
            or (self._has("left", text) and "before the review" in text)
            or (self._has("came", text) and "after the review" in text)
        ):
            return False
        if affirms(_OLD_ENOUGH, text) or self._affirms("elderly", text):
            return True
        waiting = self._has("undecided", text) and not self._affirms("decided", text)
        return self._affirms("disability", text) and self._affirms("paid", text) and not waiting


# Masking leaves only these two ages at or over the elderly age.
_OLD_ENOUGH = re.compile(rf"(?<!under )(?<!below )(?<!than )(?<![$0-9])(?:{ELDERLY}|75)(?![0-9])")


def _statements(text: str) -> list[str]:
    """Sentences, each joined to the next ones that carry on about the same person."""
    groups: list[list[str]] = []
    for sentence in sentences(text):
        if not (groups and _REFERS_BACK.match(sentence)):
            groups.append([])
        groups[-1].append(sentence)
    return [" ".join(group) for group in groups]
