"""How a key says that several values are right, or that a value is not scored."""

from typing import Any

UNSCORED = "?"


def alternatives(value: Any) -> list[Any] | None:
    """The values of `{"any_of": [...]}`. None for any other value."""
    if isinstance(value, dict) and len(value) == 1 and isinstance(value.get("any_of"), list):
        return list(value["any_of"]) or None
    return None


def first_accepted(value: Any) -> Any:
    """A key's value as one right answer, without the entries that are not scored."""
    if options := alternatives(value):
        return first_accepted(options[0])
    if isinstance(value, dict):
        return {name: first_accepted(item) for name, item in value.items() if item != UNSCORED}
    if isinstance(value, list):
        return [first_accepted(item) for item in value if item != UNSCORED]
    return value
