"""What an arm does stays with it: it gets its own `doc`, and cannot end the run."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import ContextDecorator
from copy import copy, deepcopy
from dataclasses import fields, is_dataclass, replace
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from numbers import Number
from operator import attrgetter
from pathlib import PurePath
from re import Pattern
from types import MappingProxyType
from typing import Any, cast

from harness.core.pack import NO_TEXT, Pack
from harness.errors import NoText

_PLAIN = frozenset({type(None), str, int, bool, float, bytes, date, Decimal})
_FIXED = (Number, Enum, date, time, timedelta, PurePath, Pattern, range)


class exit_as_error(ContextDecorator):
    """Turns an arm's sys.exit into an error. As a class, it is cheap to enter for every case."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, SystemExit):
            raise RuntimeError(f"it called sys.exit({error.code!r})") from error


class _Scan(Pack[Any]):
    """A pack with no text. It stops an arm that reads `text`, and not one that opens the file."""

    @property
    def text(self) -> str:
        raise NoText(NO_TEXT)


def own_copy(pack: Pack[Any]) -> Pack[Any]:
    """The pack, with a copy of all that an arm could change. What cannot be copied is shared."""
    doc = pack.doc
    if pack.document and pack.needs_ocr:
        scan = copy(pack)
        vars(scan)["doc"] = deepcopy(doc)
        object.__setattr__(scan, "__class__", _Scan)
        return scan
    if type(doc) in _PLAIN:
        return pack
    if type(doc) is dict and _PLAIN.issuperset(map(type, doc.values())):
        return Pack(pack.id, pack.text, doc.copy(), document=pack.document)
    try:
        # Kept on the pack, since every arm needs the same answer.
        if (shared := vars(pack).get("_shared")) is None:
            _is_fixed(doc, shared := {}, set())
            vars(pack)["_shared"] = shared
        return pack if id(doc) in shared else replace(pack, doc=deepcopy(doc, dict(shared)))
    except Exception:
        return pack


def _is_fixed(value: Any, shared: dict[int, Any], seen: set[int]) -> bool:
    """Whether nothing in a value can change. `shared` gets each such part, as deepcopy's memo."""
    if (place := id(value)) in seen:
        return place in shared
    seen.add(place)
    fixed, parts = _layout(cast(Hashable, type(value)))
    for part in parts(value):
        if type(part) not in _PLAIN and not _is_fixed(part, shared, seen):
            fixed = False
    if fixed:
        shared[place] = value
    return fixed


@lru_cache(maxsize=256)
def _layout(kind: Any) -> tuple[bool, Callable[[Any], Iterable[Any]]]:
    """Whether a type's values are frozen, and how to list their parts."""
    if issubclass(kind, (tuple, frozenset, list, set)):
        return issubclass(kind, (tuple, frozenset)), iter
    if issubclass(kind, dict | MappingProxyType):
        return kind is MappingProxyType, lambda value: value.values()
    if is_dataclass(kind):
        names = [field.name for field in fields(kind)]
        frozen = kind.__dataclass_params__.frozen  # type: ignore[union-attr]
        # With one name alone, attrgetter would give no tuple.
        return frozen, attrgetter(*names, names[0]) if names else lambda value: ()
    return kind is object or issubclass(kind, _FIXED), lambda value: ()
