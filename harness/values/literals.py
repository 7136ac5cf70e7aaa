"""A list or an object in one cell: JSON, or what pandas writes for Python's and NumPy's."""

import ast
import json
import re
from collections import Counter
from datetime import datetime
from typing import Any

from harness.errors import InputError
from harness.values.text import clean
from harness.words import shown

_DEEPEST = 50
_OPENING = re.compile(r"""\s*(?:[\[{]|\((?:['"].*,|.*, |.*,\)|\))|set\(\))""")
_TEXT = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
# NumPy parts an array's items by spaces, and Python would join 'a' 'b' into one.
_ITEM = re.compile(rf"""({_TEXT}|[\w.\]])(\s+(?=['"\w\[.-]))?""")
_NAMES = {"nan": None, "NaT": None, "null": None, "true": True, "false": False}
_WRAPPERS = re.compile(r"np\.\w+|array|Decimal|Timestamp|frozenset")


def parse_json(text: str) -> Any:
    """JSON, with its strings cleaned as a file's text is. A name may not be repeated."""
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg} (character {error.pos + 1})") from None
    except (ValueError, RecursionError):
        raise InputError("not valid JSON: it is nested too deeply, or has a huge number") from None
    plain = text.isascii() and "\\" not in text and text.count("[") + text.count("{") < _DEEPEST
    return value if plain else cleaned(value)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise InputError(f"the name {shown(name)} is given twice")
    return found


# Python writes these into JSON. Each is read as the cell that it would be in a CSV.
_CONSTANTS = {"NaN": None, "Infinity": "inf", "-Infinity": "-inf"}
_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_CONSTANTS.get)


def cleaned(value: Any, room: int = _DEEPEST) -> Any:
    if not room:
        raise InputError("this JSON is nested too deeply")
    if isinstance(value, dict):
        return {clean(name): cleaned(item, room - 1) for name, item in value.items()}
    if isinstance(value, list):
        return [cleaned(item, room - 1) for item in value]
    return clean(value) if isinstance(value, str) else value


def looks_like_literal(text: str) -> bool:
    """Whether a text opens as a list or an object does, in JSON or as Python prints it."""
    return bool(_OPENING.match(text))


def parse_literal(text: str) -> Any:
    """The value of JSON, or of a list or an object as Python prints it."""
    try:
        return parse_json(text)
    except InputError as error:
        parted = _ITEM.sub(lambda item: item[1] + ("," if item[2] else ""), text)
        try:
            return _value(ast.parse(parted.replace("\n", " "), mode="eval").body)
        except (SyntaxError, ValueError, TypeError, KeyError, RecursionError, MemoryError):
            advice = 'write a list as a; b or ["a", "b"], and an object as {"name": "value"}'
            raise InputError(f"{error.cause}; {advice}") from None


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return list(map(_value, items))
        case ast.Dict(names, items):
            entries = {str(_value(n)): _value(v) for n, v in zip(names, items, strict=True)}
            if len(entries) == len(items):
                return entries
        case ast.Name(name):
            return _NAMES[name]
        case ast.Call(function, arguments):
            name, given = ast.unparse(function), list(map(_value, arguments))
            if name in ("datetime.date", "datetime.datetime") and not node.keywords:
                return datetime(*given).isoformat().removesuffix("T00:00:00")
            if name == "set" or _WRAPPERS.fullmatch(name):
                return given[0] if given else []
        case ast.Constant() | ast.UnaryOp():
            if isinstance(value := ast.literal_eval(node), str | int | float | None):
                return value
    raise ValueError("not a plain value")
