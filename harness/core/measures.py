"""Read a measure's name, such as "f1:queue=billing", and check it against a kit's fields."""

from collections.abc import Mapping
from dataclasses import replace

from harness.core.grading import YES_AND_NO, Field, Measure, class_name, metric_name
from harness.errors import InputError
from harness.words import suggestion

METRICS = ("accuracy", "precision", "recall", "f1", "macro-f1", "micro-f1", "partial-credit")
_OF_A_CLASS = ("precision", "recall", "f1")


def _unknown(what: str, name: str, known: tuple[str, ...]) -> str:
    return f"unknown {what} {name!r}; {suggestion(name, known, 'use')}"


def _classes(field: Field) -> tuple[str, ...]:
    return tuple(map(class_name, field.kind.choices or field.kind.item().choices))


def _yes_of(field: Field) -> str:
    """The class that a yes/no field's F1 is about. Empty for any other field."""
    names = {class_name(choice).lower(): class_name(choice) for choice in field.kind.choices}
    return next((names[yes] for yes, no in YES_AND_NO.items() if names.keys() == {yes, no}), "")


def _parse(name: str, graded: Mapping[str, Field]) -> Measure:
    """The measure that a name stands for. Its form is METRIC[:FIELD,...][=CLASS]."""
    head, _, label = name.partition("=")
    metric, _, listed = head.partition(":")
    metric = metric_name(metric)
    fields = tuple(field.strip() for field in listed.split(",") if field.strip())
    every = tuple(field.name for field in graded.values() if not field.secondary)
    if not label and listed not in graded and any(listed in _classes(graded[n]) for n in every):
        fields, label = (), listed
    if not metric:
        raise InputError(_unknown("measure", name, METRICS))
    if label and not fields:
        fields = tuple(n for n in every if label.strip() in _classes(graded[n]))
    elif not fields and metric in _OF_A_CLASS and len(every) > 1:
        kinds = [graded[field] for field in every]
        if any(map(_yes_of, kinds)) or all(field.kind.choices for field in kinds):
            one = next(filter(_yes_of, kinds), kinds[0]).name
            mend = f"name one, as in {metric}:{one}, or pool them with {metric}:{','.join(every)}"
            raise InputError(f"the measure {name!r} could be about several fields; {mend}")
    return Measure(name, fields or every, metric=metric, label=label.strip())


def resolve(measure: Measure | str, graded: Mapping[str, Field]) -> Measure:
    """A measure, or its name, with its fields checked and its class filled in."""
    if isinstance(measure, str):
        measure = _parse(measure, graded)
    elif not isinstance(measure, Measure):
        raise InputError(f"a measure is a name or a Measure, not {measure!r}")
    name, metric, label = measure.name, measure.metric, measure.label
    if metric and metric not in METRICS:
        raise InputError(_unknown("measure", metric, METRICS))
    if label and metric not in _OF_A_CLASS:
        raise InputError(f"the measure {name!r} names a class; only precision, recall and f1 can")
    if unknown := set(measure.fields) - graded.keys():
        cause = f"the measure {name!r} counts {min(unknown)}, which is not graded"
        raise InputError(f"{cause}; the graded fields are {', '.join(graded)}")
    if label and len(measure.fields) != 1:
        example = f"{metric}:{next(iter(measure.fields or graded))}={label}"
        raise InputError(f"the measure {name!r} needs the one field of its class, as in {example}")
    if metric not in _OF_A_CLASS or len(measure.fields) != 1:
        return measure
    field = graded[measure.fields[0]]
    classes, label = _classes(field), label or _yes_of(field)
    if not label and field.kind.choices:
        mend = f"name one, as in {metric}:{field.name}={classes[0]}, or use macro-f1 or micro-f1"
        raise InputError(f"the measure {name!r} could be about any class of {field.name}; {mend}")
    if label and classes and label not in classes:
        alike = [known for known in classes if known.casefold() == label.casefold()]
        if len(alike) != 1:
            raise InputError(f"the measure {name!r}: {_unknown('class', label, classes)}")
        label = alike[0]
    return replace(measure, label=label)


def counted_fields(measures: tuple[Measure, ...]) -> dict[str, bool]:
    """The fields whose items must be counted, and whether each value of theirs is a class."""
    counted: dict[str, bool] = {}
    for measure in measures:
        if not measure.metric:
            continue
        by_class = bool(measure.label) or measure.metric in ("accuracy", "macro-f1")
        for name in measure.fields:
            counted[name] = counted.get(name, False) or (by_class and len(measure.fields) == 1)
    return counted
