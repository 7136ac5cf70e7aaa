"""Turn what code returns into plain JSON values."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from typing import Any

from harness.errors import InputError
from harness.values.text import clean
from harness.values.validators import has_own_rules

_PLAIN = frozenset({type(None), str, int, bool})
# In a stored or learned answer, this name marks an object whose type's validators have run.
VALIDATED = "__validated__"


def jsonable(value: Any) -> Any:
    """Plain JSON values. Sets are sorted, so that no hash seed shows in a record."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, dict):
        return {n if type(n) is str else _name(n): jsonable(item) for n, item in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(jsonable, value))
    if type(value) is float:
        # JSON has no NaN, which is pandas' missing value, and no infinity.
        if math.isnan(value):
            return None
        return value if math.isfinite(value) else str(value)
    if isinstance(value, set | frozenset):
        return sorted((jsonable(item) for item in value), key=json.dumps)
    if hasattr(value, "model_dump") or isinstance(value, Mapping):
        return jsonable(dict(value))
    if type(value).__module__.partition(".")[0] in ("numpy", "pandas"):
        return jsonable(_from_numpy(value))
    from pydantic_core import to_jsonable_python

    return jsonable(to_jsonable_python(value))


def _name(name: Any) -> str:
    return str(name.value if isinstance(name, Enum) else name)


def _from_numpy(value: Any) -> Any:
    if getattr(value, "ndim", 0):
        return list(value)
    if str(value) in ("NaT", "<NA>"):
        return None
    kind = getattr(getattr(value, "dtype", None), "kind", "M")
    if kind == "f":
        # By way of text, a float32 keeps the digits that it prints.
        return float(str(value))
    return str(value) if kind == "M" else value.item()


def storable(answer: Any) -> Any:
    """An answer as JSON that remembers whether its type's validators have run."""
    plain = jsonable(answer)
    validated = hasattr(answer, "model_dump") and has_own_rules(answer.__class__)
    return {**plain, VALIDATED: True} if validated else plain


def tidy(value: Any) -> Any:
    """Plain values, with text cleaned as a file's is. A validated instance stays one."""
    if type(value) in (int, bool):
        return value
    if type(value) is str:
        if value.isascii() and value.isprintable():
            return value
        value = value.encode(errors="replace").decode()
        with suppress(InputError):
            return clean(value)
        return value
    if isinstance(value, list | tuple):
        return list(map(tidy, value))
    if isinstance(value, dict):
        return {tidy(str(jsonable(name))): tidy(item) for name, item in value.items()}
    if hasattr(value, "model_dump") and has_own_rules(value.__class__):
        return value
    try:
        plain = jsonable(value)
    except ValueError:
        return value
    return tidy(plain) if isinstance(plain, str | list | dict) else plain
