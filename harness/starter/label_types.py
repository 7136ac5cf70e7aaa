"""The type of a label column, worked out from its own cells alone."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from harness.values.blanks import is_blank
from harness.values.containers import DictOf, ListOf, named_list
from harness.values.lists import SEPARATOR, split_list
from harness.values.scalars import Amount, Boolean, Choice, Date, Integer, Text, by_quantity
from harness.values.table_locale import table_options
from harness.values.text import label_spelling
from harness.values.tree import ValueType, optional

_PLAIN = {
    "yes-no": Boolean(),
    "integer": Integer(),
    "number": Amount(),
    "date": Date(),
    "text": Text(),
}
KINDS = ("choice", "choices", *_PLAIN, "texts", "list")

_MOST_CHOICES, _FEW_CHOICES = 500, 12
# The share of cells whose value is seen once: about how often a new row would bring a new one.
_NEW_VALUES = 0.1
_NEARLY_ALL, _JOINED = 0.9, 0.03
_CENTS = re.compile(r"[.,]\d{2}\b")
_BARE_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")
# A yes or no in another language stays a label, so that a model is asked for it in that language.
_YES, _NO = {"yes", "y", "true", "1", "1.0"}, {"no", "n", "false", "0", "0.0"}
_LOOKS_LIKE_A_DATE = re.compile(r"\d[-/.]\d{1,2}[-/.]\d|[^\W\d]{3}.*\d|\d.*[^\W\d]{3}")
_LOOKS_LIKE_A_CODE = re.compile(r"0\d|\d{12}|[^\W\d]\S*\d.*[^\W\d]|[^\W\d]+[-/#]?\d+$")


def cell_text(value: Any) -> str:
    return " ".join(value.split()) if isinstance(value, str) else json.dumps(value, default=str)


def column_type(values: Sequence[Any], alias: str, separator: str, stated: str = "") -> ValueType:
    """The type of these values, or the `stated` one of KINDS. `alias` names its labels."""
    values = [value if (inner := named_list(value)) is None else inner for value in values]
    texts = list(map(cell_text, values))
    if stated == "choice":
        return _choice(texts, alias)
    if stated in _PLAIN:
        return _or_none(_PLAIN[stated], texts)
    if not stated and _usual(values, lambda value: isinstance(value, dict)):
        return DictOf(Text(), Text())
    single = _single_type(texts, alias, separator)
    is_scalar = not (single.is_text or isinstance(single, Choice))
    if is_scalar and not stated:
        return single
    lists = _split(values)
    items = [item for each in lists for item in each]
    if any(isinstance(item, dict) for item in items):
        return ListOf(DictOf(Text(), Text()))
    listed = [list(map(cell_text, each)) for each in lists]
    parts = list(map(cell_text, items))
    if not (stated or any(isinstance(value, list) for value in values) or _are_joined(listed)):
        return single
    if stated == "list" or (not stated and _order_counts(listed)):
        return ListOf(_single_type(parts, alias, separator))
    are_labels = stated == "choices" or (not stated and _are_labels(parts))
    return ListOf(_labels(parts, alias) if parts and are_labels else Text(), is_set=True)


def _usual(values: Sequence[Any], test: Callable[[Any], object]) -> bool:
    return sum(1 for value in values if test(value)) >= _NEARLY_ALL * len(values)


def _or_none(kind: ValueType, texts: Sequence[str]) -> ValueType:
    return optional(kind) if not kind.is_text and any(map(is_blank, texts)) else kind


def _single_type(texts: Sequence[str], alias: str, separator: str) -> ValueType:
    if {text.lower() for text in texts} <= _YES | _NO:
        return Boolean()
    filled = [text for text in texts if not is_blank(text)]
    kind = _scalar_type(filled or texts, separator)
    if kind.is_text or (kind.is_number and _are_codes(filled)):
        return _choice(texts, alias) if _are_labels(texts) else Text()
    if kind.is_number and _recur(texts) and not _are_sums(filled):
        # pandas writes 3 as 3.0 in a column that has a gap.
        return _choice(texts if kind.is_decimal else [t.removesuffix(".0") for t in texts], alias)
    return _or_none(kind, texts)


def _scalar_type(texts: Sequence[str], separator: str) -> ValueType:
    """The type of nearly all the cells. Reading the key then names each of the others."""
    distinct = set(texts)
    options = table_options(distinct, distinct, separator)

    def usual(test: Callable[[str], object]) -> bool:
        return _usual(texts, set(filter(test, distinct)).__contains__)

    if usual(_LOOKS_LIKE_A_DATE.search) and usual(lambda text: Date().fits(text, options)):
        return Date()
    if not usual(lambda text: "." in text or not _LOOKS_LIKE_A_CODE.match(text)):
        return Text()
    amounts = {text for text in distinct if Amount().fits(text, options)}
    whole = {text for text in distinct if Integer().fits(text, options)}
    if not usual(lambda text: text in amounts) and not usual(lambda text: text in whole):
        return Text()
    return Amount() if amounts - whole or any(map(_CENTS.search, distinct)) else Integer()


def _are_codes(numbers: Sequence[str]) -> bool:
    """Whether 1.10 stands beside 1.1 or 1.9, as in a numbering, and none has cents such as .05."""
    seen = set(numbers)
    tens = (text for text in seen if re.fullmatch(r"\d+\.[1-4]0", text))
    numbered = any(text[:-1] in seen or text.replace(".10", ".9") in seen - {text} for text in tens)
    return numbered and not any(re.search(r"\.0\d", text) for text in seen)


def _are_sums(numbers: Sequence[str]) -> bool:
    """Whether they are money, however often they recur: with a currency, or many with cents."""
    if _usual(numbers, lambda text: not _BARE_NUMBER.fullmatch(text)):
        return True
    return len(set(numbers)) > _FEW_CHOICES and _usual(numbers, _CENTS.search)


def _recur(texts: Sequence[str]) -> bool:
    counts = Counter(map(label_spelling, texts))
    once = sum(count == 1 for count in counts.values())
    return len(counts) <= _MOST_CHOICES and once <= _NEW_VALUES * len(texts)


def _are_labels(texts: Sequence[str]) -> bool:
    """Whether they recur, or are few, or a core of them does with a tail of rare ones."""
    counts = sorted(Counter(map(label_spelling, texts)).values(), reverse=True)
    could_recur = len(counts) < len(texts) or all(map(str.isalpha, texts))
    if _recur(texts) or (len(counts) <= _FEW_CHOICES and could_recur):
        return True
    # The commonest is left aside, as free text too may have one, such as "none".
    rest, core = sum(counts[1:]), [count for count in counts[1:] if count > 2]
    has_core = sum(core[:_FEW_CHOICES]) >= rest / 2 or sum(core) >= rest * 3 / 4
    return bool(core) and has_core and len(counts) <= _MOST_CHOICES


def _split(values: Sequence[Any]) -> list[list[Any]]:
    """Each value as a list. A comma is part of a label if the column parts its labels otherwise."""
    texts = {value for value in values if isinstance(value, str)}
    parted = [split_list(text) for text in texts if re.search(SEPARATOR, text)]
    parted += [value for value in values if isinstance(value, list)]
    labels = {label_spelling(item) for items in parted for item in items}
    if parted:
        pieces = {label_spelling(text): split_list(text) for text in texts}
        uses = Counter(
            [*labels, *(label_spelling(item) for items in pieces.values() for item in items)]
        )
        alone = (
            text
            for text, items in pieces.items()
            if all(uses[label_spelling(i)] == 1 for i in items)
        )
        labels.update(alone)

    def items_of(value: Any) -> list[Any]:
        if not isinstance(value, str):
            return value if isinstance(value, list) else [value]
        return split_list(value, is_label=lambda text: label_spelling(text) in labels)

    by_text = {text: items_of(text) for text in texts}
    return [by_text[value] if isinstance(value, str) else items_of(value) for value in values]


def _are_joined(lists: Sequence[list[str]]) -> bool:
    """Whether the parts are labels. Those of "Paris, France" never stand alone or change places."""
    parts = [label_spelling(part) for items in lists for part in items]
    if len(parts) <= (1 + _JOINED) * len(lists) or not _are_labels(parts):
        return False
    counts = Counter(parts)
    alone = {label_spelling(items[0]) for items in lists if len(items) == 1}
    first = {label_spelling(items[0]) for items in lists if len(items) > 1}
    later = {label_spelling(part) for items in lists for part in items[1:]}
    joined = {part for part in first | later if counts[part] > 1}
    free = 2 * len(joined & alone) >= len(joined) or 3 * len(first & later) >= len(joined)
    return bool(joined) and free


def _order_counts(lists: Sequence[list[str]]) -> bool:
    """Whether sets would lose what the lists say, as with [0, 1, 0], a ranking, or a box."""
    filled = [items for items in lists if items]
    repeats = sum(len(set(items)) < len(items) for items in filled)
    if 2 * repeats > len(filled):
        return True
    length, rows = Counter(map(len, filled)).most_common(1)[0] if filled else (0, 0)
    if length < 2 or rows < _NEARLY_ALL * len(filled):
        return False
    parts = [part for items in filled for part in items]
    is_vector = _usual(parts, _BARE_NUMBER.fullmatch) and (repeats > 0 or not _recur(parts))
    return is_vector or len(set(parts)) <= length


def _choice(texts: Sequence[str], alias: str) -> Choice:
    """One of these labels. 1.0 is 1, and in a column that is mostly yes and no, Y is yes."""
    whole = {text.removesuffix(".0") for text in texts}
    if all(re.fullmatch(r"0|[1-9][0-9]*", text) for text in whole):
        return Choice(tuple(sorted(map(int, whole))), alias=alias)
    counts = Counter(texts)
    groups = [[t for t in sorted(counts) if label_spelling(t) in words] for words in (_YES, _NO)]
    if not all(groups) or 2 * sum(counts[t] for group in groups for t in group) <= len(texts):
        groups = []
    groups += by_quantity(sorted(counts)).values()
    usual: dict[str, str] = {}
    for group in groups:
        usual = dict.fromkeys(group, max(group, key=counts.__getitem__)) | usual
    return _labels([usual.get(text, text) for text in texts], alias)


def _labels(texts: Sequence[str], alias: str) -> Choice:
    """Each label once, as it is most often spelled. The order does not depend on the rows'."""
    ranked = sorted(Counter(texts).items(), key=lambda seen: (seen[1], seen[0]))
    usual = {label_spelling(text): text for text, _ in ranked}
    return Choice(tuple(sorted(usual.values())), alias=alias)
