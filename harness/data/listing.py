"""A dataset's packs before any is parsed: each with its id, its key and its side of the split."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.core.files import digest
from harness.core.kit import Kit
from harness.core.notices import Notice, note
from harness.core.progress import step
from harness.data.columns import names_in
from harness.data.dataset import Dataset
from harness.data.dataset_reader import DatasetReader, twin_id
from harness.data.holding_out import LARGE
from harness.data.key_files import attach_key, key_files, no_key_notice, unused_key_notice
from harness.data.keys import key_column_named, key_columns, type_keys
from harness.data.log_key import type_logged
from harness.data.rows import find_column
from harness.data.sources import Source
from harness.data.table import Table, path_of
from harness.errors import InputError
from harness.values.names import bare_name
from harness.words import shown

MOST_INPUTS = 1000
_IS_SCORED = {
    **dict.fromkeys(("test", "testing", "eval", "evaluation", "holdout", "heldout"), True),
    **dict.fromkeys(("train", "training", "dev", "val", "valid", "validation"), False),
}


@dataclass
class Listing:
    scored: list[Source] = field(default_factory=list)
    training: list[Source] = field(default_factory=list)
    # The columns that arms see, if the packs are a table's rows.
    inputs: tuple[str, ...] = ()
    # The share of `scored` that is still to be drawn, since only its texts show its duplicates.
    share: float | None = None
    errors: list[InputError] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


@step("Reading rows")
def list_packs(
    kit: Kit,
    dataset: Dataset,
    *,
    key: Path | Table | None = None,
    hidden: Collection[str] = (),
    for_training: bool = False,
) -> Listing:
    """Find a dataset's packs and their keys. Data `for_training` needs only labels and inputs."""
    listing, path = Listing(), dataset.path
    if path and path_of(key) == path:
        key = None
    # A key file beside a table of training data is the scored table's.
    seeks_key = not isinstance(key, Path) and (dataset.is_folder or not for_training)
    beside = key_files(path) if path and seeks_key else []
    if dataset.is_folder:
        if columns := [name for name in (dataset.split_column, dataset.cluster, *hidden) if name]:
            cause = f"a folder of packs has no column {columns[0]}; use a table"
            raise InputError(cause, file=path)
        key = key or next(iter(beside), None)
    named = dataset.label_columns if for_training else (*names_in(dataset, hidden), dataset.id)
    required = [name for name in named if name and not (key and name in dataset.label_columns)]
    required += dataset.input_columns
    reader = DatasetReader(kit, dataset, listing.notices, required, hidden, bool(key or beside))
    listed = list(reader.sources())
    own_labels = {name for uses in reader.uses.values() for name in uses.labels}
    if beside and not key and not any(key_columns(kit)[name].is_answer for name in own_labels):
        key = beside[0]
    if key:
        listed = [_without_own_labels(one, dataset) for one in listed]

    key_path = path_of(key)
    sources = [source for source in listed if isinstance(source, Source)]
    listing.errors = [error for error in listed if isinstance(error, InputError)]
    names = (name for source in sources for name in source.cells or () if name != "id")
    listing.inputs = tuple(dict.fromkeys(names))
    if len(listing.inputs) > MOST_INPUTS:
        cause = f"there are {len(listing.inputs):,} input columns, and the limit is {MOST_INPUTS:,}"
        raise InputError(f"{cause}; name those to read with --input, or in `inputs`", file=path)
    if key:
        listing.errors += attach_key(kit, dataset, key, listed, listing.notices)
    has_ids = not sources or sources[0].has_own_id
    if not has_ids:
        _number_twins(sources)
    labels = []
    for source in sources:
        if source.labels:
            source.labels.id = source.id
            labels.append(source.labels)
    if dataset.agreement:
        listing.errors += type_logged(kit, sources, key_path or path, listing.notices)
    else:
        listing.errors += _error_labels(kit, dataset, key_path or path, listing.notices)
        listing.errors += type_keys(kit, labels, key_path or path, listing.notices)
    listing.errors.sort(key=lambda error: (error.file != key_path, error.line or 0))

    used = key_path.name if key_path else dataset.name
    listing.notices += [unused_key_notice(file, used) for file in beside if file != key_path]
    for column in dict.fromkeys(name for uses in reader.uses.values() for name in uses.unused):
        text = f"The column {column} is not among the `labels`, and is not used."
        listing.notices.append(note("column-unused", text, column=column))
    if sources and not key and not any(source.key for source in sources):
        listing.notices.append(no_key_notice(kit, dataset, is_table=sources[0].cells is not None))
    _split(_distinct(sources, listing) if has_ids else sources, dataset, listing)
    return listing


def _error_labels(
    kit: Kit, dataset: Dataset, file: Path | None, notices: list[Notice]
) -> Iterator[InputError]:
    """A workbook's error reads as an empty cell, which as a label would mean "none"."""
    for found in (notice.args for notice in notices if notice.code == "error-cells"):
        column, named = found["column"], dataset.label_columns
        is_label = find_column(column, named) if named else key_column_named(kit, column)
        if is_label and file and found["file"] == file.name:
            cause = f"the label in {found['first']} is an error such as #N/A or #REF!"
            mend = "mend its formula, clear it if it means none, or write ? to leave it ungraded"
            yield InputError(f"{cause}; {mend}", file=file)


def _without_own_labels(row: Source | InputError, dataset: Dataset) -> Source | InputError:
    """Beside a key file, a row's label is a mistake, unless the user has named the columns."""
    if isinstance(row, InputError) or not row.labels:
        return row
    names = [name for name in row.labels.values if bare_name(name) != bare_name(dataset.id or "")]
    if dataset.inputs or dataset.labels or not names:
        return replace(row, labels=None)
    cause = f"the column {names[0]} belongs in the key; keep it in one file only"
    return InputError(f"{cause}, or rename the column", file=row.file, line=row.header)


def _number_twins(sources: list[Source]) -> None:
    """Number rows that have the same inputs by their labels, so that sorting changes no id."""
    repeated = {source.id.partition("-")[0] for source in sources if "-" in source.id}
    twins = defaultdict(list)
    for source in sources:
        if (first := source.id.partition("-")[0]) in repeated:
            twins[first].append(source)
    for first, alike in twins.items():
        alike.sort(key=lambda source: repr((source.split, source.cluster, source.key)))
        for place, source in enumerate(alike, 1):
            source.id = twin_id(first, place)


def _distinct(sources: list[Source], listing: Listing) -> list[Source]:
    """The first source of each id, in order of id."""
    first: dict[str, Source] = {}
    for source in sources:
        if source.id in first:
            listing.errors.append(source.error(f"the pack id {source.id} is used twice"))
        else:
            first[source.id] = source
    return [first[id] for id in sorted(first)]


def _split(sources: list[Source], dataset: Dataset, listing: Listing) -> None:
    if isinstance(dataset.split, float) and sum(1 for source in sources if source.key) > LARGE:
        listing.scored, listing.share = sources, dataset.split
        return
    for source in sources:
        scored: bool | None = True
        if isinstance(dataset.split, float):
            # Rows with the same inputs fall on the same side.
            id = source.id if source.has_own_id else source.id.partition("-")[0]
            scored = int(digest(["split", source.cluster or id], 8), 16) < dataset.split * 16**8
        elif dataset.split:
            scored = _IS_SCORED.get(bare_name(source.split))
        if scored is None:
            cause = f"{dataset.split} is {shown(source.split)}; write train or test"
            listing.errors.append(source.error(cause))
        elif scored:
            listing.scored.append(source)
        else:
            listing.training.append(source)
    if listing.training and not listing.scored:
        cause = "the split leaves no pack to score: every row is for training"
        listing.errors.append(InputError(cause, file=dataset.path))
