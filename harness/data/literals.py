"""A list or an object in one cell: JSON, or what pandas writes for Python's and NumPy's."""

import ast
import re
from datetime import datetime
from typing import Any

from harness.core.errors import InputError
from harness.values.literals import parse_json

_TEXT = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
# NumPy parts an array's items by spaces, and Python would join 'a' 'b' into one.
_ITEM = re.compile(rf"""({_TEXT}|[\w.\]])(\s+(?=['"\w\[.-]))?""")
_NAMES = {"nan": None, "NaT": None, "null": None, "true": True, "false": False}
_WRAPPERS = re.compile(r"np\.\w+|array|Decimal|Timestamp|frozenset")


def parse_literal(text: str) -> Any:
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
