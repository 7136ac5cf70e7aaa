"""asof-record: the caveats that go with what a log said on a past date."""

from harness import Generator, Kit

from .answer import Caveats, KeyRow
from .audit import audit
from .ceiling import TUNED
from .floors import CONTROLS, RIVALS, WORD_LIST
from .generate import build
from .grading import FIELDS, MEASURES, tally
from .guardrails import GUARDRAILS
from .handover import given, is_crowded
from .parse import parse
from .probes import probes
from .prompts import WHOLE
from .questions import by_word_list, reader
from .rules import RULEBOOK
from .station import evidence, notes, refuse, station

kit = Kit(
    name="asof-record",
    about="Say, in a few lines, which caveats matter to what a log showed on a past date.",
    rulebook=RULEBOOK,
    answer=Caveats,
    key=KeyRow,
    parse=parse,
    given=given,
    refuse=refuse,
    station=station,
    reader=reader,
    evidence=evidence,
    arms=(
        *CONTROLS,
        *RIVALS,
        TUNED,
        WHOLE,
        *reader.arms(bar=WORD_LIST, fallback=by_word_list, when=lambda pack: is_crowded(pack.doc)),
    ),
    bar=WORD_LIST.name,
    fields=FIELDS,
    measures=MEASURES,
    slices=("sentence",),
    tally=tally,
    guardrails=GUARDRAILS,
    free_text=("answer",),
    notes=notes,
    probes=probes,
    generator=Generator(build=build, seed=2026, count=64),
    audit=audit,
)
