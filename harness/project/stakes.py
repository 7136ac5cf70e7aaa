"""Stakes that name a field or a label which the kit lacks would price nothing, in silence."""

from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.stakes import Stakes, spelled
from harness.values.annotations import record_of
from harness.values.names import unknown_name


def check_stakes(kit: Kit, stakes: Stakes) -> None:
    graded = [field.name for field in kit.graded]
    for name in sorted(stakes.fields - {*graded}):
        raise InputError(f"the stakes of {kit.name} name the {unknown_name(name, graded, 'field')}")
    for name, expected, got in stakes.listed:
        labels = _labels(kit, name)
        for label in sorted({expected, got} - {*labels, "null"}) if labels else ():
            cause = unknown_name(label, labels, "label")
            raise InputError(f"the stakes of {kit.name} give {name} the {cause}")


def _labels(kit: Kit, name: str) -> list[str]:
    """Empty where the field can take other values too."""
    kind = record_of(kit.answer).entry(name)
    if not all(member.choices for member in kind.members):
        return []
    return [spelled(label) for label in kind.choices]
