"""Input columns that give a label away."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.core.kit import Kit
from harness.core.notices import Notice, warning
from harness.data.corpus import Corpus
from harness.data.dataset import Dataset
from harness.errors import InputError
from harness.values.names import bare_name
from harness.values.text import folded
from harness.words import written

_FEWEST, _MOST_QUOTED = 20, 12
_LABEL_NAMES = ("label", "labels", "gold", "target", "truth", "groundtruth", "expected")
_ALSO_WRITTEN = {"true": ("1", "yes", "y"), "false": ("0", "no", "n")}


class Giveaway(NamedTuple):
    column: str
    field: str
    # Whether its cells are mostly the label as it is written, and whether all of them are.
    holds: bool = False
    copies: bool = False

    def describe(self, as_answers: str, leave_out: str) -> Notice:
        if self.holds:
            return warning(
                "column-holds-label",
                f"The column {self.column} mostly holds the {self.field} itself. If it is another "
                f"system's answer, pass it as {as_answers}; else leave it out with {leave_out}.",
                column=self.column,
                field=self.field,
            )
        return warning(
            "column-gives-label-away",
            f"The column {self.column} alone gives the {self.field} away. If it is filled in only "
            f"once the answer is known, leave it out with {leave_out}.",
            column=self.column,
            field=self.field,
        )


def guard_key(kit: Kit, dataset: Dataset, corpus: Corpus) -> Iterator[Notice]:
    """Warnings of inputs that may hold the key. One that plainly does, unless chosen, raises."""
    by_default = dataset.inputs is None

    def refusal(column: str, why: str) -> InputError:
        cause = f"the column {column} {why}, and an arm would see it; name the labels' columns "
        return InputError(f"{cause}in `labels`, and what arms read in `inputs`", file=dataset.path)

    if by_default and len(corpus.inputs) > 1 and not any(pack.key for pack in corpus.packs):
        for column in corpus.inputs:
            if bare_name(column) in _LABEL_NAMES:
                raise refusal(column, "looks like the key")
    for found in _all_giveaways(kit, corpus):
        names = (*_LABEL_NAMES, found.field, *dataset.label_columns)
        named_so = any(bare_name(name) in bare_name(found.column) for name in names)
        if by_default and (found.copies or (named_so and not found.holds)):
            raise refusal(found.column, f"gives the {found.field} away")
        yield found.describe("a `Recorded` arm", "`inputs`")


def leak_warnings(kit: Kit, corpus: Corpus) -> Iterator[Notice]:
    """The same warnings for a project's own packs, whose inputs were already chosen."""
    for found in _all_giveaways(kit, corpus):
        yield found.describe("a `Recorded` arm", "`inputs`")


def _all_giveaways(kit: Kit, corpus: Corpus) -> Iterator[Giveaway]:
    for field in dict.fromkeys(graded.column for graded in kit.graded):
        yield from giveaways(corpus, field)


def giveaways(corpus: Corpus, field: str) -> Iterator[Giveaway]:
    """The input columns from which this field's label can be read off."""
    if len(corpus.inputs) < 2:
        return
    packs = (p for p in corpus.packs if isinstance(p.doc, Mapping))
    keyed = [(p.doc, _plain(p.key[field])) for p in packs if p.key and field in p.key]
    labels = Counter(label for _, label in keyed)
    if len(labels) < 2:
        return
    # What always giving the commonest label gets wrong.
    hard = len(keyed) - max(labels.values())
    # On a few rows, two columns of yes and no can agree by chance.
    beyond_chance = len(keyed) >= _FEWEST or labels.keys() != {"true", "false"}
    for column in corpus.inputs:
        cells = [(_plain(doc.get(column)), label) for doc, label in keyed]
        unlike = sum(not _same(cell, label) for cell, label in cells)
        if 2 * unlike < hard:
            yield Giveaway(column, field, holds=True, copies=beyond_chance and not unlike)
        elif len(cells) >= _FEWEST and 20 * _missed(cells, labels) < hard:
            yield Giveaway(column, field)


def _plain(value: object) -> str:
    return folded(written(value))


def _same(cell: str, label: str) -> bool:
    return cell == label or cell in _ALSO_WRITTEN.get(label, ())


def _missed(cells: Sequence[tuple[str, str]], labels: Collection[str]) -> int:
    """Rows missed by the better of two tricks: a lookup, or the one label that a cell quotes."""
    if len(labels) > _MOST_QUOTED:  # A value that is to be copied out is rightly quoted.
        return _missed_by_lookup(cells)
    quoted = ([name for name in labels if name in cell] == [label] for cell, label in cells)
    return min(len(cells) - sum(quoted), _missed_by_lookup(cells))


def _missed_by_lookup(cells: Sequence[tuple[str, str]]) -> int:
    """Rows whose label is not the usual one for their cell. A cell seen once shows nothing."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, label in cells:
        seen[cell][label] += 1
    return sum(c.total() - max(c.values()) if c.total() > 1 else 1 for c in seen.values())
