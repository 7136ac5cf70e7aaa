"""Keep the columns that give a label away out of the default inputs."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from harness.core.kit import Kit
from harness.core.notices import Notice, warning
from harness.core.progress import step
from harness.data.corpus import Corpus, read_corpus
from harness.data.dataset import Dataset
from harness.data.dataset_reader import files_of
from harness.data.giveaways import LABEL_NAMES, Giveaway, giveaways
from harness.data.listing import Listing, list_packs
from harness.data.table import Table
from harness.errors import InputError
from harness.values.names import bare_name

_WHY = {
    "copies": "copies the {}",
    "answers": "looks like another system's answers",
    "numbers": "numbers the rows",
    "decides": "alone gives the {} away",
    "explains": "alone gives the {} away",
}
_INPUTS = "--input or `inputs`"


def load_screened(
    kit: Kit, dataset: Dataset, *, chosen: bool, key: Table | None = None, train: Any = None
) -> tuple[Dataset, Corpus]:
    """The dataset as it was read, and its corpus. Inputs that the user has `chosen` all stay."""
    listing = list_packs(kit, dataset, key=key, hidden=kit.hidden_columns)
    found = [] if listing.errors else _screen(kit, dataset, listing, chosen)
    leaks = [] if chosen else [one for one in found if one.reason != "explains"]
    gone = {leak.column for leak in leaks}
    if leaks:
        kept = [name for name in listing.inputs if name not in gone]
        _refuse_doubt(dataset, leaks, kept)
        dataset = _with_inputs(kit, dataset, listing, kept)
        listing = list_packs(kit, dataset, key=key, hidden=kit.hidden_columns)
    corpus = read_corpus(kit, dataset, listing, train)
    notices = [_left_out(leak) for leak in leaks]
    notices += _warnings([one for one in found if one.column not in gone])
    return dataset, replace(corpus, notices=(*notices, *corpus.notices))


def leak_warnings(kit: Kit, corpus: Corpus) -> Iterator[Notice]:
    """Warnings for a project's own packs. Their inputs stay, so that their replies still serve."""
    if len(corpus.inputs) > 1:
        rows = [(p.doc, p.key) for p in corpus.packs if p.key and isinstance(p.doc, Mapping)]
        yield from _warnings(list(giveaways(kit, rows, corpus.inputs)))


@step("Checking for columns that give a label away")
def _screen(kit: Kit, dataset: Dataset, listing: Listing, chosen: bool) -> list[Giveaway]:
    if len(listing.inputs) < 2:
        return []
    sources = sorted([*listing.scored, *listing.training], key=lambda source: source.line or 0)
    rows = [(source.cells, source.key) for source in sources if source.cells and source.key]
    if not rows and not chosen:
        for column in listing.inputs:
            if bare_name(column) in LABEL_NAMES:
                cause = f"the column {column} looks like the key, and an arm would see it; name "
                mend = "the labels' columns in `labels`, and what arms read in `inputs`"
                raise InputError(cause + mend, file=dataset.path)
    # An arm gets a file's contents and never its name, and a parser decides what else it gets.
    files = {source.column for source in sources}
    columns = [] if kit.parse else [name for name in listing.inputs if name not in files]
    return list(giveaways(kit, rows, columns, dataset.label_columns))


def _refuse_doubt(dataset: Dataset, leaks: list[Giveaway], kept: list[str]) -> None:
    """Only the user knows whether a column is filled in before the answer or after it."""
    doubtful = [leak for leak in leaks if leak.reason == "decides" or not kept]
    if doubtful:
        others = f" (the others are {', '.join(kept)})" if kept else ""
        raise InputError(
            f"{_about(doubtful[0])}. Name the inputs with {_INPUTS}{others}, and include "
            f"{doubtful[0].column} only if a new row has it before its answer is known",
            file=dataset.path,
        )


def _with_inputs(kit: Kit, dataset: Dataset, listing: Listing, inputs: list[str]) -> Dataset:
    sources = (*listing.scored, *listing.training)
    if not (file_input := next((source.column for source in sources if source.column), None)):
        return replace(dataset, inputs=inputs)
    # A column of files that is also the id has another name as an input.
    column = files_of(kit, dataset)[1] or file_input
    return replace(dataset, inputs=[column if n == file_input else n for n in inputs], file=column)


def _about(found: Giveaway) -> str:
    return f"The column {found.column} {_WHY[found.reason].format(found.field)}"


def _left_out(leak: Giveaway) -> Notice:
    text = f"{_about(leak)}, so no arm reads it. To bring it back, use {_INPUTS}."
    if leak.reason == "answers":
        text += " To score it, use --predicted or a `Recorded` arm."
    return warning("column-left-out", text, **leak._asdict())


def _warnings(found: list[Giveaway]) -> Iterator[Notice]:
    for one in found:
        if one.reason != "numbers":
            text = (
                f"{_about(one)}. If it is filled in only once the answer is known, "
                f"leave it out with {_INPUTS}."
            )
            holds = one.reason in ("copies", "answers")
            code = "column-holds-label" if holds else "column-gives-label-away"
            yield warning(code, text, column=one.column, field=one.field)
