"""A corpus: the parsed packs of a dataset, with their key and their training examples."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from heapq import nsmallest
from pathlib import Path
from typing import Any

from harness.core.files import digest
from harness.core.kit import Kit
from harness.core.notices import Notice
from harness.core.pack import Answer, KeyedPack
from harness.core.progress import step, with_progress
from harness.data.dataset import Dataset, as_dataset
from harness.data.duplicates import tie_duplicates, without_overlap
from harness.data.holding_out import hold_out, set_aside
from harness.data.listing import Listing, list_packs
from harness.data.rows import find_column, no_such_column
from harness.data.sources import Source, read_source
from harness.data.table import Table
from harness.errors import InputError
from harness.words import plural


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
    # The packs of that sample and those disagreements. Their labels grade, and teach no arm.
    picked: frozenset[str] = frozenset()
    # For each pack with a label from the board: the user's own key, under that label.
    own_keys: Mapping[str, Answer] = field(default_factory=dict)
    # The column that the ids came from, where one was named.
    id_column: str | None = None
    separator: str = ""
    # Set where the key is only a log: the least share of its answers that must stay the same.
    agreement: float | None = None
    # By pack, where a person finds it, such as "row 12" or a file's name.
    places: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    # False where the ids were made from the rows' inputs, and so mean nothing to a person.
    has_own_ids: bool = True

    def to_learn_from(self) -> list[KeyedPack]:
        """The packs less their picked labels, so that labelling moves no floor's answers."""
        if not self.picked or all(pack.key for pack in self.packs):
            return list(self.packs)
        return [replace(p, key=None) if p.id in self.picked else p for p in self.packs]

    def without(self, ids: Collection[str]) -> "Corpus":
        gone = set(ids)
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
    return read_corpus(kit, dataset, list_packs(kit, dataset, key=key, hidden=hidden), train)


@step("Reading rows")
def read_corpus(kit: Kit, dataset: Dataset, listing: Listing, train: Any) -> Corpus:
    """The corpus of a dataset that has been listed."""
    separator = next((one.labels.separator for one in listing.scored if one.labels), "")
    places = {source.id: source.place for source in listing.scored}
    has_own_ids = all(source.has_own_id for source in listing.scored[:1])
    packs = _read(kit, listing, listing.scored)
    examples = _read(kit, listing, listing.training)
    errors, notices = listing.errors, listing.notices
    if listing.share:
        packs, examples, held_out = hold_out(packs, listing.share)
        notices.append(held_out)
    if train is not None and packs:
        more = _list_training(kit, as_dataset(train), dataset, listing)
        examples += _read(kit, more, more.scored)
        errors, notices = errors + more.errors, notices + more.notices
    examples, overlap = without_overlap([pack for pack in examples if pack.key], packs)
    if dataset.agreement:
        packs, examples = set_aside(packs, examples)
    elif shared := {p.cluster for p in examples} & {p.cluster for p in packs} - {""}:
        cause = (
            f"the training rows share {plural(len(shared), 'cluster')} with the scored ones, such "
            f"as {min(shared)}, which inflates a trained floor's score. Score a share of one file, "
            "as in --split 0.2 or `split = 0.2`; or, if new documents will have these same "
            f"sources, clear {dataset.cluster} in the training rows"
        )
        errors = [*errors, InputError(cause, file=dataset.path)]
    packs, repeated = tie_duplicates(packs)
    notices += [*overlap, *repeated]
    return Corpus(
        packs=tuple(packs),
        errors=tuple({error.identity: error for error in errors}.values()),
        examples=tuple(examples),
        notices=tuple(dict.fromkeys(notices)),
        inputs=listing.inputs,
        id_column=dataset.id,
        separator=separator,
        agreement=dataset.agreement,
        places=places,
        has_own_ids=has_own_ids,
    )


def _read(kit: Kit, listing: Listing, sources: list[Source]) -> list[KeyedPack]:
    """Parse the sources, emptying the list so that a large table is not held twice."""
    packs = []
    sources.reverse()
    total = len(sources)
    remaining: Iterator[Source] = (sources.pop() for _ in range(total))
    if any(source.document for source in sources):
        remaining = with_progress(remaining, live=False, total=total, doing="Reading files")
    for source in remaining:
        try:
            packs.append(read_source(kit, source, listing.notices).parse(kit, source.key))
        except InputError as error:
            listing.errors.append(error)
    return packs


def _list_training(kit: Kit, train: Dataset, dataset: Dataset, scored: Listing) -> Listing:
    """List training data as the dataset was listed, and give its packs the same columns."""
    if train.split is not None:
        raise InputError("training data has no `split`: all of it is for training")
    options = ("labels", "inputs", "id", "cluster", "encoding", "file", "agreement")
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
