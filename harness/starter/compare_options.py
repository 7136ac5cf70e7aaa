"""The options of `harness compare`, and what each means to a kit."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.calls.services import SERVICES
from harness.core.decoding import read_text
from harness.core.stakes import Stakes
from harness.errors import InputError
from harness.project import Project
from harness.starter.blueprint import arm_name
from harness.starter.label_columns import LabelColumn
from harness.values.names import bare_name
from harness.values.scalars import Boolean, Choice


@dataclass(frozen=True, kw_only=True)
class CompareOptions:
    """The command's options. `harness compare --help` explains each."""

    file: Path
    labels: Sequence[str]
    inputs: Sequence[str] = ()
    file_column: str | None = None
    id: str | None = None
    split: str | None = None
    cluster: str | None = None
    encoding: str | None = None
    train: Path | None = None
    metric: str = "accuracy"
    positive: str | None = None
    predicted: Sequence[str] = ()
    recorded: Sequence[str] = ()
    usd_per_row: float | None = None
    models: Sequence[str] = ()
    prompts: Sequence[Path] = ()
    send: str = "text"
    volume: float | None = None
    error_cost: float | None = None
    false_positive_cost: float | None = None
    false_negative_cost: float | None = None
    margin: float | None = None


def column_or_share(given: str | None) -> str | float | None:
    try:
        return float(given) if given else None
    except ValueError:
        return given


def named_models(project: Project, names: Sequence[str]) -> list[str]:
    """The models' names in the project. One that is given as SERVICE:ID is defined here."""
    tables = {}
    for name in names:
        service, _, id = name.partition(":")
        if id and service in SERVICES:
            tables[name] = {"service": service, "model": id}
    project.define_models({arm_name(table["model"]): table for table in tables.values()})
    named = (arm_name(tables[name]["model"]) if name in tables else name for name in names)
    return list(dict.fromkeys(project.models.get(name).name for name in named))


def recorded_answers(asked: CompareOptions) -> Mapping[str, str]:
    """By arm, the column or the file that holds its answers."""
    for column in asked.predicted:
        if bare_name(column) in map(bare_name, asked.labels):
            raise InputError(f"{column} holds the right answers, so it cannot be --predicted too")
    found = [(arm_name(column), column) for column in asked.predicted]
    for given in asked.recorded:
        name, _, file = given.partition("=")
        if not (name and file):
            raise InputError(f"--recorded takes NAME=FILE, and not {given!r}")
        if not Path(file).is_file():
            raise InputError("no such file", file=file)
        found.append((arm_name(name), str(Path(file).resolve())))
    if len(dict(found)) < len(found):
        raise InputError("two sets of answers have the same name")
    return dict(found)


def own_prompts(asked: CompareOptions) -> dict[str, str]:
    prompts = {arm_name(path.stem): read_text(path) for path in asked.prompts}
    # With --out, each becomes a name in Python, which has no hyphen.
    names = {name.replace("-", "_") for name in prompts}
    if len(names) < len(asked.prompts) or (prompts and not asked.models):
        raise InputError("--prompt needs a --model, and each prompt a file name of its own")
    return prompts


def headline_measure(asked: CompareOptions, labels: Sequence[LabelColumn]) -> str:
    one_of = len(labels) == 1 and isinstance(labels[0].type, Choice)
    if one_of and asked.metric.lower() in ("f1", "precision", "recall"):
        return f"{asked.metric}:{labels[0].field}={_classes(asked, labels)[0]}"
    return asked.metric


def stakes_of(asked: CompareOptions, labels: Sequence[LabelColumn]) -> Stakes | None:
    costs = asked.false_positive_cost, asked.false_negative_cost
    if costs == (None, None) and asked.error_cost is None:
        if asked.volume:
            raise InputError("--volume needs the cost of a mistake, such as --error-cost 5")
        return None
    mistakes: dict[tuple[object, ...], float] = {}
    if costs != (None, None):
        if None in costs and asked.error_cost is None:
            raise InputError("give both --false-positive-cost and --false-negative-cost")
        name, (positive, negatives) = labels[0].field, _classes(asked, labels)
        for other in negatives:
            if asked.false_positive_cost is not None:
                mistakes[name, other, positive] = asked.false_positive_cost
            if asked.false_negative_cost is not None:
                mistakes[name, positive, other] = asked.false_negative_cost
    return Stakes(volume=asked.volume or Stakes.volume, wrong=asked.error_cost, mistakes=mistakes)


def _classes(asked: CompareOptions, labels: Sequence[LabelColumn]) -> tuple[object, list[object]]:
    """The positive label, and the others."""
    if len(labels) == 1 and labels[0].type == Boolean():
        return True, [False]
    if len(labels) > 1 or not labels[0].choice:
        raise InputError("a false positive needs one label column of choices; use --error-cost")
    choices = labels[0].choice.labels
    positive = next((c for c in choices if str(c).lower() == str(asked.positive).lower()), None)
    if positive is None:
        listed = ", ".join(map(json.dumps, choices[:10]))
        raise InputError(f"say which label is the positive one with --positive: {listed}")
    return positive, [choice for choice in choices if choice != positive]
