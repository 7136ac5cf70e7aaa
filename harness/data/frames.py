"""The rows of dicts, of a data frame and of a Parquet file, as plain JSON values."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from harness.data.headings import numbered
from harness.data.rows import FRAME, Rows, TableRow
from harness.errors import InputError
from harness.values.literals import cleaned
from harness.values.plain import jsonable

_FLOAT_32 = ("float32", "float", "float[pyarrow]")


def memory_rows(source: Any, expect: Collection[str]) -> Rows:
    """The rows of dicts, or of a frame."""
    cells = frame_cells(source, expect)
    return _rows(source, "") if cells is None else _rows(cells, FRAME)


def frame_cells(source: Any, expect: Collection[str]) -> Iterable[dict[str, Any]] | None:
    """Each row of a frame, which is known by its methods so as to import nothing."""
    if hasattr(source, "itertuples"):
        named = [name for name in source.index.names if name not in (None, *source.columns)]
        frame = source.reset_index(named) if named else source
        names = numbered([str(name) for name in frame.columns], expect)
        return _named(names, frame.dtypes, frame.itertuples(index=False, name=None))
    if hasattr(source, "iter_rows"):
        return _named(source.columns, source.dtypes, source.iter_rows())
    if hasattr(source, "to_pylist"):
        return _named(source.schema.names, source.schema.types, _arrow_cells([source]))
    return None


def parquet_rows(path: Path) -> Rows:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise InputError("to read Parquet, install pytest-floors[parquet]") from None
    try:
        with path.open("rb") as stream:
            # By default Arrow keeps all that it has read, and reads a row group at once.
            file = parquet.ParquetFile(stream, pre_buffer=False, buffer_size=2**20)
            # pandas stores an index that has no name as a column.
            names = [n for n in file.schema_arrow.names if not n.startswith("__index_level_")]
            types = [file.schema_arrow.field(name).type for name in names]
            cells = _arrow_cells(file.iter_batches(4096, None, names))
            yield from _rows(_named(names, types, cells), FRAME)
    except ArrowException as error:
        raise InputError(f"this is no Parquet file, or it is damaged: {error}") from None


def _arrow_cells(batches: Iterable[Any]) -> Iterable[tuple[Any, ...]]:
    from pyarrow import timestamp, types

    for batch in batches:
        # Python's own times have no nanoseconds.
        columns = (
            c.cast(timestamp("us", c.type.tz), safe=False) if types.is_timestamp(c.type) else c
            for c in batch.columns
        )
        yield from zip(*(column.to_pylist() for column in columns), strict=True)


def _named(
    names: Collection[Any], types: Iterable[Any], cells: Iterable[Any]
) -> Iterable[dict[str, Any]]:
    narrow = [n for n, kind in zip(names, types, strict=True) if str(kind).lower() in _FLOAT_32]

    def named(row: Any) -> dict[str, Any]:
        values = dict(zip(names, row, strict=True))
        return values | {name: _as_printed(values[name]) for name in narrow}

    return map(named, cells)


def _as_printed(value: Any) -> Any:
    """A 32-bit 19.99 as 19.99, and not as the 19.989999771118164 that it widens to."""
    from numpy import float32

    return float(str(float32(value))) if isinstance(value, float | float32) else value


def _rows(rows: Iterable[Any], separator: str) -> Rows:
    for number, row in enumerate(rows, 1):
        try:
            values = plain_row(row, in_frame=bool(separator))
        except InputError as error:
            yield InputError(error.cause, line=number)
            continue
        if not separator or any(value is not None for value in values.values()):
            yield TableRow(number, values, None, separator, place=f"item {number}")


def plain_row(row: Any, *, in_frame: bool = False) -> dict[str, Any]:
    """A row with JSON's values in place of NumPy's and pandas'."""
    if not isinstance(row, Mapping):
        raise InputError(f"each row must be a dict, and this is {type(row).__name__}")
    values = {}
    for name, value in row.items():
        if type(value) in (int, bool):
            values[str(name)] = value
            continue
        try:
            value = cleaned(_plain(value))
        except (ValueError, RecursionError):
            cause = f"{name} holds {type(value).__name__}, which JSON cannot; convert it"
            raise InputError(cause) from None
        # One missing value turns a frame's column of whole numbers into floats.
        whole = in_frame and type(value) is float and value.is_integer()
        values[str(name)] = int(value) if whole else value
    return values


def _plain(value: Any) -> Any:
    if type(value) in (str, int, bool):
        return value
    if getattr(getattr(value, "dtype", None), "kind", "") == "M":
        value = value.astype("datetime64[us]")
    if hasattr(value, "tolist"):
        value = _as_printed(value) if type(value).__name__ == "float32" else value.tolist()
    if isinstance(value, float | date) and value != value:
        return None
    if isinstance(value, date):
        is_day = isinstance(value, datetime) and value.timetz() == time()
        return value.isoformat()[: 10 if is_day else None]
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    return value if isinstance(value, float) else jsonable(value)
