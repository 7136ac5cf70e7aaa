"""A watch, for the terminal and as JSON."""

from typing import Any

from harness.core.pack import Answer
from harness.report.blocks import Heading, Parts, blocks, table
from harness.report.renderers.terminal import to_terminal
from harness.report.words import percent, plain
from harness.serving.log import Against, Entry
from harness.serving.watch import Gauge, Watch
from harness.words import dollars, plural, written

_EXAMPLES = 5
_ALARMS = {
    "passed_on": "free code answers too few rows",
    "unfamiliar": "too many rows are unlike those that it learned from",
    "changed": "too many free answers differ from {next_stage}'s",
    "wrong": "too many free answers differ from the labels",
}


def as_text(found: Watch) -> str:
    return to_terminal(blocks(_page(found)))


def as_json(found: Watch) -> dict[str, Any]:
    def gauge(one: Gauge) -> dict[str, Any]:
        return {
            **vars(one),
            "flagged": len(one.flagged),
            "alarm": _place(found, one.alarm) if one.alarm else None,
            "examples": [entry.inputs for entry in one.flagged[-_EXAMPLES:]],
        }

    return {
        "alarms": list(found.alarms),
        "rows": len(found.entries),
        "rows_of_other_versions": len(found.log.entries) - len(found.entries),
        "unread": len(found.log.unread),
        "torn_lines": found.log.torn_lines,
        "failed": sum(1 for entry in found.entries if entry.error),
        "audited": sum(entry.audited for entry in found.entries),
        "waiting": len(found.waiting),
        **{name: gauge(one) for name, one in found.gauges.items()},
        "usd_per_row": found.usd_per_row,
        "expected_usd_per_row": found.card.usd_per_row,
        "audit_usd": found.audit_usd,
    }


def _page(found: Watch) -> Parts:
    entries, next_stage = found.entries, plain(found.card.next_stage) or "the next stage"
    for row, name in sorted((_place(found, entry), name) for name, entry in found.alarms.items()):
        cause = _ALARMS[name].format(next_stage=next_stage)
        yield f"ALARM at row {row:,} ({_when(entries[row - 1])}): {cause}."
    if not found.alarms:
        is_checked = found.changed.rows or found.wrong.rows
        yield "No alarm." if is_checked else "No alarm, but no free answer has been checked."
    yield (
        f"{found.card.arm} was given {plural(len(entries), 'row')}, from {_when(entries[0])} to "
        f"{_when(entries[-1])}. A random {sum(entry.audited for entry in entries):,} are the audit."
    )
    lines = [
        _line("Answered by free code", found.passed_on, "row", is_good=True),
        _line(f"Same answer as {next_stage}", found.changed, "checked free answer", is_good=True),
        _line("Wrong free answer", found.wrong, "labelled free answer"),
        _line("Unfamiliar", found.unfamiliar, "row"),
        [
            "Cost of 1,000 rows",
            *map(_thousand, (found.usd_per_row, found.card.usd_per_row)),
            "",
            "",
        ],
    ]
    headings = ["Of all rows", "In the log", "When graded", "Promised", "Measured on"]
    yield table(headings, [line for line in lines if line])
    yield from _remarks(found)
    yield from _differences(found, found.changed, "answer", next_stage)
    yield from _differences(found, found.wrong, "label", "the label")
    if rows := found.unfamiliar.flagged[-_EXAMPLES:]:
        yield Heading("The latest unfamiliar rows")
        yield table(
            ["Row", "Answer"],
            [[_shown(e.inputs), _shown(e.free_answer or e.answer or e.label)] for e in rows],
        )


def _line(name: str, gauge: Gauge, unit: str, *, is_good: bool = False) -> list[str]:
    """Empty if neither measured nor promised. With `is_good`, it shows the rest of the rows."""

    def shown(share: float) -> str:
        return percent(1 - share if is_good else share)

    if gauge.share is None and gauge.limit is None:
        return []
    bound = "at least" if is_good else "at most"
    return [
        name,
        "not measured" if gauge.share is None else shown(gauge.share),
        "" if gauge.expected is None else shown(gauge.expected),
        "nothing" if gauge.limit is None else f"{bound} {shown(gauge.limit)}",
        plural(gauge.rows, unit) if gauge.rows else "",
    ]


def _remarks(found: Watch) -> Parts:
    if found.changed.rows and found.audit_usd is not None:
        yield f"The audit cost another {dollars(found.audit_usd)} in all."
    if found.alarms:
        yield f"To train again, run `harness compare {found.log.file} --save NEW_FOLDER`."
    if waiting := len(found.waiting):
        yield (
            f"No answer or label yet: {plural(waiting, 'audited row')}. Write them out with "
            "--sheet rows.csv, fill it in, and give it back with --answers or --labels."
        )
    if failed := [entry for entry in found.entries if entry.error]:
        yield f"Failed: {plural(len(failed), 'row')}. The last: {plain(failed[-1].error, 200)}"
    if unread := found.log.unread:
        last = plain(unread[-1].error, 200)
        yield f"Left out: {plural(len(unread), 'row')} that could not be read. The last: {last}"
    if others := len(found.log.entries) - len(found.entries):
        yield f"Left out: {plural(others, 'row')} that another saved version answered."
    if torn := found.log.torn_lines:
        yield f"Left out: {plural(torn, 'unfinished line')}."


def _differences(found: Watch, gauge: Gauge, against: Against, source: str) -> Parts:
    if rows := gauge.flagged[-_EXAMPLES:]:
        yield Heading(f"The latest of {plural(len(gauge.flagged), 'difference')} from {source}")
        cells = ([e.inputs, e.free_answer, found.log.second(e, against)] for e in rows)
        headings = ["Row", "Free answer", f"By {source}"]
        yield table(headings, [list(map(_shown, row)) for row in cells])


def _place(found: Watch, entry: Entry) -> int:
    return next(place for place, one in enumerate(found.entries, 1) if one is entry)


def _when(entry: Entry) -> str:
    return f"{entry.time[:16].replace('T', ' ')} UTC"


def _thousand(usd: float | None) -> str:
    return dollars(None if usd is None else 1000 * usd)


def _shown(values: Answer | None) -> str:
    return plain("; ".join(map(written, (values or {}).values())), 60)
