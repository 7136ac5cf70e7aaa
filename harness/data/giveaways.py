"""Find the input columns from which a label can be read off, with no job being done."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from harness.core.accepted import UNSCORED, first_accepted
from harness.core.kit import Kit
from harness.data.columns import TEXT
from harness.errors import InputError
from harness.values.annotations import record_of
from harness.values.blanks import is_missing
from harness.values.options import ParseOptions
from harness.values.table_locale import options_for_rows
from harness.values.text import folded
from harness.values.tree import ValueType
from harness.words import written

# A column that `decides` the label may be a true predictor, or be filled in after the answer.
# One that `explains` it is a text or a measure, which is what the arms are there to read.
Reason = Literal["copies", "answers", "numbers", "decides", "explains"]
Cells = Mapping[str, Any]
# A cell and its row's label, each as plain words.
Pairs = Sequence[tuple[str, str]]

LABEL_NAMES = ("label", "labels", "gold", "target", "truth", "groundtruth", "expected")
_FEWEST, _MOST_ROWS, _MOST_QUOTED, _LONGEST_VALUE = 20, 2000, 200, 200
_FEW_LABELS = 12
_MOSTLY, _NEARLY_ALL = 0.8, 0.95
_WORD = re.compile(r"(?<!\w)-\d+|[^\W_]+")
_PREDICTION = re.compile(
    r"\b(pred|preds|predict\w+|(chat)?gpt\w*|llm|claude|gemini|confidence|proba?|probability)\b"
)
_SYSTEM = re.compile(r"\b(model|ai|ml|auto|bot|system|classifier|suggest\w+|guess|answer|reply)\b")
_MEASURE = re.compile(r"\b(amount|total|price|cost|value|balance|usd|eur|qty|quantity|age|days)\b")
_ID = re.compile(r"\b(id|no|nr|num|number|ref|row|line|index|idx|seq|serial)\b")
_NUMBERED = re.compile(r"((?:[^\W\d]+[-_/# ]?|#)(?:\d+[-_/])*)?(\d{1,18})(?:\.0)?")
_FIGURE = re.compile(r"[\W\d]*\d[\W\d]*")


class Giveaway(NamedTuple):
    column: str
    field: str
    reason: Reason


def giveaways(
    kit: Kit,
    rows: Sequence[tuple[Cells, Cells]],
    columns: Sequence[str],
    label_columns: Sequence[str] = (),
) -> Iterator[Giveaway]:
    """Those of the columns that give a label away. `rows` are cells and keys, in file order."""
    step = len(rows) // _MOST_ROWS + 1
    some = rows[::step]
    texts = [name for name in columns if _is_prose([cells.get(name) for cells, _ in some])]
    # The document may well name its own label.
    document = TEXT if TEXT in columns else texts[0] if len(texts) == 1 else None
    kinds = record_of(kit.answer).fields
    labels = {
        field: [_label(key.get(field, UNSCORED)) for _, key in some]
        for field in dict.fromkeys(graded.column for graded in kit.graded)
    }
    for column in [name for name in columns if name != document]:
        cells = [row.get(column) for row, _ in some]
        found: dict[Reason | None, str] = {}
        for field, keys in labels.items():
            read = zip(_read_as(kinds.get(field), cells), keys, strict=True)
            pairs = [(cell, label) for cell, label in read if label is not None]
            names = (*LABEL_NAMES, field, *label_columns)
            found.setdefault(_reason(column, cells, pairs, names, column in texts), field)
            if _numbers_rows(column, cells, keys, step):
                found.setdefault("numbers", field)
        for reason in ("copies", "answers", "numbers", "decides", "explains"):
            if reason in found:
                yield Giveaway(column, found[reason], reason)
                break


def _reason(
    column: str, cells: Sequence[Any], pairs: Pairs, label_names: Sequence[str], is_prose: bool
) -> Reason | None:
    labels, name = {label for _, label in pairs}, _name(column)
    filled = [(cell, label) for cell, label in pairs if cell]
    if len(labels) < 2 or not filled:
        return None
    if _PREDICTION.search(name) and not is_prose:
        return "answers"
    named_so = _SYSTEM.search(name) or any(f" {_name(n)} " in f" {name} " for n in label_names)
    # Any column may hold yes and no, letters or numbers. Only answers hold the key's own words.
    words = {label for label in labels if re.search(r"[^\W\d]{2}|[^\0-\x7f]", label)}
    words -= {"true", "false", "null"}
    # A value that is to be copied out, and so seldom recurs, is rightly quoted.
    recurs = len(labels) <= min(_MOST_QUOTED, len(pairs) / 5)
    quotable = words if recurs and (len(labels) <= _FEW_LABELS or not is_prose) else set()
    said = [(cell if cell in labels else _quoted(cell, quotable), label) for cell, label in filled]
    enough, hard = len(pairs) >= _FEWEST, _missed([("", label) for _, label in pairs])
    # On a few rows, two columns of yes and no can agree by chance.
    beyond_chance = len(filled) >= _FEWEST or not labels <= {"true", "false"}
    if beyond_chance and len(dict(said)) > 1 and all(cell == label for cell, label in said):
        return "copies"
    in_key = [cell for cell, _ in said if cell in labels]
    holds_labels = len(set(in_key)) > 1 and len(in_key) >= _MOSTLY * len(filled)
    if holds_labels and ((words and recurs) or named_so):
        return "answers"
    if not enough:
        return None
    agrees = 2 * sum(cell != label for cell, label in pairs) < hard
    # A gap in a column hides nothing of what its other cells give away.
    decides = _decides(pairs) or _decides(filled)
    if decides and (named_so or _decides([(label, cell) for cell, label in filled])):
        return "copies"
    if agrees and (words or _SYSTEM.search(name)):
        return "answers"
    is_code = len(dict(filled)) <= 2 * len(labels)
    if is_code and named_so and _decides(filled, 0.5):
        return "answers"
    is_filled = [(str(bool(cell)), label) for cell, label in pairs]
    if agrees or _decides(is_filled) or (is_code and _decides(filled, _MOSTLY)):
        return "decides"
    if not decides:
        return None
    figures = all(_FIGURE.fullmatch(written(cell)) for cell in cells if not is_missing(cell))
    return "explains" if is_prose or (figures and not _ID.search(name)) else "decides"


def _numbers_rows(
    column: str, cells: Sequence[Any], labels: Sequence[str | None], step: int
) -> bool:
    """Whether each row has a value of its own that tells only where it stands, or when it came."""
    texts = [written(cell).strip() for cell in cells if not is_missing(cell)]
    name = _name(column)
    if len(set(texts)) < max(_FEWEST / 2, _MOSTLY * len(cells)):
        return False
    if _MEASURE.search(name) and not _ID.search(name):
        return False
    # In a sheet that is sorted by label, anything that rises with the row tells the label.
    is_sorted = sum(a != b for a, b in pairwise(labels)) < min(2 * len(set(labels)), len(cells) / 5)
    matches = [match for text in texts if (match := _NUMBERED.fullmatch(text))]
    if len(matches) < _NEARLY_ALL * len(texts):
        is_stamp = all(re.match(r"\d+[-/.]\d+[-/.]\d", text) for text in texts)
        return is_sorted and is_stamp and _in_order(texts)
    prefixes, numbers = {match[1] for match in matches}, [int(match[2]) for match in matches]
    if None not in prefixes:
        return len(prefixes) <= len(texts) / 5
    has_few_gaps = max(numbers) - min(numbers) < 1.25 * step * len(numbers)
    return has_few_gaps or bool(_ID.search(name)) or (is_sorted and _in_order(numbers))


def _in_order(values: Sequence[Any]) -> bool:
    rises = sum(a < b for a, b in pairwise(values))
    return max(rises, len(values) - 1 - rises) >= _MOSTLY * len(values)


def _name(column: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).casefold()))


def _is_prose(cells: Sequence[Any]) -> bool:
    """Whether the cells are mostly sentences, in any script, and not a few set phrases."""
    texts = [cell for cell in cells if isinstance(cell, str) and cell]
    long = {t for t in texts if t.count(" ") >= 2 or (len(t) >= 8 and not t.isascii())}
    return len(long) > min(len(texts) / 2, _FEWEST / 2)


def _label(value: Any) -> str | None:
    return None if value == UNSCORED else _plain(first_accepted(value))


def _plain(value: Any) -> str:
    if isinstance(value, list | set):
        return " ".join(sorted(map(_plain, value)))
    text = "" if value is None else folded(written(value))
    return " ".join(_WORD.findall(text)) or text


def _read_as(kind: ValueType | None, cells: Sequence[Any]) -> Iterator[str]:
    """Each cell as the key would hold it, so that `Y` is a copy of true, and `1.0` of 1."""
    options = ParseOptions(in_cell=True)
    if kind:
        with suppress(InputError):
            options = options_for_rows({"": kind}, ({"": cell} for cell in cells), ",")
    for cell in cells:
        value = None if is_missing(cell) else cell
        if kind and value is not None and len(written(cell)) <= _LONGEST_VALUE:
            with suppress(InputError):
                value = kind.coerce(cell, options)
        yield _plain(value)


def _quoted(cell: str, words: set[str]) -> str:
    """The one label that a cell quotes, as in "moved to billing", or else the cell."""
    padded = f" {cell} "
    quoted = [label for label in words if f" {label} " in padded]
    longest = max(quoted, key=len, default=cell)
    return longest if all(label in longest for label in quoted) else cell


def _decides(pairs: Pairs, share: float = _NEARLY_ALL) -> bool:
    """Whether a lookup gets this share of what the commonest label gets wrong."""
    hard = _missed([("", label) for _, label in pairs])
    return len(pairs) >= _FEWEST and _missed(pairs) < (1 - share) * hard


def _missed(pairs: Pairs) -> int:
    """Rows whose label is not the usual one for their cell. A cell seen once shows nothing."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, label in pairs:
        seen[cell][label] += 1
    return sum(c.total() - max(c.values()) if c.total() > 1 else 1 for c in seen.values())
