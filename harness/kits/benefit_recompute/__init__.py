"""Recompute a household's past benefits, month by month, under the rules of each month."""

from collections.abc import Iterable
from typing import Any

from harness import Generator, Kit

from . import floors, grading, station
from .answer import KeyRow, Recomputation
from .audit import audit
from .guardrails import GUARDRAILS
from .parse import parse
from .probes import probes
from .prompts import WHOLE
from .questions import READER
from .rules import RULEBOOK


def _build(seed: int, count: int) -> Iterable[tuple[str, dict[str, Any]]]:
    from .generate import build  # Only a corpus needs the wordings.

    return build(seed, count)


kit = Kit(
    name="benefit-recompute",
    about="Work out a household's past benefit months again, and compare them with what was paid.",
    rulebook=RULEBOOK,
    answer=Recomputation,
    key=KeyRow,
    parse=parse,
    station=station.station,
    evidence=station.evidence,
    notes=station.notes,
    reader=READER,
    arms=(
        floors.MODAL,
        floors.COLUMNS,
        floors.PHRASE,
        floors.PHRASE_GENERIC,
        WHOLE,
        *READER.arms(bar=floors.PHRASE, fallback=floors.read_phrases, when=floors.floors_disagree),
    ),
    bar="phrase",
    fields=grading.FIELDS,
    measures=grading.MEASURES,
    slices=("sentence",),
    tally=grading.tally,
    guardrails=GUARDRAILS,
    free_text=("why",),
    probes=probes,
    generator=Generator(build=_build, seed=2026, count=64),
    audit=audit,
)
