"""A baseline's file: a line for each pack, with a cell for each arm. Nothing of a row is lost.

    head  {"kit", "model", "checks": [id], "classes": bool, "arms": {name: its usual values}}
    line  [pack, input, opening, [expected, for each check], cell..., {more about the pack}]
    cell  [mark for each check..., confidence, [call], {any other part of the row}]

A mark is true if right, else what the arm gave: a string, or any other value in a list. What
follows the marks is there only if set. A cell is null where the arm has no row, and is another
arm's name where a chain gave that stage's result.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from harness.records.formats import compact
from harness.records.rows import Row, load_row, row_values

Values = dict[str, Any]

_ABOUT_PACK = ("probe", "repeat", "family", "slices", "cluster", "asked")
# Mappings that a paid arm's rows mostly share.
_PROVENANCE = ("parts", "part_sizes", "settings")
# What varies most comes first, since a call ends where the rest of it is as usual.
_CALL = (
    *("key", "digest", "latency_ms", "fresh", "output", "usd"),
    *("cached", "cache_write", "date", "finish", "max_tokens"),
)


def dump_table(rows: Sequence[Row]) -> tuple[Values, list[str]]:
    """The head and the lines, for the rows of one kit and model in the order of their ids."""
    by_arm: dict[str, list[Row]] = defaultdict(list)
    # Arms that were accepted on different versions of a pack get a line each.
    by_pack: dict[tuple[Any, ...], dict[str, Values]] = defaultdict(dict)
    for row in rows:
        by_arm[row.arm].append(row)
        values = row_values(row)
        for name in ("kit", "model", "arm", "pack", "input", *_ABOUT_PACK):
            values.pop(name, None)
        about = (getattr(row, name) for name in _ABOUT_PACK)
        by_pack[row.pack, row.input, *about][row.arm] = values
    graded = [own for arms in by_pack.values() for own in arms.values() if "checks" in own]
    head = {
        "kit": rows[0].kit,
        "model": rows[0].model,
        "checks": _commonest(tuple(own["checks"]) for own in graded) or (),
        "classes": bool(_majority(["counts" in own for own in graded])),
        "arms": {arm: _usual(own) for arm, own in by_arm.items()},
    }
    return head, [compact(_dump_line(head, pack, by_pack[pack])) for pack in sorted(by_pack)]


def load_line(head: Values, line: list[Any], only: str = "") -> Iterator[Row]:
    """The rows of one line: every arm's, or `only` one arm's."""
    pack, input, opening, key, *rest = line
    about = rest.pop() if isinstance(rest[-1], dict) else {}
    shared = {"kit": head["kit"], "model": head["model"], "pack": pack, "input": input, **about}
    cells = dict(zip(head["arms"], rest, strict=True))
    for arm, cell in cells.items():
        if cell is None or only not in ("", arm):
            continue
        if isinstance(cell, str):
            values = _load_cell(head, cell, cells[cell], opening, key) | {"answered_by": cell}
        else:
            values = _load_cell(head, arm, cell, opening, key)
        yield load_row({**shared, "arm": arm, **values})


def _commonest(values: Iterable[Hashable]) -> Any:
    return next((value for value, _ in Counter(values).most_common(1)), None)


def _majority(values: Sequence[Hashable]) -> Any:
    """The value that more than half have, or None."""
    value = _commonest(values)
    return value if 2 * values.count(value) > len(values) else None


def _usual(rows: Sequence[Row]) -> Values:
    """What most of an arm's paid rows share. A value that varies is None."""
    paid = [row for row in rows if row.calls]
    if not paid:
        return {}
    calls = [call for row in paid for call in row.calls]
    usual = {"call": {name: _majority([getattr(c, name) for c in calls]) for name in _CALL[2:]}}
    for part in _PROVENANCE:
        found = [getattr(row, part) for row in paid]
        names = _commonest(map(tuple, found))
        usual[part] = {name: _majority([own.get(name) for own in found]) for name in names}
    return usual


def _dump_line(head: Values, identity: tuple[Any, ...], arms: Mapping[str, Values]) -> list[Any]:
    pack, input, *about = identity
    opening = next((own["opening"] for own in arms.values() if "opening" in own), "")
    key = [_expected(id, list(arms.values())) for id in head["checks"]]
    line = [pack, input, opening, key]
    for arm in head["arms"]:
        own = arms.get(arm)
        stage = own.get("answered_by", "") if own else ""
        if own is None:
            line.append(None)
        elif stage in arms and "answered_by" not in arms[stage] and _repeats(own, arms[stage]):
            line.append(stage)
        else:
            line.append(_dump_cell(head, arm, own, opening, key))
    more = {name: value for name, value in zip(_ABOUT_PACK, about, strict=True) if value}
    return [*line, more] if more else line


def _repeats(chain: Values, stage: Values) -> bool:
    return chain == stage | {"answered_by": chain["answered_by"]}


def _expected(id: str, arms: Sequence[Values]) -> Any:
    """The key's value, as a miss has it, or else as the class that a right answer counted for."""
    for own in arms:
        if (check := own.get("checks", {}).get(id, True)) is not True:
            return check[2]
    classes = (
        name for own in arms for name in own.get("counts", {}).get(id, {}).get("classes", ())
    )
    return next(classes, None)


def _marks(ids: Sequence[str], checks: Values, key: Sequence[Any]) -> list[Any]:
    """All are None where the checks are not the head's, on this key."""
    marks: list[Any] = []
    if tuple(checks) == ids:
        for check, expected in zip(checks.values(), key, strict=True):
            if check is True:
                marks.append(True)
            elif not check[0] and check[2] == expected:
                marks.append(check[1] if isinstance(check[1], str) else [check[1]])
    return marks if len(marks) == len(ids) else [None] * len(ids)


def _implied(head: Values, marks: Sequence[Any], opening: str, key: Sequence[Any]) -> Values:
    """The parts of a row that follow from its marks."""
    values: Values = {"status": "answered"}
    if not marks or marks[0] is None:
        return values
    checks: Values = {}
    counts: Values = {}
    for id, mark, expected in zip(head["checks"], marks, key, strict=True):
        if mark is True:
            checks[id] = True
            if head["classes"]:
                counts[id] = {"credit": 1.0, "classes": {_class(expected): [1, 0, 0]}}
        else:
            (got,) = [mark] if isinstance(mark, str) else mark
            checks[id] = [False, got, expected]
            if head["classes"]:
                classes = {_class(got): [0, 1, 0], _class(expected): [0, 0, 1]}
                counts[id] = {"credit": 0.0, "classes": dict(sorted(classes.items()))}
            if opening:
                values["opening"] = opening
    values["checks"] = checks
    if head["classes"]:
        values["counts"] = counts
    return values


def _class(value: Any) -> str:
    return value if isinstance(value, str) else compact(value)


def _dump_cell(head: Values, arm: str, values: Values, opening: str, key: list[Any]) -> list[Any]:
    cell = _marks(head["checks"], values.get("checks", {}), key)
    implied = _implied(head, cell, opening, key)
    rest = {name: value for name, value in values.items() if implied.get(name) != value}
    rest |= {name: None for name in implied if name not in values}
    if "confidence" in rest:
        cell.append(rest.pop("confidence"))
    if "calls" in rest:
        usual = head["arms"][arm]
        cell.append([_dump_call(call, usual["call"]) for call in rest.pop("calls")])
        for part in _PROVENANCE:
            own = rest.pop(part, {})
            varying = [own.get(name) for name, value in usual[part].items() if value is None]
            if list(_filled(usual[part], varying).items()) != list(own.items()):
                rest[part] = own
            elif varying:
                rest[part] = varying
    return [*cell, rest] if rest else cell


def _load_cell(head: Values, arm: str, cell: list[Any], opening: str, key: list[Any]) -> Values:
    count, usual = len(head["checks"]), head["arms"][arm]
    values = _implied(head, cell[:count], opening, key)
    for item in cell[count:]:
        if isinstance(item, dict):
            values |= item
        elif isinstance(item, list):
            values["calls"] = [usual["call"] | dict(zip(_CALL, c, strict=False)) for c in item]
        else:
            values["confidence"] = float(item)
    if "calls" in values:
        for part in _PROVENANCE:
            if isinstance(varying := values.get(part, []), list):
                values[part] = _filled(usual[part], varying)
    return {name: value for name, value in values.items() if value is not None}


def _dump_call(call: Values, usual: Values) -> list[Any]:
    names = list(_CALL)
    while names[-1] in usual and call[names[-1]] == usual[names[-1]]:
        names.pop()
    return [call[name] for name in names]


def _filled(usual: Values, varying: Sequence[Any]) -> Values:
    gaps = [name for name, value in usual.items() if value is None]
    return usual | dict(zip(gaps, varying, strict=True))
