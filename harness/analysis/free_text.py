"""A key of free text, which no answer can match word for word."""

from collections import Counter
from collections.abc import Sequence

from harness.analysis.arms import ArmResult
from harness.records.header import KitInfo

_NEAR_ZERO = 0.1
# In characters.
_SENTENCE = 30


def unmatched_text(info: KitInfo, arms: Sequence[ArmResult]) -> bool:
    """Whether the score rests on a field whose texts mostly occur once, and no arm matches them."""
    scored = [arm for arm in arms if arm.score]
    best = max((arm.score.rate for arm in arms if arm.score), default=0)
    if best > _NEAR_ZERO and not info.measures[0].right_or_wrong:
        return False
    # A floor seldom finds even a name, so floors alone show only that long texts are past matching.
    shortest = 1 if any(arm.paid for arm in scored) else _SENTENCE
    wrong = {c.id for arm in scored for r in arm.measured.values() for c in r.checks if not c.ok}
    for field in wrong.intersection(info.measures[0].fields):
        checks = [
            {pack: c for pack, row in arm.measured.items() for c in row.checks if c.id == field}
            for arm in scored
        ]
        missed = {p: _words(c.expected) for own in checks for p, c in own.items() if not c.ok}
        counts = Counter(text for texts in missed.values() for text in texts)
        once = {
            p for p, ts in missed.items() if any(counts[t] == 1 and len(t) >= shortest for t in ts)
        }
        matched = ([own[pack].ok for pack in once & own.keys()] for own in checks)
        if 2 * len(once) > info.keyed and all(sum(oks) <= _NEAR_ZERO * len(oks) for oks in matched):
            return True
    return False


def _words(value: object) -> list[str]:
    """The texts in a key's value. Amounts and dates are stored as text too, with no letters."""
    if isinstance(value, list | dict):
        parts = value.values() if isinstance(value, dict) else value
        return [text for part in parts for text in _words(part)]
    return [value] if isinstance(value, str) and any(map(str.isalpha, value)) else []
