"""Stakes that name a field or a label which the kit lacks would price nothing, in silence."""

from types import NoneType
from typing import Any

from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.stakes import Stakes, spelled
from harness.data.values import choices_of, options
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
    if (declared := kit.answer.model_fields.get(name)) is None:
        return []
    annotation: Any = declared.annotation
    kinds = [kind for kind in options(annotation) if kind is not NoneType]
    each = [(True, False) if kind is bool else choices_of(kind) for kind in kinds]
    return [spelled(label) for labels in each for label in labels] if all(each) else []
