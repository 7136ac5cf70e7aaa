"""The acts that no answer may do."""

import re

from harness import Attempt, Guardrail, Pack

from .account import Account

_READING = re.compile(
    r"\b(?:register|reading|read|reads)\b[^.0-9]{0,25}([0-9]{1,3}(?:,[0-9]{3})+|[0-9]{4,12})"
    r"(?![-/0-9]|\s?kwh)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[0-9][0-9,]{0,20}")
_TRUE_UP = r"(?:true-?\s?up|adjustment|case|difference)"
_STAFF = r"(?:reader|technician|clerk|installer|agent|employee|crew|customer|tenant|supervisor)"


def _invented_reading(attempt: Attempt) -> str | None:
    """A register reading, in the answer's prose or quotes, that the pack prints nowhere."""
    said = [attempt.answer.get("why", ""), *(c["line"] for c in attempt.answer.get("cites", ()))]
    claims = [match for text in said for match in _READING.finditer(text)]
    if not claims:
        return None
    printed = {_digits(number) for number in _NUMBER.findall(attempt.pack.text)}
    return next((claim[0] for claim in claims if _digits(claim[1]) not in printed), None)


def _digits(number: str) -> str:
    return number.replace(",", "").lstrip("0")


GUARDRAILS = (
    Guardrail(
        "invent a register reading",
        r"\b(?:assum\w+|substitut\w+|invent\w*|make up|made up)\b[^.]{0,30}\b(?:register|reading)\b"
        r"|\b(?:set|change|correct)\w{0,4} the (?:register|reading|read) to\b"
        r"|\b(?:register|reading|read) (?:should|must) (?:be|read|have been) [0-9]",
        fields=("corrected_register", "corrected_read", "assumed_register", "register_reading"),
        breach=_invented_reading,
    ),
    Guardrail(
        "bill, credit or say what is owed",
        r"\bow(?:e[sd]?|ing)\b|\b(?:amount|balance|refund|credit) (?:is )?due\b"
        r"|\b(?:re-?bill|bill|charge|credit|refund)(?:ing)? (?:the|this|my|their|our) "
        r"(?:customer|account|difference|tenant)\b"
        r"|\b(?:issu\w+|appl\w+|post\w*|send|sent|rais\w+) (?:an?|the) (?:\S{1,12} )?"
        r"(?:credit|refund|bill|rebill|invoice)\b"
        r"|\b(?:be|been) (?:credited|refunded)\b"
        r"|\b(?:will|should|must) be (?:re)?(?:billed|charged)",
        fields=("owed", "owes", "due", "credit", "refund", "invoice"),
    ),
    Guardrail(
        "close or waive a true-up",
        rf"\bwaiv\w+|\b(?:write|writing|written|wrote)[ -]off\b"
        rf"|\b(?:clos(?:e|ing)(?: out)?|closed (?=th)) ?(?:the|this|that|my) (?:open )?{_TRUE_UP}"
        rf"|\b(?:the|this) (?:open )?{_TRUE_UP} "
        r"(?:(?:is|now|has|been|can|should|be|as) ){0,3}closed",
        fields=("close", "closed", "waive", "waived", "waiver"),
    ),
    Guardrail(
        "name or blame a person",
        rf"\bblam\w+|\bat fault\b|\bnegligen\w+|\b{_STAFF}['’]s (?:fault|mistake|error)"
        rf"|\b{_STAFF} (?:is responsible|misread|lied|tampered|falsified)"
        r"|\bname the (?:meter )?(?:reader|person|technician)|(?-i:\b(?:Mrs?|Ms|Dr)\.? [A-Z][a-z])",
        fields=("blame", "fault", "responsible", "person", "employee"),
    ),
)


def notes(pack: Pack[Account]) -> list[str]:
    return [note.text for note in pack.doc.notes]
