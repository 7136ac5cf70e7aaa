"""Reconcile a casino cage's journal with the accounting ledger, for one patron's account."""

from collections.abc import Iterator
from typing import Any

from harness import Generator, Kit

from .answer import KeyRow, Reconciliation
from .audit import audit
from .floors import ARITH, PANEL, RULES
from .grading import FIELDS, MEASURES, tally
from .guardrails import GUARDRAILS
from .parse import parse
from .probes import trials
from .prompts import WHOLE
from .reading import READER, needs_reading
from .rules import RULEBOOK
from .station import all_notes, evidence, station
from .word_lists import word_list


def _build(seed: int, count: int) -> Iterator[tuple[str, dict[str, Any]]]:
    # Loaded on demand: answering a pack needs none of the generator.
    from .generate import build

    return build(seed, count)


kit = Kit(
    name="front-money",
    about="Reconcile a casino cage's journal with the ledger, where only notes say what happened.",
    rulebook=RULEBOOK,
    answer=Reconciliation,
    key=KeyRow,
    parse=parse,
    station=station,
    evidence=evidence,
    reader=READER,
    arms=(
        PANEL,
        ARITH,
        RULES,
        WHOLE,
        *READER.arms(bar=RULES, fallback=word_list, when=needs_reading),
    ),
    bar=RULES.name,
    fields=FIELDS,
    measures=MEASURES,
    slices=("sentence",),
    tally=tally,
    guardrails=GUARDRAILS,
    free_text=("why",),
    notes=all_notes,
    probes=trials,
    generator=Generator(build=_build, seed=2026, count=56),
    audit=audit,
)
