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
    "passed_on": "free code keeps fewer rows",
    "unfamiliar": "more rows are unfamiliar",
    "changed": "more free answers differ from the next stage's",
    "wrong": "more free answers differ from the labels",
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
    entries, costs = found.entries, (found.usd_per_row, found.card.usd_per_row)
    for name, entry in found.alarms.items():
        row = _place(found, entry)
        yield f"ALARM at row {row:,} ({entry.time}): {_ALARMS[name]} than promised."
    if not found.alarms:
        is_checked = found.changed.rows or found.wrong.rows
        yield "No alarm." if is_checked else "No alarm, but no free answer has been checked."
    yield (
        f"{found.card.arm} was given {plural(len(entries), 'row')} from {entries[0].time} to "
        f"{entries[-1].time}, and {sum(entry.audited for entry in entries):,} were audited."
    )
    yield table(
        ["Of all rows", "Now", "When graded", "Promised", "Stands on"],
        [
            _line("Kept free", found.passed_on, "row", is_good=True),
            _line("Same as the next stage", found.changed, "checked free answer", is_good=True),
            _line("Free and wrong by a label", found.wrong, "labelled free answer"),
            _line("Unfamiliar", found.unfamiliar, "row"),
            ["Cost of 1,000", *map(_thousand, costs), "", ""],
        ],
    )
    yield from _remarks(found)
    yield from _differences(found, found.changed, "answer", "Next stage")
    yield from _differences(found, found.wrong, "label", "Label")
    if rows := found.unfamiliar.flagged[-_EXAMPLES:]:
        yield Heading("The latest unfamiliar rows")
        yield table(
            ["Row", "Answer"],
            [[_shown(e.inputs), _shown(e.free_answer or e.answer or e.label)] for e in rows],
        )


def _line(name: str, gauge: Gauge, unit: str, *, is_good: bool = False) -> list[str]:
    """With `is_good`, it shows the rest of the rows, whose share should stay high."""

    def shown(share: float) -> str:
        return percent(1 - share if is_good else share)

    bound = "at least" if is_good else "at most"
    return [
        name,
        "not measured" if gauge.share is None else shown(gauge.share),
        "" if gauge.expected is None else shown(gauge.expected),
        "nothing" if gauge.limit is None else f"{bound} {shown(gauge.limit)}",
        plural(gauge.rows, unit) if gauge.rows else "",
    ]


def _remarks(found: Watch) -> Parts:
    if found.changed.rows:
        yield f"The audit's cost, besides: {dollars(found.audit_usd)}."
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


def _differences(found: Watch, gauge: Gauge, against: Against, heading: str) -> Parts:
    if rows := gauge.flagged[-_EXAMPLES:]:
        yield Heading(f"The latest of {plural(len(gauge.flagged), 'difference')}")
        cells = ([e.inputs, e.free_answer, found.log.second(e, against)] for e in rows)
        yield table(["Row", "Free answer", heading], [list(map(_shown, row)) for row in cells])


def _place(found: Watch, entry: Entry) -> int:
    return next(place for place, one in enumerate(found.entries, 1) if one is entry)


def _thousand(usd: float | None) -> str:
    return dollars(None if usd is None else 1000 * usd)


def _shown(values: Answer | None) -> str:
    return plain("; ".join(map(written, (values or {}).values())), 60)
