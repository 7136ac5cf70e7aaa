"""`harness compare` on a predictor's log, as an ordinary table and the options that read it.

The floor's own answers are never in that table. Only rows of the audit are scored, since those
that were passed on are the hard ones.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from harness.core.files import digest, write_atomic
from harness.core.notices import Notice, note
from harness.core.pack import Answer
from harness.data.rows import find_column
from harness.errors import InputError
from harness.project import Project
from harness.serving.log import Against, Entry, Log, Shipped, read_log
from harness.starter.compare_options import CompareOptions
from harness.words import plural

SPLIT = "audit_split"
_OWNER_ONLY = 0o700
_ENOUGH_TO_SCORE = 200
# Those of the saved options that need labels, and those that hold with none.
_WITH_LABELS = ("error_cost", "review_cost")
_WITHOUT_LABELS = ("agreement", "volume")


def from_log(project: Project, asked: CompareOptions) -> tuple[CompareOptions, Notice]:
    """Write the table into the project's own folder. An option that the user gave stands."""
    settled = {"--label": asked.labels, "--predicted": asked.predicted, "--split": asked.split}
    for option, given in settled.items():
        if given:
            raise InputError(f"a predictor's log settles {option}; leave it out", file=asked.file)
    log = read_log(asked.file)
    if not (shipped := log.shipped.get(log.entries[-1].saved)):
        cause = "the log has lost the line that describes its job; give the whole file"
        raise InputError(cause, file=asked.file)
    by_label, by_answer = _fair_sample(log, "label"), _fair_sample(log, "answer")
    has_labels = len(by_label) >= len(by_answer)
    if not (sample := by_label if has_labels else by_answer):
        raise InputError(
            "too few rows of the audit have an answer or a label, so nothing can be promised; "
            "`harness watch DIR FILE --sheet rows.csv` lists those that wait",
            file=asked.file,
        )
    if not asked.train:
        sample = _to_score(sample, log, "label" if has_labels else "answer")
    scored = set(map(id, sample))
    rows = _rows(log, shipped, scored, has_labels)
    folder = project.own_folder() / "logs"
    folder.mkdir(mode=_OWNER_ONLY, exist_ok=True)
    table = folder / f"{asked.file.stem}.jsonl"
    write_atomic(table, "".join(json.dumps(row) + "\n" for row in rows))

    audited = sum(entry.audited for entry in log.entries)
    text = (
        f"Of the log's {plural(len(log.entries), 'row')}, {audited:,} were audited, and "
        f"{len(scored):,} of those are scored. {len(rows) - len(scored):,} others have an answer "
        "that is not free code's, to learn from."
    )
    said = note("trained-from-log", text, audited=audited, scored=len(scored), rows=len(rows))
    return _options(replace(asked, file=table), log, shipped, rows, has_labels), said


def _fair_sample(log: Log, against: Against) -> list[Entry]:
    """Audited rows that have an answer, with as large a share of kept rows as the audit had.

    A cap, or a user who gives back only what was passed on, leaves more gaps on one side.
    """
    audited = [entry for entry in log.entries if entry.audited]
    sides = [[e for e in audited if e.is_free], [e for e in audited if not e.is_free]]
    answered = [(len(side), [e for e in side if log.second(e, against)]) for side in sides if side]
    share = min((len(entries) / total for total, entries in answered), default=0)
    return [
        entry
        for total, entries in answered
        for entry in sorted(entries, key=lambda e: digest([e.key, e.time]))[: round(share * total)]
    ]


def _to_score(sample: list[Entry], log: Log, against: Against) -> list[Entry]:
    """Half of the audit teaches, since the rows that were passed on may lack the easy classes.

    More of a small audit is scored, as long as half of all the answered rows are left to teach.
    """
    answered = sum(1 for entry in log.entries if log.second(entry, against))
    if against == "label" and answered == len(sample):
        # With nothing else to learn from, they are cross-fitted.
        return sample
    count = max(len(sample) // 2, min(_ENOUGH_TO_SCORE, answered // 2))
    return sorted(sample, key=lambda entry: digest(["scored", entry.key]))[:count]


def _rows(log: Log, shipped: Shipped, scored: set[int], has_labels: bool) -> list[dict[str, Any]]:
    rows = []
    for entry in log.entries:
        answer, label = log.second(entry, "answer"), log.second(entry, "label")
        key = label if has_labels else answer
        # A row with no key is never scored. On the test side, its logged answer still teaches.
        side = "test" if id(entry) in scored or not key else "train"
        row = {**entry.inputs, **_fields(shipped, key), SPLIT: side}
        if has_labels and answer:
            given = _fields(shipped, answer)
            row[_answers_column(shipped)] = given if len(given) > 1 else next(iter(given.values()))
        if key or answer:
            rows.append(row)
    return rows


def _fields(shipped: Shipped, answer: Answer | None) -> dict[str, Any]:
    return {name: answer.get(name) for name in shipped.fields} if answer else {}


def _answers_column(shipped: Shipped) -> str:
    name = shipped.next_stage
    return name if name and not find_column(name, shipped.fields) else "next_stage"


def _options(
    asked: CompareOptions,
    log: Log,
    shipped: Shipped,
    rows: Sequence[dict[str, Any]],
    has_labels: bool,
) -> CompareOptions:
    fields, column = list(shipped.fields), _answers_column(shipped)
    saved: dict[str, Any] = {
        "inputs": list({name: None for entry in log.entries for name in entry.inputs}),
        "encoder": shipped.options.get("encoder"),
        "split": SPLIT,
        "predicted": fields,
    }
    names: Sequence[str] = _WITHOUT_LABELS
    if has_labels:
        keyed = [row for row in rows if row[SPLIT] == "test" and fields[0] in row]
        is_complete = all(column in row for row in keyed)
        saved |= {"labels": fields, "predicted": [column] if is_complete else None}
        names = (*_WITH_LABELS, "volume") if "error_cost" in shipped.options else _WITH_LABELS
    saved |= {name: shipped.options.get(name) for name in names}
    if saved["predicted"] and (price := shipped.options.get("usd_per_row")) is not None:
        saved["usd_per_row"] = [str(price)]
    unset = CompareOptions(file=asked.file, labels=())
    saved = {n: v for n, v in saved.items() if v and getattr(asked, n) == getattr(unset, n)}
    types = [f"{name}={kind}" for name, kind in shipped.fields.items() if kind]
    return replace(asked, **saved, types=[*types, *asked.types])
