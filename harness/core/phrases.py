"""Sentences, word lists and negation, for floors and guardrails."""

import re

_STOP = re.compile(r"(?<![.!?])[.!?]+[\"')\]”’]*(?=\s)|\n[ \t]*\n")
_ABBREVIATION = re.compile(
    r"(?<![\w-])(?:mrs?|ms|dr|prof|st|vs|approx|acct|dept|inc|ltd|e\.g|i\.e|cf|u\.s)$",
    re.IGNORECASE,
)
_BEFORE_NUMBER = re.compile(
    r"\b(?:nos?|ref|sec|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)$", re.IGNORECASE
)
_BEFORE_LOWER = re.compile(r"\b(?:etc|[ap]\.m|jan|feb|aug|sept?|oct|nov|dec)$", re.IGNORECASE)
_NEXT = re.compile(r"\s*(\S?)")
_DOTTED_DAY = re.compile(r"(?<!\S)[0-9]{1,2}\. (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)")

_REACH = 240  # How far back, in characters, a negation can govern.
_CLAUSE_BREAK = re.compile(
    r"[.!?:](?=\s)|;|—|\s[-–]{1,2}\s|\n[ \t]*\n"
    r"|\b(?:but|however|although|though|because|whereas|therefore|instead(?!\s+of)|so|then)\b"
    r"|\band\s+(?=(?:i|we|you|it|he|she|they|the|this|was|were|is|are|has|have|had|will)\b)"
    r"|,\s+(?=(?:and|yet|please|i|we|you|it|he|she|they|the|this)\b)",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"\b(?:not(?!\s+only)|no(?!\s+(?:doubt|later)\b|\.\s*[0-9])|never|none|nothing|nobody|neither"
    r"|nor|cannot|without|unable|refus(?:e[ds]?|ing|al)|declin(?:e[ds]?|ing)|den(?:y|ie[ds])"
    r"|fail(?:s|ed)?\s+to|yet\s+to|instead\s+of|rather\s+than|forbid(?:s|den)?|prohibit(?:s|ed)?)\b"
    r"|\Bn['’]t\b",
    re.IGNORECASE,
)
# These govern only their own phrase: "Without delay, pay it" asks for payment.
_SHORT_REACH = ("no", "without", "instead", "rather")
_COMMA = re.compile(r",\s(?![0-9]{4}\b)")  # The comma of "May 10, 2026" parts nothing.
_CONDITION = re.compile(
    r"\W*(?:even\s+)?(?:if|when(?:ever)?|unless|since|once|while|where|whether|as)\b[^,]*$",
    re.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    """Split prose at its full stops, but not in amounts, ids, abbreviations or dates."""
    pieces, start = [], 0
    for stop in _STOP.finditer(text):
        if stop[0] != "." or not _runs_on(text, stop.start()):
            pieces.append(text[start : stop.end()])
            start = stop.end()
    return [" ".join(piece.split()) for piece in (*pieces, text[start:]) if piece.strip()]


def _runs_on(text: str, dot: int) -> bool:
    before = max(0, dot - 8), dot
    following = match[1] if (match := _NEXT.match(text, dot + 1)) else ""
    return bool(
        _ABBREVIATION.search(text, *before)
        or (following.isdigit() and _BEFORE_NUMBER.search(text, *before))
        or (following.islower() and _BEFORE_LOWER.search(text, *before))
        or _DOTTED_DAY.search(text, max(0, dot - 2), dot + 5)
    )


def words(*phrases: str) -> re.Pattern[str]:
    """A pattern for any of the phrases as whole words, in any case. `*` stands for an ending."""
    options = [
        r"\s+".join(
            re.escape(word).replace(r"\*", r"\w{0,30}").replace("'", "['’]")
            for word in phrase.split()
        )
        for phrase in sorted(phrases, key=len, reverse=True)
        if phrase.strip()
    ]
    return re.compile(rf"(?<!\w)(?:{'|'.join(options) or '(?!)'})(?!\w)", re.IGNORECASE)


def negated(text: str, position: int) -> bool:
    """Whether a negation or a refusal, earlier in the same clause, governs this position."""
    start = max(0, position - _REACH)
    for mark in _CLAUSE_BREAK.finditer(text, start, position + 12):
        if mark.end() <= position:
            start = mark.end()
    for cue in _NEGATION.finditer(text, start, position + 12):
        if cue.end() > position:
            break
        between, after = text[cue.end() : position], text[position : position + 120]
        if cue[0].split()[0].lower() in _SHORT_REACH:
            if ", " not in between or _in_list(between, after[:60]):
                return True
        elif _crosses_commas(text[start : cue.start()], between, after):
            return True
    return False


def _crosses_commas(before: str, between: str, after: str) -> bool:
    """A "not" carries over the commas of a list or an aside, and stops at one between clauses."""
    pieces = _COMMA.split(between)
    if len(pieces) == 1:
        return True
    if _CONDITION.match(before):
        return False  # "If it does not match, refund it."
    return len(pieces) > 2 or _in_list(pieces[-1], after)


def _in_list(between: str, after: str) -> bool:
    """Whether the commas only part the items of "no refund, credit or waiver"."""
    return bool(re.search(r"\bn?or\b", between) or re.match(r"[\w ,-]*?\bn?or\b", after))


def affirms(pattern: re.Pattern[str], text: str) -> bool:
    """Whether the pattern matches anywhere that is not negated."""
    return any(not negated(text, match.start()) for match in pattern.finditer(text))
