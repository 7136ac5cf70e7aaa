"""Check stakes against a kit. A field or a label that it lacks would silently price nothing."""

from harness.core.kit import Kit
from harness.core.stakes import Stakes, spelled
from harness.errors import InputError
from harness.values.annotations import record_of
from harness.values.names import unknown_name


def check_stakes(kit: Kit, stakes: Stakes) -> None:
    graded = [field.name for field in kit.graded]
    if unknown := stakes.fields - {*graded}:
        cause = unknown_name(min(unknown), graded, "field")
        raise InputError(f"the stakes of {kit.name} name the {cause}")
    for name, expected, got in stakes.listed:
        labels = _labels(kit, name)
        if labels and (unknown := {expected, got} - {*labels, "null"}):
            cause = unknown_name(min(unknown), labels, "label")
            raise InputError(f"the stakes of {kit.name} give {name} the {cause}")


def _labels(kit: Kit, name: str) -> list[str]:
    """A field's labels, or none if it can take other values too."""
    kind = record_of(kit.answer).entry(name)
    if not all(member.choices for member in kind.members):
        return []
    return [spelled(label) for label in kind.choices]
