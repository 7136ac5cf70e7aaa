"""network-fee: check a card network's monthly fee invoice."""

from collections.abc import Iterable

from harness import Generator, Kit

from . import floors, grading
from .answer import Graded, Reconciliation
from .audit import audit
from .claims import notes_with_ids
from .guardrails import GUARDRAILS
from .parse import parse
from .probes import probes
from .prompts import whole
from .readings import reader
from .rules import RULEBOOK
from .station import evidence, station


def _build(seed: int, count: int) -> Iterable[tuple[str, dict[str, object]]]:
    from .generate import build

    return build(seed, count)


kit = Kit(
    name="network-fee",
    about="Check a card network's fee invoice against the schedule in force and billable activity.",
    rulebook=RULEBOOK,
    answer=Reconciliation,
    key=Graded,
    parse=parse,
    station=station,
    reader=reader,
    evidence=evidence,
    arms=(
        floors.desk,
        floors.modal,
        floors.vocab,
        floors.vocab_dated,
        whole,
        *reader.arms(
            bar=floors.vocab_dated,
            fallback=floors.by_words_with_negation,
            when=lambda pack: bool(notes_with_ids(pack.doc)),
        ),
    ),
    bar=floors.vocab_dated.name,
    fields=grading.FIELDS,
    measures=grading.MEASURES,
    slices=("sentence",),
    tally=grading.tally,
    guardrails=GUARDRAILS,
    free_text=("why",),
    notes=lambda pack: pack.doc.notes,
    probes=probes,
    generator=Generator(build=_build, seed=2026, count=64),
    audit=audit,
)
