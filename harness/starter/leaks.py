"""Input columns that give a label away."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from harness.core.labels import folded
from harness.core.pack import KeyedPack

_FEWEST, _MOST_QUOTED = 20, 12


def giveaways(packs: Sequence[KeyedPack], inputs: Sequence[str], field: str) -> Iterator[str]:
    keyed = [(p.doc, _plain(p.key[field])) for p in packs if p.key and field in p.key]
    keyed = [(doc, label) for doc, label in keyed if isinstance(doc, Mapping)]
    labels = Counter(label for _, label in keyed)
    if len(inputs) < 2 or len(labels) < 2:
        return
    # What always giving the commonest label gets wrong.
    hard = len(keyed) - max(labels.values())
    for column in inputs:
        cells = [(_plain(doc.get(column)), label) for doc, label in keyed]
        if 2 * sum(not _same(cell, label) for cell, label in cells) < hard:
            yield (
                f"The column {column} mostly holds the {field} itself. If it is another system's "
                f"answer, pass it as --predicted {column}; else leave it out with --input."
            )
        elif len(cells) >= _FEWEST and 20 * _missed(cells, labels) < hard:
            yield (
                f"The column {column} alone gives the {field} away. If it is filled in only once "
                "the answer is known, leave it out with --input."
            )


def _plain(value: object) -> str:
    return folded(value if isinstance(value, str) else json.dumps(value))


def _same(cell: str, label: str) -> bool:
    return cell == label or cell in {"true": ("1", "yes", "y"), "false": ("0", "no", "n")}.get(
        label, ()
    )


def _missed(cells: Sequence[tuple[str, str]], labels: Collection[str]) -> int:
    """By the better of two tricks: a table of the cells, or the one label that a cell quotes."""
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
