"""A corpus on disk: packs, their key, and the manifest of a generated one."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from pathlib import Path
from typing import Any

from harness.core.errors import InputError
from harness.core.files import digest, write_atomic
from harness.core.kit import Kit
from harness.core.notices import Notice
from harness.core.pack import KeyedPack
from harness.data.dataset import Dataset, as_dataset
from harness.data.duplicates import duplicate_notices, without_overlap
from harness.data.listing import Listing, list_packs
from harness.data.sources import Source, read_source
from harness.data.table import Table
from harness.data.table_files import find_column, no_such_column

KEY = "gold.jsonl"
MANIFEST = "manifest.json"
VERSION = 1


@dataclass(frozen=True)
class Corpus:
    """The packs that could be read, and what is wrong with the rest."""

    # In order of id, or in the table's order if it has no ids.
    packs: tuple[KeyedPack, ...]
    errors: tuple[InputError, ...] = ()
    # Keyed training packs, which are never scored.
    examples: tuple[KeyedPack, ...] = ()
    notices: tuple[Notice, ...] = ()
    # The columns that arms see, if the packs are a table's rows.
    inputs: tuple[str, ...] = ()
    # Where packs were labelled for a disagreement or as a sample: those of the sample.
    sampled: tuple[str, ...] | None = None

    def without(self, ids: Collection[str]) -> "Corpus":
        gone = set(ids)
        if not gone:
            return self
        return replace(self, packs=tuple(pack for pack in self.packs if pack.id not in gone))


def load_corpus(
    kit: Kit,
    dataset: Any,
    *,
    key: Path | Table | None = None,
    train: Any = None,
    hidden: Collection[str] = (),
) -> Corpus:
    """Read every pack and its key. `hidden` columns reach no arm.

    `dataset` and `train` are each a Dataset or its source.
    """
    dataset = as_dataset(dataset)
    listing = list_packs(kit, dataset, key=key, hidden=hidden)
    packs = _read(kit, listing, listing.scored)
    examples = _read(kit, listing, listing.training)
    errors, notices = listing.errors, listing.notices
    if train is not None and packs:
        more = _list_training(kit, as_dataset(train), dataset, listing)
        examples += _read(kit, more, more.scored)
        errors, notices = errors + more.errors, notices + more.notices
    examples, overlap = without_overlap([pack for pack in examples if pack.key], packs)
    notices += [*overlap, *duplicate_notices([pack for pack in packs if pack.key])]
    distinct = tuple({error.identity: error for error in errors}.values())
    return Corpus(
        tuple(packs), distinct, tuple(examples), tuple(dict.fromkeys(notices)), listing.inputs
    )


def _read(kit: Kit, listing: Listing, sources: list[Source]) -> list[KeyedPack]:
    """Parse the sources, emptying the list so that a large table is not held twice."""
    packs = []
    sources.reverse()
    while sources:
        source = sources.pop()
        try:
            packs.append(read_source(kit, source, listing.notices).parse(kit, source.key))
        except InputError as error:
            listing.errors.append(error)
    return packs


def _list_training(kit: Kit, train: Dataset, dataset: Dataset, scored: Listing) -> Listing:
    """List training data as the dataset was listed, and give its packs the same columns."""
    if train.split is not None:
        raise InputError("training data has no `split`: all of it is for training")
    options = ("labels", "inputs", "id", "cluster", "encoding", "file")
    taken = {name: getattr(dataset, name) for name in options if getattr(train, name) is None}
    train = replace(train, **taken)
    listing = list_packs(kit, train, for_training=True)
    if scored.inputs and listing.inputs:
        own = {"id": "id", **_matching_columns(scored.inputs, listing.inputs, train)}
        for source in listing.scored:
            cells, source.inputs_named = source.cells or {}, dataset.inputs is not None
            source.cells = {name: cells[column] for name, column in own.items() if column in cells}
            source.column = next((n for n, column in own.items() if column == source.column), None)
    if listing.scored and not any(source.key for source in listing.scored):
        cause = "the training data has no labels, so nothing can be learned from it"
        listing.errors.append(InputError(cause, file=train.path))
    return listing


def _matching_columns(inputs: Sequence[str], own: Sequence[str], train: Dataset) -> dict[str, str]:
    """The training column for each input: by name, or else in order if as many were named."""
    found = {name: column for name in inputs if (column := find_column(name, own))}
    if len(found) == len(inputs):
        return found
    if train.inputs is not None and len(own) == len(inputs):
        return dict(zip(inputs, own, strict=True))
    lacking = next(name for name in inputs if name not in found)
    raise InputError(no_such_column(lacking, own), file=train.path)


def sample(packs: Sequence[KeyedPack], n: int, seed: int = 0) -> tuple[KeyedPack, ...]:
    """`n` packs at random, in their order. A larger sample with the same seed holds a smaller."""
    drawn = set(nsmallest(n, {pack.id for pack in packs}, key=lambda id: digest([seed, id])))
    return tuple(pack for pack in packs if pack.id in drawn)


def build_corpus(kit: Kit, seed: int | None = None, count: int | None = None) -> dict[str, str]:
    """Every file of a generated corpus, by name."""
    if kit.generator is None:
        raise InputError(f"the kit {kit.name} has no generator")
    seed = kit.generator.seed if seed is None else seed
    count = kit.generator.count if count is None else count
    files, rows = {}, []
    for text, row in kit.generator.build(seed, count):
        files[f"{row['id']}.txt"] = text
        rows.append(json.dumps(row) + "\n")
    files[KEY] = "".join(rows)
    manifest = {"format": "corpus", "version": VERSION, "kit": kit.name, "seed": seed}
    manifest |= {"count": count, "digest": digest(files, 32)}
    return {**files, MANIFEST: json.dumps(manifest, indent=1) + "\n"}


@dataclass(frozen=True)
class Manifest:
    seed: int
    count: int
    digest: str


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    if not path.is_file():
        return None
    try:
        data = json.loads(path.read_bytes())
        if data["version"] != VERSION:
            raise InputError("this corpus needs a newer pytest-floors", file=path)
        return Manifest(data["seed"], data["count"], data["digest"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"damaged manifest: {error}", file=path) from None


def _on_disk(folder: Path) -> dict[str, str]:
    paths = (*folder.glob("*.txt"), *folder.glob(KEY))
    return {p.name: p.read_bytes().decode(errors="replace").replace("\r\n", "\n") for p in paths}


def differences(folder: Path, files: Mapping[str, str]) -> Iterator[str]:
    """The names of the packs or key that are not as in `files`."""
    found = _on_disk(folder)
    for name in sorted({*found, *files} - {MANIFEST}):
        if found.get(name) != files.get(name):
            yield name


def write_corpus(folder: Path, files: Mapping[str, str]) -> None:
    """Replace a generated corpus. Packs or a key that a person wrote or edited are never lost."""
    found, manifest = _on_disk(folder), read_manifest(folder)
    untouched = manifest is not None and manifest.digest == digest(found, 32)
    at_risk = sorted(name for name, text in found.items() if files.get(name) != text)
    if at_risk and not untouched:
        cause = f"{at_risk[0]} may have been written or edited by hand, so nothing was replaced"
        raise InputError(f"{cause}; remove the folder, or give another with --out", file=folder)
    for name, text in files.items():
        if found.get(name) != text:
            write_atomic(folder / name, text)
    for name in found.keys() - files.keys():
        (folder / name).unlink()
