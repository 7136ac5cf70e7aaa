"""Put values through an answer type. A field that does not fit costs no other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from harness.errors import InputError
from harness.values.annotations import record_of
from harness.values.containers import RecordValue
from harness.values.misfits import Misfit, as_misfit
from harness.values.numbers import has_two_readings
from harness.values.options import ParseOptions
from harness.values.plain import jsonable
from harness.values.validators import has_own_rules, reads_raw, run_all, run_by_field, run_on_part


@dataclass(slots=True)
class TypedFields:
    """The values that fit, as plain JSON, and why each of the others does not."""

    fields: dict[str, Any]
    faults: dict[str, Misfit] = field(default_factory=dict)
    # The values that do not fit, as they came.
    as_given: dict[str, Any] = field(default_factory=dict)

    @property
    def misfits(self) -> dict[str, str]:
        """The faults in words, as a row stores them."""
        return {name: fault.cause for name, fault in self.faults.items()}


def validate(
    model: type[BaseModel],
    given: Mapping[str, Any],
    options: ParseOptions,
    *,
    keep_undeclared: bool = False,
) -> TypedFields:
    """Coerce some of a model's fields, and run its validators on them.

    A validator is only ever given a value as it came or coerced, and never its own output.
    With `keep_undeclared`, a nested object keeps the names that its type does not declare.
    """
    kinds = record_of(model).fields
    # Each field's spelling to try first, and the one to try if that is refused.
    values, fallbacks = {}, {}
    unparsed, faults = {}, {}
    for name, value in given.items():
        try:
            coerced = kinds[name].coerce(value, options)
        except InputError as error:
            # The type's own validators may still know the spelling.
            unparsed[name], coerced = as_misfit(error), value
            if unparsed[name].code == "misread" and not reads_raw(model, name):
                faults[name] = unparsed[name]
                continue
        if reads_raw(model, name) and not has_two_readings(str(value)):
            values[name], fallbacks[name] = value, coerced
        else:
            values[name], fallbacks[name] = coerced, value

    fields = None if faults else run_all(model, values)
    if not isinstance(fields, dict):
        values, fields, refusals = _each_field(model, values, fallbacks)
        faults |= {name: unparsed.get(name, refusal) for name, refusal in refusals.items()}
        required = {name for name, info in model.model_fields.items() if info.is_required()}
        if not faults and required <= values.keys():
            fields = run_all(model, values)
        elif has_own_rules(model):
            fields |= run_on_part(model, {name: values[name] for name in fields})
    if isinstance(fields, Exception):
        return TypedFields({}, dict.fromkeys(given, as_misfit(fields)))
    plain = {name: jsonable(value) for name, value in fields.items()}
    if keep_undeclared:
        plain = {name: _with_undeclared(value, values.get(name)) for name, value in plain.items()}
    return TypedFields(plain, faults)


def _each_field(
    model: type[BaseModel], values: dict[str, Any], fallbacks: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Misfit]]:
    """Validate field by field: the spellings that were used, what passed, and what did not."""
    results = run_by_field(model, values)
    refused = {name: result for name, result in results.items() if isinstance(result, Exception)}
    if retries := {n: fallbacks[n] for n in refused if fallbacks[n] is not values[n]}:
        values = values | retries
        results = run_by_field(model, values)
    passed, refusals = {}, {}
    for name, result in results.items():
        if isinstance(result, Exception):
            refusals[name] = as_misfit(refused.get(name, result))
        else:
            passed[name] = result
    return values, passed, refusals


def _with_undeclared(checked: Any, given: Any) -> Any:
    """A checked value, with the names inside it that its type does not declare put back."""
    if isinstance(checked, list) and isinstance(given, list) and len(checked) == len(given):
        return list(map(_with_undeclared, checked, given))
    if not (isinstance(checked, dict) and isinstance(given, dict)):
        return checked
    more = given.undeclared if isinstance(given, RecordValue) else ()
    kept = {name: _with_undeclared(item, given.get(name)) for name, item in checked.items()}
    return kept | {name: jsonable(given[name]) for name in more if name not in kept}
