"""What an arm does stays with it: it gets its own `doc`, and cannot end the run."""

from contextlib import ContextDecorator
from copy import copy, deepcopy
from dataclasses import fields, is_dataclass, replace
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from pathlib import PurePath
from re import Pattern
from types import MappingProxyType
from typing import Any

from harness.core.errors import Unreadable
from harness.core.pack import NO_TEXT, Pack

_PLAIN = frozenset({type(None), str, int, bool, float, bytes, date})
_FIXED = (Number, Enum, date, time, timedelta, PurePath, Pattern, range)


class exit_as_error(ContextDecorator):
    """A context manager. It is entered for every case, and a generator would cost far more."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, SystemExit):
            raise RuntimeError(f"it called sys.exit({error.code!r})") from error


class _Scan(Pack[Any]):
    """Only the arm knows if it goes by the text or by the file, so the text itself stops it."""

    @property
    def text(self) -> str:
        raise Unreadable(NO_TEXT)


def own_copy(pack: Pack[Any]) -> Pack[Any]:
    """Only what can change is copied. A doc that cannot be copied, such as a handle, is shared."""
    doc = pack.doc
    if pack.document and pack.is_scan:
        scan = copy(pack)
        vars(scan)["doc"] = deepcopy(doc)
        object.__setattr__(scan, "__class__", _Scan)
        return scan
    if type(doc) in _PLAIN:
        return pack
    if type(doc) is dict and _PLAIN.issuperset(map(type, doc.values())):
        return replace(pack, doc=doc.copy())
    try:
        # Kept on the pack, since every arm needs the same answer.
        if (shared := vars(pack).get("_shared")) is None:
            _is_fixed(doc, shared := {})
            vars(pack)["_shared"] = shared
        return pack if id(doc) in shared else replace(pack, doc=deepcopy(doc, dict(shared)))
    except Exception:
        return pack


def _is_fixed(value: Any, shared: dict[int, Any], path: tuple[int, ...] = ()) -> bool:
    """Whether nothing in a value can change. `shared` gets each such part, as deepcopy's memo."""
    if id(value) in path:
        return False
    if isinstance(value, (tuple, frozenset, list, set)):
        frozen, parts = isinstance(value, (tuple, frozenset)), list(value)
    elif isinstance(value, dict | MappingProxyType):
        frozen, parts = isinstance(value, MappingProxyType), list(value.values())
    elif is_dataclass(value) and not isinstance(value, type):
        frozen = value.__dataclass_params__.frozen  # type: ignore[attr-defined]
        parts = [getattr(value, field.name) for field in fields(value)]
    else:
        frozen, parts = type(value) is object or isinstance(value, _FIXED), []
    inner = [part for part in parts if type(part) not in _PLAIN]
    if fixed := all([frozen, *[_is_fixed(part, shared, (*path, id(value))) for part in inner]]):
        shared[id(value)] = value
    return fixed
