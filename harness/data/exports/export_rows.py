"""An export's calls as the rows of a table: one for each document that was answered."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.core.notices import Notice, note, warning
from harness.data.exports.batch_files import joined
from harness.data.exports.calls import Call, read_call
from harness.data.exports.formats import BATCH, Format, first
from harness.data.exports.messages import last_turn, system_prompt, without_template
from harness.data.paths import at_path
from harness.data.rows import Rows, TableRow, find_column
from harness.errors import InputError
from harness.words import first_few, plural, shown

# How a notice counts each kind of record that gives no row.
_PASSED_OVER = {
    "other": ("record that is no model call", "records that are no model calls"),
    "repeated": ("call that is exported twice", "calls that are exported twice"),
    "failed": ("failed call", "failed calls"),
    "model": ("call to another model", "calls to other models"),
    "empty": ("call with no request or no reply", "calls with no request or no reply"),
}


def export_rows(
    form: Format,
    rows: Rows,
    file: Path | None,
    asked: Collection[str],
    model: str,
    notices: list[Notice],
) -> Rows:
    """Rows of `id` and `text`. Other columns must be `asked` for, so no arm sees a reply."""
    read = list(rows)
    yield from (row for row in read if isinstance(row, InputError))
    lines = [row for row in read if isinstance(row, TableRow)]
    places = {row.line: row.place for row in lines}
    if form is BATCH:
        lines = joined(lines, file, notices)
    passed = Counter[str]()
    calls, retries = _with_retries_merged(list(_calls(form, lines, passed)), passed)
    answered = [call for call in calls if call.reply is not None]
    with_text = [call for call in answered if any(text for _, text in call.request)]
    # A batch's replies alone can still be joined to labels, by their ids.
    by_id_alone = form is BATCH and not with_text and "reply" in asked and "text" not in asked
    kept = answered if by_id_alone else with_text
    if not kept:
        raise InputError(f"this is {form.name}, and {_why_empty(form, calls)}")
    passed["empty"] = sum(not call.failed for call in calls) - len(kept)
    kept, texts, other_prompts = _documents(kept)
    if any(name.partition(".")[0] == "reply" for name in asked):
        chosen = _one_model(kept, model)
        passed["model"] = len(kept) - len(chosen)
        kept, texts = [kept[at] for at in chosen], [texts[at] for at in chosen]
    notices += [_summary(form, len(kept), retries, +passed), *other_prompts, *_unpriced(kept)]
    for call, text, reply in zip(kept, texts, _unwrapped([c.reply for c in kept]), strict=True):
        values = {"id": call.id} if call.id is not None else {}
        values |= {} if by_id_alone else {"text": text}
        own = _columns(call, reply)
        for name in asked:
            if not find_column(name, values):
                values |= _asked_for(name, own, call)
        yield TableRow(call.line, values, call.line, place=places.get(call.line, ""))


def _calls(form: Format, lines: Sequence[TableRow], passed: Counter[str]) -> Iterator[Call]:
    seen = set()
    for line in lines:
        try:
            for record in form.records(line.values):
                if not form.is_call(record):
                    passed["other"] += 1
                    continue
                call = read_call(form, record, line.line)
                if call.id is not None and (call.id, call.time, call.failed) in seen:
                    passed["repeated"] += 1
                    continue
                seen.add((call.id, call.time, call.failed))
                yield call
        except (ValueError, TypeError, AttributeError, LookupError, OverflowError) as error:
            cause = f"this cannot be read as {form.name}: {shown(str(error), 100)}"
            raise InputError(cause, line=line.line) from None


def _with_retries_merged(calls: list[Call], passed: Counter[str]) -> tuple[list[Call], int]:
    """The first request, the last reply and the whole cost of each run of calls, and the retries.

    A retry repeats a failed request, or repeats or continues one of its own trace.
    """
    if all(call.time for call in calls):
        calls = sorted(calls, key=lambda call: call.time or 0)
    merged: list[Call] = []
    # By trace and request. A failed call is also found without its trace.
    places: dict[tuple[Any, Any], int] = {}
    for call in calls:
        passed["failed"] += call.failed
        ends = range(len(call.request), 1, -1) if call.trace else ()
        keys = [*((call.trace, call.request[:end]) for end in ends), (None, call.request)]
        place = next((places[key] for key in keys if key in places), None)
        if place is None or not last_turn(call.request) or _are_apart(merged[place], call):
            place = len(merged)
            merged.append(call)
        else:
            merged[place] = _retried(merged[place], call)
        if call.trace:
            places[call.trace, call.request] = place
        if merged[place].failed:
            places[None, call.request] = place
        else:
            places.pop((None, call.request), None)
    return merged, len(calls) - len(merged)


def _are_apart(earlier: Call, later: Call) -> bool:
    """Each request of a batch is its own, even where two of them say the same."""
    return "custom_id" in earlier.record and earlier.id != later.id


def _retried(earlier: Call, later: Call) -> Call:
    usd = None if earlier.usd is None or later.usd is None else earlier.usd + later.usd
    answered = earlier if later.failed else later
    return replace(answered, request=earlier.request, usage=earlier.usage + later.usage, usd=usd)


def _documents(calls: list[Call]) -> tuple[list[Call], list[str], list[Notice]]:
    """The calls of the commonest job, and in each the part of the request that varies."""
    systems = [system_prompt(call.request) for call in calls]
    turns = [last_turn(call.request) for call in calls]
    # A prompt that holds today's date is still the same prompt.
    prompts = [re.sub(r"\d+", "0", system) for system in systems]
    [(usual, times)] = Counter(prompts).most_common(1)
    is_fixed = len(set(turns)) == 1
    if len(set(systems)) > 1 and (is_fixed or 2 * len(set(prompts)) > len(calls) > times):
        parts = zip(without_template(systems), without_template(turns), strict=True)
        return calls, [a if is_fixed else f"{a}\n{b}".strip() for a, b in parts], []
    if is_fixed and len(calls) > 1 and turns[0]:
        raise InputError("every request has the same text; images and files in a log are not read")
    kept = [call for call, prompt in zip(calls, prompts, strict=True) if prompt == usual]
    notices = []
    if others := len(calls) - times:
        text = (
            f"Passed over {plural(others, 'call')} with another system prompt than the commonest, "
            f"{shown(systems[prompts.index(usual)])}. Export each job by itself to compare it."
        )
        notices.append(warning("export-other-prompts", text, calls=others))
    return kept, without_template([last_turn(call.request) for call in kept]), notices


def _one_model(calls: list[Call], model: str) -> Sequence[int]:
    """The places of the calls whose replies are one system's."""
    models = sorted({call.model for call in calls} - {""})
    if len(models) < 2:
        return range(len(calls))
    if not (chosen := find_column(model, models)):
        raise InputError(
            f"several models answered here ({first_few(models, 4)}). Choose one with --recorded "
            f"{models[0]}=FILE or a Recorded arm's `model`, or export each by itself"
        )
    return [place for place, call in enumerate(calls) if call.model == chosen]


def _unwrapped(replies: list[Any]) -> list[Any]:
    """Where every object has the same one field, as {"queue": "tech"}, its value is the answer."""
    names = {name for reply in replies if isinstance(reply, dict) for name in reply}
    if len(names) != 1:
        return replies
    [name] = names
    return [reply.get(name) if isinstance(reply, dict) else reply for reply in replies]


def _columns(call: Call, reply: Any) -> dict[str, Any]:
    return {
        "reply": reply,
        "model": call.model,
        "input_tokens": call.usage.input or None,
        "output_tokens": call.usage.output if call.usage.input else None,
        "usd": call.usd,
        "finish_reason": call.finish,
    }


def _asked_for(name: str, own: dict[str, Any], call: Call) -> dict[str, Any]:
    """One of the table's own columns, or a path into the reply, the record or its metadata."""
    if column := find_column(name, own):
        return {column: own[column]}
    if name.startswith("reply."):
        return {name: at_path({"reply": call.reply}, name)}
    value = at_path(call.record, name)
    if value is None:
        value = first(call.record, f"metadata.{name.replace(' ', '_')}")
    return {} if value is None else {name: value}


def _why_empty(form: Format, calls: Sequence[Call]) -> str:
    if not calls:
        return "it has no call to a model"
    if all(call.failed for call in calls) and form is not BATCH:
        return "every call in it failed"
    return f"no call in it has the text of both its request and its reply; {form.no_content}"


def _summary(form: Format, rows: int, retries: int, passed: Counter[str]) -> Notice:
    text = f"Read as {form.name}: {plural(rows, 'answer')}"
    if retries:
        text += f", with the cost of {plural(retries, 'retry', 'retries')}"
    if passed:
        counted = (plural(count, *_PASSED_OVER[kind]) for kind, count in passed.items())
        text += f". Passed over: {', '.join(counted)}"
    return note("export-read", f"{text}.", format=form.name, rows=rows, retries=retries, **passed)


def _unpriced(calls: Sequence[Call]) -> Iterator[Notice]:
    if unpriced := sorted({c.model for c in calls if c.usd is None and c.usage.input} - {""}):
        text = f"There is no list price for {first_few(unpriced, 4)}."
        yield note("export-no-price", text, models=unpriced)
