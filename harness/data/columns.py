"""What each column of a table is for: an input, a label, or neither."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from harness.core.kit import Kit
from harness.data.dataset import Dataset
from harness.data.keys import key_column_named, key_columns
from harness.data.rows import find_column
from harness.errors import InputError
from harness.values.names import bare_name, field_named, unknown_name

TEXT = "text"
# What pandas calls a column of row numbers that it wrote and read again.
_ROW_NUMBERS = "unnamed0"


@dataclass(frozen=True)
class ColumnUses:
    """What a row's columns are for. A mapping leads from a pack's name to the table's own."""

    inputs: dict[str, str]
    labels: dict[str, str]
    hidden: dict[str, str]
    split: str | None
    cluster: str | None
    # Named like an answer field, and neither a label nor an input.
    unused: tuple[str, ...]


def columns_of_labels(kit: Kit, dataset: Dataset) -> dict[str, str]:
    """The column that `labels` names for each of the key's fields."""
    known = [name for name, column in key_columns(kit).items() if column.is_answer]
    if isinstance(dataset.labels, Mapping):
        for name in dataset.labels:
            if not key_column_named(kit, name):
                raise InputError(f"`labels` has the {unknown_name(name, known, 'answer field')}")
        return {key_column_named(kit, n) or n: column for n, column in dataset.labels.items()}
    fields, columns = {}, dataset.label_columns
    only = kit.graded[0].column if len(columns) == len(kit.graded) == 1 else ""
    for column in columns:
        if not (name := key_column_named(kit, column) or only):
            raise InputError(
                f"the label {column} is named like no answer field ({', '.join(known)}); "
                f'give `labels` the column of each field, as in {{"{known[0]}": "{column}"}}'
            )
        fields[name] = column
    return fields


def names_in(dataset: Dataset, hidden: Collection[str] = ()) -> list[str]:
    """The columns that the user has named for a use other than as an input."""
    return [*dataset.label_columns, *filter(None, (dataset.split_column, dataset.cluster)), *hidden]


def arrange(
    kit: Kit, dataset: Dataset, names: Collection[str], hidden: Collection[str] = ()
) -> ColumnUses:
    """Give each of a row's columns its use. One that the row lacks is left out."""

    def found(wanted: Mapping[str, str]) -> dict[str, str]:
        return {name: at for name, column in wanted.items() if (at := find_column(column, names))}

    for name in dataset.input_columns:
        if field_named(name, list({*names_in(dataset, hidden)})):
            raise InputError(f"{name} cannot be an input, since it has a use that no arm may see")
    inputs = found({name: name for name in dataset.input_columns})
    labels = found(columns_of_labels(kit, dataset))
    taken = {find_column(name, names) for name in names_in(dataset, hidden)} | {*inputs.values()}
    unused = []
    for column in names:
        if column in (*taken, "id", TEXT) or not (field := key_column_named(kit, column)):
            continue
        if field in labels or (dataset.labels and key_columns(kit)[field].is_answer):
            unused.append(column)
        else:
            labels[field] = column
    if dataset.inputs is None:
        taken |= {*labels.values(), *unused, dataset.id and find_column(dataset.id, names)}
        if "id" not in names:
            taken |= {name for name in names if bare_name(name) == _ROW_NUMBERS}
        inputs = {name: name for name in names if name == "id" or name not in taken}
    elif "id" in names:
        inputs = {"id": "id", **inputs}
    split, cluster = (n and find_column(n, names) for n in (dataset.split_column, dataset.cluster))
    return ColumnUses(inputs, labels, found({n: n for n in hidden}), split, cluster, tuple(unused))
