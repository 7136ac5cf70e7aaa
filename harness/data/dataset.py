"""A user's data, and what its columns are for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from os.path import isdir
from pathlib import Path
from typing import Any

from harness.data.table import Table, path_of
from harness.errors import InputError, OptionError

# Those that harness.toml sets under the same names.
OPTIONS = ("labels", "inputs", "id", "split", "cluster", "encoding", "agreement")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Packs and their labels: a path, dicts, or a pandas or polars data frame.

        Dataset("tickets.csv", labels={"queue": "Routed to"}, cluster="customer", split=0.2)

    Nothing is read until it is used. An arm never sees a label, split or cluster column.
    docs/your-files.md explains each option.
    """

    source: Any = field(repr=False)
    _: KW_ONLY
    # A column, several, or the column of each answer field. By default, those named like one.
    labels: str | Sequence[str] | Mapping[str, str] | None = None
    # By default, every column that has no other use.
    inputs: str | Sequence[str] | None = None
    # By default the column `id`. Without one, a row is known by its inputs.
    id: str | None = None
    # A column that says `train` or `test`, or the share of the rows that is scored.
    split: str | float | None = None
    # A column in which packs that share a source have the same value.
    cluster: str | None = None
    # The column that names each row's PDF or image, or False. By default it is detected.
    # With "", one that is detected is only pointed out.
    file: str | bool | None = None
    # That of all its text files. By default each file's is detected.
    encoding: str | None = None
    # Set where `labels` are only a log's answers: the least share of them that must stay the same.
    agreement: float | None = None

    def __post_init__(self) -> None:
        if isinstance(self.source, str | PathLike):
            object.__setattr__(self, "source", Path(self.source).expanduser())
        elif isinstance(self.source, Iterator):
            object.__setattr__(self, "source", list(self.source))
        is_rows = any(hasattr(self.source, way) for way in ("__iter__", "to_pylist"))
        if isinstance(self.source, Mapping | bytes) or not (
            is_rows or isinstance(self.source, Path | Table)
        ):
            kind = type(self.source).__name__
            cause = f"the data must be a path, a list of dicts or a data frame, and not {kind}"
            raise InputError(cause)
        self._check_options()

    def _check_options(self) -> None:
        for option in ("labels", "inputs"):
            if getattr(self, option) is not None and not _are_names(getattr(self, option)):
                raise OptionError(option, "must name one or more columns")
        for option in ("id", "cluster", "encoding"):
            if not isinstance(getattr(self, option), str | None):
                raise OptionError(option, "must be one name")
        if self.file is True or not isinstance(self.file, str | bool | None):
            raise OptionError("file", "must name a column, or be false")
        is_share = isinstance(self.split, float) and 0 < self.split < 1
        if not (is_share or isinstance(self.split, str | None)):
            raise OptionError("split", "must be a column, or the share to score, between 0 and 1")
        is_target = isinstance(self.agreement, float) and 0 < self.agreement < 1
        if not (is_target or self.agreement is None):
            raise OptionError("agreement", "must be a share between 0 and 1, such as 0.95")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            problem = f"cannot be {self.encoding!r}; name one such as cp1252, cp1250 or gbk"
            raise OptionError("encoding", problem) from None

    @property
    def path(self) -> Path | None:
        return path_of(self.source)

    @property
    def name(self) -> str:
        """What a message calls it."""
        return self.path.name if self.path else "the data"

    @property
    def is_folder(self) -> bool:
        return bool(self.path and isdir(self.path))  # noqa: PTH112 - unlike is_dir, it never raises.

    @property
    def label_columns(self) -> tuple[str, ...]:
        return _names(self.labels)

    @property
    def input_columns(self) -> tuple[str, ...]:
        return _names(self.inputs)

    @property
    def file_column(self) -> str | None:
        return self.file if self.file and isinstance(self.file, str) else None

    @property
    def split_column(self) -> str | None:
        return self.split if isinstance(self.split, str) else None


def _names(given: Any) -> tuple[str, ...]:
    if isinstance(given, str):
        return (given,)
    return () if given is None else tuple(given.values() if isinstance(given, Mapping) else given)


def _are_names(given: Any) -> bool:
    names = _names(given) if hasattr(given, "__len__") else ()
    return bool(names) and all(isinstance(name, str) for name in names)


def as_dataset(data: Any) -> Dataset:
    return data if isinstance(data, Dataset) else Dataset(data)
