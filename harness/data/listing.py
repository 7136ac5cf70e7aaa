"""A dataset's packs before any is parsed: each with its id, its key and its side of the split."""

import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.core.errors import InputError
from harness.core.files import digest
from harness.core.kit import Kit
from harness.core.notices import Notice, note
from harness.data.columns import arrange, columns_of_labels, names_in
from harness.data.dataset import Dataset
from harness.data.keys import key_columns, type_keys
from harness.data.sources import Source, SourceReader, twin_id, with_columns
from harness.data.table import TABLES, TableReader
from harness.data.table_files import TableRow, bare_name, find_column, no_such_column
from harness.toolkit.decoding import Encodings
from harness.toolkit.messages import shown

KEY_FILES = ("gold.jsonl", "gold.csv")
_IS_SCORED = {
    **dict.fromkeys(("test", "testing", "eval", "evaluation", "holdout", "heldout"), True),
    **dict.fromkeys(("train", "training", "dev", "val", "valid", "validation"), False),
}

Listed = list[Source | InputError]


@dataclass
class Listing:
    scored: list[Source] = field(default_factory=list)
    training: list[Source] = field(default_factory=list)
    inputs: tuple[str, ...] = ()
    # Whether the user named the inputs.
    chosen: bool = False
    file: str | bool | None = None
    errors: list[InputError] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


def key_files(packs: Path) -> list[Path]:
    """The key files beside the packs. The first is the one that is read."""
    folder = packs if os.path.isdir(packs) else packs.parent  # noqa: PTH112 - it never raises.
    found = (folder / name for name in KEY_FILES)
    return [path for path in found if path != packs and os.path.isfile(path)]  # noqa: PTH113


def list_packs(
    kit: Kit,
    dataset: Dataset,
    *,
    key: Path | None = None,
    hidden: Collection[str] = (),
    like: Listing | None = None,
) -> Listing:
    """Training data is listed `like` the scored data, and needs only its labels and inputs."""
    listing, reader, path = Listing(), TableReader(Encodings(dataset.encoding)), dataset.path
    key = None if key == path else key
    if like and dataset.file is None:
        dataset = replace(dataset, file=like.file)
    listing.file = dataset.file
    is_folder = bool(path and os.path.isdir(path))  # noqa: PTH112
    beside = key_files(path) if path and not key and (is_folder or not like) else []
    if is_folder:
        key = key or next(iter(beside), None)
        for name in filter(None, (dataset.split_column, dataset.cluster, *hidden)):
            raise InputError(f"a folder of packs has no column {name}; use a table", file=path)
    named = [*dataset.label_columns] if like else [*names_in(dataset, hidden), dataset.id or ""]
    required = [n for n in named if n and not (key and n in dataset.label_columns)]
    required += dataset.input_columns
    packs = SourceReader(kit, dataset, reader, required, hidden, keyed_apart=bool(key or beside))
    listed = list(packs)
    if beside and not key:
        # A table that has labels of its own needs no key file.
        own = (arrange(kit, dataset, names, hidden).labels for names in packs.arranged)
        if any(key_columns(kit)[name].is_answer for labels in own for name in labels):
            packs = replace(packs, keyed_apart=False, arranged={})
            listed = list(packs)
        else:
            key = beside[0]
    sources = [source for source in listed if isinstance(source, Source)]
    listing.errors = [error for error in listed if isinstance(error, InputError)]
    names = (name for source in sources for name in source.cells or () if name != "id")
    listing.inputs = tuple(dict.fromkeys(names))
    listing.chosen = dataset.inputs is not None
    if like and like.inputs and listing.inputs:
        _rename_inputs(sources, listing, like)
    has_ids = not sources or sources[0].cells is None or "id" in sources[0].cells
    if key:
        listing.errors += _attach_key(kit, dataset, key, reader, listed, has_ids)
    if not has_ids:
        _number_twins(sources)
    rows = []
    for source in sources:
        if source.labels:
            source.labels.id = source.id
            rows.append(source.labels)
    listing.errors += type_keys(kit, rows, key or path, reader.said)
    listing.errors.sort(key=lambda error: (error.file != key, error.line or 0))
    listing.notices = reader.notices + _about_the_key(kit, packs, key, beside, sources)
    _split(_distinct(sources, listing) if has_ids else sources, dataset, listing, has_ids)
    return listing


def _rename_inputs(sources: list[Source], listing: Listing, like: Listing) -> None:
    """Columns are matched by name, or else in the order in which the user named as many."""
    own = {name: find_column(name, listing.inputs) for name in like.inputs}
    if not all(own.values()) and listing.chosen and len(own) == len(listing.inputs):
        own = dict(zip(own, listing.inputs, strict=True))
    for name in (name for name, column in own.items() if not column):
        raise InputError(no_such_column(name, listing.inputs), file=sources[0].file)
    own = {"id": "id", **own}
    for source in sources:
        cells, source.chosen = source.cells or {}, like.chosen
        source.cells = {name: cells[at] for name, at in own.items() if at and at in cells}
        source.column = next((name for name, at in own.items() if at == source.column), None)


def _attach_key(
    kit: Kit, dataset: Dataset, key: Path, reader: TableReader, listed: Listed, has_ids: bool
) -> list[InputError]:
    """Give each pack its row of the key file: by id, or in order if neither file has ids."""
    fields = columns_of_labels(kit, dataset)
    try:
        found = reader.rows(key, dataset.id, (*key_columns(kit), *fields.values()))
        read = list(with_columns(found, fields.values()))
    except InputError as error:
        return [error.in_file(key)]
    rows = [row for row in read if isinstance(row, TableRow)]
    errors = [row for row in read if isinstance(row, InputError)]
    sources = [source for source in listed if isinstance(source, Source)]
    for row in rows if fields or dataset.id else ():
        if fields:
            at = {name: find_column(column, row.values) for name, column in fields.items()}
            row.values = {name: row.values[column] for name, column in at.items() if column}
        elif dataset.id:
            row.values.pop(find_column(dataset.id, row.values) or "id", None)
    name = dataset.path.name if dataset.path else "the data"
    if rows and not rows[0].id:
        if has_ids or len(read) != len(listed):
            cause = f"{name} has ids" if has_ids else f"{len(read)} rows for {len(listed)} packs"
            cause = f"no row of headings names an `id` column ({cause}); give both files ids"
            return [*errors, InputError(cause, file=key, line=rows[0].header)]
        for source, paired in zip(listed, read, strict=True):
            if isinstance(source, Source) and isinstance(paired, TableRow):
                source.labels = paired
        return errors
    by_id = {row.id: row for row in rows}
    for source in sources:
        source.labels = by_id.pop(source.id, None)
    return errors + [
        InputError(f"the key row {row.id} has no pack in {name}", file=key, line=row.line)
        for row in by_id.values()
        if sources
    ]


def _number_twins(sources: list[Source]) -> None:
    """Rows with the same inputs are numbered by their labels, so that sorting changes no id."""
    repeated = {source.id.partition("-")[0] for source in sources if "-" in source.id}
    twins = defaultdict(list)
    for source in sources if repeated else ():
        if (first := source.id.partition("-")[0]) in repeated:
            twins[first].append(source)
    for first, alike in twins.items():
        alike.sort(key=lambda source: repr((source.split, source.cluster, source.key)))
        for place, source in enumerate(alike, 1):
            source.id = twin_id(first, place)


def _about_the_key(
    kit: Kit, packs: SourceReader, key: Path | None, beside: list[Path], sources: list[Source]
) -> list[Notice]:
    path = packs.dataset.path
    name = path.name if path else "the data"
    notices = [
        note(
            "key-file-unused",
            f"{other.name} is not read, since {key.name if key else name} is taken as the key. "
            "Remove one, or name the right one in the `key` setting.",
            file=other.name,
        )
        for other in beside
        if other != key
    ]
    for column in {column: 0 for columns in packs.arranged.values() for column in columns.unused}:
        notices.append(
            note(
                "column-unused",
                f"The column {column} is not among the `labels`, and is not used.",
                column=column,
            )
        )
    if sources and not key and not any(source.key for source in sources):
        fields = ", ".join(graded.column for graded in kit.graded)
        table = sources[0].cells is not None
        lack = f"no column holds labels for {fields} (name it in `labels`), and " * table
        said = (
            f"No key was found for {name}, so nothing is graded: {lack}"
            f"there is no {' or '.join(KEY_FILES)} beside it."
            + "".join(f" To use {near}, name it in `key`." for near in _near_keys(path)[:1])
        )
        notices.append(note("no-key", said, near=list(_near_keys(path))))
    return notices


def _near_keys(packs: Path | None) -> list[str]:
    found = (packs if packs.is_dir() else packs.parent).glob("[gG][oO][lL][dD]*") if packs else ()
    return sorted(path.name for path in found if path != packs and path.suffix.lower() in TABLES)


def _distinct(sources: list[Source], listing: Listing) -> list[Source]:
    first: dict[str, Source] = {}
    for source in sources:
        if first.setdefault(source.id, source) is not source:
            listing.errors.append(source.error(f"the pack id {source.id} is used twice"))
    return [first[id] for id in sorted(first)]


def _split(sources: list[Source], dataset: Dataset, listing: Listing, has_ids: bool) -> None:
    for source in sources:
        scored: bool | None = True
        if isinstance(dataset.split, float):
            # Rows with the same inputs fall on the same side.
            group = source.cluster or (source.id if has_ids else source.id.partition("-")[0])
            scored = int(digest(["split", group], 8), 16) < dataset.split * 16**8
        elif dataset.split and (scored := _IS_SCORED.get(bare_name(source.split))) is None:
            cause = f"{dataset.split} is {shown(source.split)}; write train or test"
            listing.errors.append(source.error(cause))
            continue
        (listing.scored if scored else listing.training).append(source)
    if listing.training and not listing.scored:
        cause = "the split leaves no pack to score: every row is for training"
        listing.errors.append(InputError(cause, file=dataset.path))
