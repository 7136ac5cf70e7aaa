"""The rows of dicts, of a data frame and of a Parquet file, as plain JSON values."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from harness.data.rows import COMMENT, FRAME, Rows, TableRow
from harness.errors import InputError
from harness.values.literals import cleaned, refuse_repeats
from harness.values.plain import jsonable


def memory_rows(source: Any) -> Rows:
    """The rows of dicts, or of a frame, which is known by its methods so as to import nothing."""
    if hasattr(source, "itertuples"):
        named = [name for name in source.index.names if name not in (None, *source.columns)]
        frame = source.reset_index(named) if named else source
        refuse_repeats(names := [str(name) for name in frame.columns])
        cells = frame.itertuples(index=False, name=None)
        return _rows((dict(zip(names, row, strict=True)) for row in cells), FRAME)
    if hasattr(source, "iter_rows"):
        return _rows(source.iter_rows(named=True), FRAME)
    if hasattr(source, "to_pylist"):
        return _rows(source.to_pylist(), FRAME)
    return _rows(source, "")


def parquet_rows(path: Path) -> Rows:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise InputError("to read Parquet, install pytest-floors[parquet]") from None
    try:
        with path.open("rb") as stream:
            file = parquet.ParquetFile(stream)
            # pandas stores an index that has no name as a column.
            names = [n for n in file.schema_arrow.names if not n.startswith("__index_level_")]
            batches = file.iter_batches(4096, columns=names)
            yield from _rows((row for batch in batches for row in batch.to_pylist()), FRAME)
    except ArrowException as error:
        raise InputError(f"this is no Parquet file, or it is damaged: {error}") from None


def _rows(rows: Iterable[Any], separator: str) -> Rows:
    for number, row in enumerate(rows, 1):
        try:
            values = plain_row(row, in_frame=bool(separator))
        except InputError as error:
            yield InputError(error.cause, line=number)
            continue
        if not separator or any(value is not None for value in values.values()):
            yield TableRow(number, values, None, separator)


def plain_row(row: Any, *, in_frame: bool = False) -> dict[str, Any]:
    """A row with JSON's values in place of NumPy's and pandas', and with no comments."""
    if not isinstance(row, Mapping):
        raise InputError(f"each row must be a dict, and this is {type(row).__name__}")
    values = {}
    for name, value in row.items():
        if (name := str(name)).startswith(COMMENT):
            continue
        if type(value) in (int, bool):
            values[name] = value
            continue
        try:
            value = cleaned(_plain(value))
        except (ValueError, RecursionError):
            cause = f"{name} holds {type(value).__name__}, which JSON cannot; convert it"
            raise InputError(cause) from None
        # One missing value turns a frame's column of whole numbers into floats.
        whole = in_frame and type(value) is float and value.is_integer()
        values[name] = int(value) if whole else value
    return values


def _plain(value: Any) -> Any:
    if type(value) in (str, int, bool):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "tolist"):
        is_time = getattr(getattr(value, "dtype", None), "kind", "") == "M"
        value = (value.astype("datetime64[us]") if is_time else value).tolist()
    if isinstance(value, float):
        return None if value != value else value
    if isinstance(value, date):
        is_day = isinstance(value, datetime) and value.timetz() == time()
        return value.isoformat()[: 10 if is_day else None]
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    return jsonable(value)
