"""A pandas, polars or Arrow frame as rows, and predictions as a frame of the same kind."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any

from harness.data.frames import frame_cells, plain_row
from harness.errors import InputError

_TYPES = {"confidence": float, "answered_by": str, "unfamiliar": bool, "send_to": str, "error": str}


def frame_rows(source: Any) -> Iterable[Any] | None:
    """Every row of a frame, blank ones too, or what is wrong with it. None if it is no frame."""
    if hasattr(source, "to_frame"):  # One column, whose cells are the rows.
        return source.to_list()  # type: ignore[no-any-return]
    cells = frame_cells(source, ())
    return None if cells is None else _plain_rows(cells)


def _plain_rows(rows: Iterable[Any]) -> Iterator[Any]:
    for row in rows:
        try:
            yield plain_row(row, in_frame=True)
        except InputError as error:
            yield error


def frame_like(source: Any, columns: Mapping[str, list[Any]]) -> Any:
    """But for the answer's, a column's type is the same whatever it holds."""
    if hasattr(source, "iloc"):
        import pandas

        types = {"confidence": float, "unfamiliar": bool}
        typed = {
            n: pandas.Series(cells, dtype=types.get(n, object)) for n, cells in columns.items()
        }
        return pandas.DataFrame(typed).set_axis(source.index)
    if hasattr(source, "to_pylist"):
        import pyarrow

        kinds = {float: "double", bool: "bool", str: "string"}
        arrays = {n: pyarrow.array(columns[n], kinds[kind]) for n, kind in _TYPES.items()}
        return pyarrow.table({**columns, **arrays})
    polars = import_module("polars")
    frame = polars.DataFrame({name: columns[name] for name in _TYPES}, _TYPES)
    return frame.insert_column(0, _polars_answers(polars, columns["answer"]))


def _polars_answers(polars: Any, answers: list[Any]) -> Any:
    """A struct, unless one would change a value, as it turns 1 beside "x" into "1"."""
    with suppress(TypeError, OverflowError, polars.exceptions.PolarsError):
        column = polars.Series("answer", answers, strict=False)
        if all(map(_holds, column.to_list(), answers)):
            return column
    return polars.Series("answer", answers, polars.Object)


def _holds(cell: Any, value: Any) -> bool:
    """A struct has null for a field that an answer left out."""
    if isinstance(cell, dict) and isinstance(value, dict):
        return all(_holds(cell.get(name), part) for name, part in value.items())
    if isinstance(cell, list) and isinstance(value, list):
        return len(cell) == len(value) and all(map(_holds, cell, value))
    return bool(cell == value)
