"""The options of `harness compare`, and what each means to a kit."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.calls.services import SERVICES
from harness.core.decoding import read_text
from harness.core.grading import class_name, metric_name
from harness.core.stakes import Stakes
from harness.data.rows import find_column
from harness.errors import InputError
from harness.project import Project
from harness.starter.blueprint import arm_name
from harness.starter.label_columns import LabelColumn
from harness.values.names import bare_name, column_name, unknown_name
from harness.values.options import FROM_AN_ARM, ParseOptions
from harness.values.scalars import Boolean


@dataclass(frozen=True, kw_only=True)
class CompareOptions:
    """The command's options. `harness compare --help` explains each."""

    file: Path
    labels: Sequence[str]
    types: Sequence[str] = ()
    inputs: Sequence[str] = ()
    file_column: str | None = None
    id: str | None = None
    split: str | None = None
    cluster: str | None = None
    encoding: str | None = None
    train: Path | None = None
    metric: str = "accuracy"
    positive: str | None = None
    encoder: str = ""
    predicted: Sequence[str] = ()
    recorded: Sequence[str] = ()
    usd_per_row: Sequence[str] = ()
    map: Sequence[str] = ()
    models: Sequence[str] = ()
    prompts: Sequence[Path] = ()
    send: str = "text"
    teach: int = 0
    volume: float | None = None
    error_cost: float | None = None
    false_positive_cost: float | None = None
    false_negative_cost: float | None = None
    review_cost: float | None = None
    margin: float | None = None
    agreement: float | None = None
    current: str | None = None
    # Whether a prompt that is written for the first time may quote rows.
    examples: bool = True
    # For `harness label`: `labels` are columns to fill, and `choices` lists what they may hold.
    to_label: bool = False
    choices: Sequence[str] = ()


def settle_agreement(asked: CompareOptions) -> CompareOptions:
    """With no labels, `agreement` is set, and the log's columns stand in for them."""
    if asked.labels:
        if asked.agreement:
            raise InputError("--agreement is for a log with no labels; leave it or --label out")
        return asked
    if not asked.predicted:
        raise InputError(
            "name the column of right answers with --label, or that of a model's with --predicted"
        )
    need_labels = {
        "--recorded": asked.recorded or None,
        "--model": asked.models or None,
        "--map": asked.map or None,
        "--metric": None if asked.metric == CompareOptions.metric else asked.metric,
        "--positive": asked.positive,
        "--margin": asked.margin,
        "--error-cost": asked.error_cost,
        "--false-positive-cost": asked.false_positive_cost,
        "--false-negative-cost": asked.false_negative_cost,
    }
    for option, given in need_labels.items():
        if given is not None:
            raise InputError(f"{option} needs right answers; name their column with --label")
    return replace(asked, labels=asked.predicted, agreement=asked.agreement or 0.95)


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
    if asked.agreement:
        # Several columns are the fields of one log's answer.
        name = _log_name(asked.predicted[0]) if len(asked.predicted) == 1 else "log"
        return {name: asked.predicted[0]}
    for column in asked.predicted:
        if bare_name(column) in map(bare_name, asked.labels):
            raise InputError(f"{column} holds the right answers, so it cannot be --predicted too")
    found = [(_log_name(column), column) for column in asked.predicted]
    for given in asked.recorded:
        name, _, file = given.partition("=")
        if not (name and file):
            raise InputError(f"--recorded takes NAME=FILE, and not {given!r}")
        if not Path(file).is_file():
            raise InputError("no such file", file=file)
        if asked.file.exists() and asked.file.samefile(file):
            raise InputError("this holds the key; name its answers with --predicted", file=file)
        found.append((_log_name(name), str(Path(file).resolve())))
    if len(dict(found)) < len(found):
        raise InputError("two sets of answers have the same name")
    return dict(found)


def current_name(asked: CompareOptions) -> str | None:
    """The arm that --current means. A log or a model may be spelled as its own option has it."""
    if asked.current and asked.current in asked.models:
        service, _, id = asked.current.partition(":")
        return arm_name(id if id and service in SERVICES else asked.current)
    logs = list(recorded_answers(asked))
    return asked.current and (find_column(_log_name(asked.current), logs) or asked.current)


def _log_name(text: str) -> str:
    """An arm's name from a heading, in the heading's own script."""
    # Underscores stay, and any other gap becomes a hyphen.
    parts = (column_name(part).replace("_", "-") for part in text.split("_"))
    return (arm_name(text) if text.isascii() else "_".join(filter(None, parts))) or "log"


def log_prices(asked: CompareOptions) -> dict[str, float]:
    """By arm, the price of a row. A bare price serves each log that has none of its own."""
    logs, prices = list(recorded_answers(asked)), dict[str, float]()
    for given in asked.usd_per_row:
        name, _, figure = given.rpartition("=")
        try:
            usd = float(figure)
        except ValueError:
            usd = math.nan
        if not 0 <= usd < math.inf:
            raise InputError(f"--usd-per-row takes dollars, as 0.002 or gpt=0.002, not {given!r}")
        log = find_column(_log_name(name), logs) if name else ""
        if log is None:
            raise InputError(f"--usd-per-row: {unknown_name(name, logs, 'log')}")
        if prices.setdefault(log, usd) != usd:
            each = " ".join(f"--usd-per-row {log}=USD" for log in logs or ["NAME"])
            raise InputError(f"give each log one price, by name: {each}")
    return {log: prices.get(log, prices.get("", 0)) for log in logs if prices.keys() & {log, ""}}


def word_map(asked: CompareOptions, labels: Sequence[LabelColumn]) -> dict[str, str]:
    """What the logs' words mean in the key."""
    logs, words = len(recorded_answers(asked)), dict[str, str]()
    if asked.map and not logs:
        raise InputError("--map is for the answers in --predicted or --recorded")
    closed = [node for label in labels for node in label.type.walk() if node.choices]
    for pair in asked.map:
        # Either side may be a label such as <=50K.
        if not (found := re.fullmatch(r"(.+?)(?<![<>])=(.+)", pair)):
            raise InputError(f"--map takes GIVEN=LABEL, and not {pair!r}")
        given, label = found[1].strip(), found[2].strip()
        if words.setdefault(given, label) != label:
            raise InputError(f"--map gives {given!r} two meanings")
        if logs > 1 and any(node.fits(given, FROM_AN_ARM) for node in closed):
            cause = f"{given!r} is a word of the key too, so --map {pair} may suit only one log"
            raise InputError(f"{cause}; compare them one at a time")
    return words


def own_prompts(asked: CompareOptions) -> dict[str, str]:
    prompts = {arm_name(path.stem): read_text(path) for path in asked.prompts}
    # With --out, each becomes a name in Python, which has no hyphen.
    names = {name.replace("-", "_") for name in prompts}
    if len(names) < len(asked.prompts) or (prompts and not asked.models):
        raise InputError("--prompt needs a --model, and each prompt a file name of its own")
    return prompts


def headline_measure(asked: CompareOptions, labels: Sequence[LabelColumn]) -> str:
    one_of = len(labels) == 1 and labels[0].type.choices and labels[0].type != Boolean()
    if metric_name(asked.metric) in ("f1", "precision", "recall") and (asked.positive or one_of):
        return f"{asked.metric}:{labels[0].field}={class_name(_classes(asked, labels)[0])}"
    if asked.positive:
        # A misspelt label is refused even where the measure does not depend on it.
        _classes(asked, labels)
    return asked.metric


def stakes_of(asked: CompareOptions, labels: Sequence[LabelColumn]) -> Stakes | None:
    costs = asked.false_positive_cost, asked.false_negative_cost
    if asked.review_cost is not None and asked.agreement:
        raise InputError("--review-cost needs labels, to tell what a person would put right")
    if costs == (None, None) and asked.error_cost is None:
        if asked.review_cost is not None:
            raise InputError("--review-cost needs a wrong field's cost, such as --error-cost 5")
        if asked.volume and not asked.agreement:
            raise InputError("--volume needs a wrong field's cost, such as --error-cost 5")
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
    kind = next((node for node in labels[0].type.walk() if node.choices), None)
    if len(labels) > 1 or kind is None:
        raise InputError("a positive label needs one label column, of choices or of yes and no")
    said = asked.positive or "yes"
    positive = kind.coerce(said, ParseOptions()) if kind.fits(said, ParseOptions()) else None
    if positive is None:
        listed = json.dumps(kind.choices[:10], ensure_ascii=False)[1:-1]
        raise InputError(f"say which label is the positive one with --positive: {listed}")
    return positive, [choice for choice in kind.choices if choice != positive]
