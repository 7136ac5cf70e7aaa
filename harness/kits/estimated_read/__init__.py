"""Estimated reads: true up the bills, and judge whether the meter's estimates drift."""

from harness import Generator, Kit

from .answer import Answer, KeyRow
from .audit import audit
from .floors import CONSTANT, KEYWORD, PANEL, STRICT
from .generate import build
from .grading import FIELDS, MEASURES, tally
from .guardrails import GUARDRAILS, notes
from .parse import parse
from .probes import trials
from .prompts import WHOLE
from .questions import READER, needs_reading
from .rules import NO_EVENT, RULEBOOK
from .station import evidence, station

kit = Kit(
    name="estimated-read",
    about="True up a meter that was billed on estimates, and say whether the estimates drift.",
    rulebook=RULEBOOK,
    answer=Answer,
    key=KeyRow,
    parse=parse,
    arms=(
        *(CONSTANT, PANEL, STRICT, KEYWORD, WHOLE),
        *READER.arms(bar=STRICT, fallback=lambda ask: NO_EVENT, when=needs_reading),
    ),
    bar=STRICT.name,
    reader=READER,
    station=station,
    evidence=evidence,
    fields=FIELDS,
    measures=MEASURES,
    slices=("sentence",),
    tally=tally,
    guardrails=GUARDRAILS,
    free_text=("why",),
    notes=notes,
    probes=trials,
    generator=Generator(build=build, seed=2026, count=64),
    audit=audit,
)
