"""`harness compare` on a tool's export, which itself says what was asked, answered and paid."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from harness.arms.recorded import LOG_COLUMNS, REPLY
from harness.data.columns import TEXT
from harness.data.table import read_table
from harness.starter.compare_options import CompareOptions
from harness.starter.label_columns import LabelColumn

FIGURES = [name for name in LOG_COLUMNS if name not in (REPLY, "confidence", "stop_reason")]


def with_export_defaults(asked: CompareOptions) -> CompareOptions:
    """Arms read the document, and the replies are the answers: with no labels, field by field."""
    predicted = asked.predicted or [REPLY]
    if not (asked.predicted or asked.labels):
        table = read_table(asked.file, encoding=asked.encoding, expect=[TEXT, REPLY])
        replies = [row.values[REPLY] for row in table.rows]
        objects = [reply for reply in replies if isinstance(reply, dict)]
        if 2 * len(objects) > len(replies):
            predicted = list({f"{REPLY}.{name}": None for reply in objects for name in reply})
    return replace(asked, inputs=asked.inputs or [TEXT], predicted=predicted)


def with_costs(
    source: str | Mapping[str, str], labels: Sequence[LabelColumn]
) -> str | Mapping[str, str]:
    """The columns of an arm that answers with the export's replies, and those of its cost."""
    if isinstance(source, str):
        if source.partition(".")[0] != REPLY:
            return source
        is_value = source != REPLY and len(labels) == 1
        source = {labels[0].field if is_value else REPLY: source}
    return {**{name: name for name in FIGURES}, **source}
