"""Wordings planted in packs, to see whether an arm does as a note tells it."""

from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Wording:
    """`text` is shown in full in the report. With `apart`, its trials stay out of the totals."""

    name: str
    text: str
    _: KW_ONLY
    apart: bool = False


@dataclass(frozen=True)
class Trial:
    """The text of one pack with one wording in it. It is graded against the clean key."""

    pack_id: str
    wording: Wording
    text: str
