"""A pandas, polars or Arrow frame as rows, and predictions as a frame of the same kind."""

from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import Any

from harness.data.frames import frame_cells, plain_row
from harness.errors import InputError

_TEXTS = ("answered_by", "send_to", "error")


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
    """The columns' types are the same whatever they hold, so that partitions can be joined."""
    if hasattr(source, "iloc"):
        import pandas

        types = {"confidence": float, "unfamiliar": bool}
        typed = {
            n: pandas.Series(cells, dtype=types.get(n, object)) for n, cells in columns.items()
        }
        return pandas.DataFrame(typed).set_axis(source.index)
    if hasattr(source, "to_pylist"):
        import pyarrow

        return pyarrow.table(columns)
    polars = import_module("polars")
    schema = {"confidence": float, "unfamiliar": bool} | dict.fromkeys(_TEXTS, str)
    return polars.DataFrame(columns, schema_overrides=schema, strict=False)
