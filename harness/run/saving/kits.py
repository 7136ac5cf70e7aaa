"""A kit in a saved folder: as data where it can be, and else as the name of its module."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from harness.arms.chain import Chain
from harness.arms.source_print import source_print
from harness.core.arms import Arm
from harness.core.contract import json_schema
from harness.core.files import digest
from harness.core.kit import Kit
from harness.errors import InputError
from harness.project.loading import shipped_kits
from harness.run.saving.manifest import Manifest, SavedKit
from harness.values.annotations import record_of
from harness.values.as_data import HasCode, type_as_data, type_from_data

# The parts of a kit that bear on the answer to a new pack.
_CODE = ("parse", "refuse", "station", "reader", "evidence", "guardrails", "notes")


@dataclass(frozen=True)
class Absent(Arm):
    """A stand-in for arms that were not saved: a kit needs a floor, and hides logs' columns."""

    name: str
    columns: tuple[str, ...] = ()
    paid: bool = False
    answers_new_packs = False


def saved_kit(kit: Kit, own: Sequence[Arm]) -> SavedKit:
    """`own` are the stages that only the user's code can run."""
    parts = [f"the arm {arm.name}" for arm in own]
    parts += [f"the kit's `{part}`" for part in _CODE if getattr(kit, part)]
    if not all(isinstance(field, str) for field in kit.fields):
        parts.append("the kit's `fields`")
    if (answer := _answer_as_data(kit)) is None:
        parts.append("the answer type")
    if not parts:
        graded = tuple(field.name for field in kit.graded)
        return SavedKit(name=kit.name, about=kit.about, answer=answer, graded=graded)
    if not (module := _module_of(kit, own)):
        raise InputError(
            f"{parts[0]} is your own code, so a saved folder can only name its module, and the kit "
            "is in none. Define the Kit, with this arm, at the top of a .py file, and import it"
        )
    code = _code_print(kit, own)
    return SavedKit(name=kit.name, about=kit.about, module=module, schema=_schema(kit), code=code)


def _answer_as_data(kit: Kit) -> dict[str, Any] | None:
    # A type that contains itself has no schema.
    with suppress(HasCode, ValueError):
        schema = json_schema(kit.answer, converted=True)
        data = type_as_data(record_of(kit.answer))
        if json_schema(type_from_data(data).python_type, converted=True) == schema:
            return data
    return None


def _schema(kit: Kit) -> str:
    return digest({name: kind.description for name, kind in record_of(kit.answer).fields.items()})


def _code_print(kit: Kit, own: Sequence[Arm]) -> str:
    functions = [
        getattr(arm, part, None) for arm in own for part in ("answer", "requests", "__class__")
    ]
    return source_print([*functions, *(getattr(kit, part) for part in _CODE)])


def _module_of(kit: Kit, own: Sequence[Arm]) -> str:
    """The module that defines the kit. Any that only imports it finished loading later."""
    if (shipped := shipped_kits().get(kit.name)) and _has(shipped, kit, own):
        return shipped
    for name in sorted(sys.modules.copy(), key=lambda name: name == "__main__"):
        if _has(name, kit, own):
            return _script_name() if name == "__main__" else name
    return ""


def _has(module: str, kit: Kit, own: Sequence[Arm]) -> bool:
    return any(
        all(getattr(found, part) == getattr(kit, part) for part in ("answer", *_CODE))
        and all(arms_of(found).get(arm.name) is arm for arm in own)
        for found in _kits_in(module, kit.name)
    )


def _script_name() -> str:
    """The name that the running script would be imported by. A notebook has none."""
    main = sys.modules["__main__"]
    name = main.__spec__.name if main.__spec__ else Path(getattr(main, "__file__", "")).stem
    return name if all(part.isidentifier() for part in name.split(".")) else ""


def _kits_in(module: str, name: str) -> Iterator[Kit]:
    values = list(getattr(sys.modules.get(module), "__dict__", {}).values())
    # Not isinstance, which would wake the lazy objects of other libraries.
    return (value for value in values if issubclass(type(value), Kit) and value.name == name)


def arms_of(kit: Kit) -> dict[str, Arm]:
    stages = [stage for arm in kit.arms if isinstance(arm, Chain) for stage in arm.stages]
    return {arm.name: arm for arm in (*stages, *kit.arms)}


def kit_of(manifest: Manifest) -> Kit:
    """The kit of a saved folder. Nothing is imported for it, but for a kit of the harness's own."""
    saved = manifest.kit
    if saved.answer:
        answer = type_from_data(saved.answer).python_type
        arms = [Absent("not-saved")]
        return Kit(
            name=saved.name, about=saved.about, answer=answer, arms=arms, fields=saved.graded
        )
    module = saved.module
    if module == shipped_kits().get(saved.name):
        import_module(module)
    is_script = module not in sys.modules and module == _script_name()
    if module not in sys.modules and not is_script:
        raise InputError(
            f"{manifest.card.arm} needs your own code, which a saved folder never imports. Run "
            f"`import {module}` first, or give the command `--import {module}`"
        )
    kit = next(_kits_in("__main__" if is_script else module, saved.name), None)
    own = [stage.name for stage in manifest.stages if stage.kind == "code"]
    if not (kit and arms_of(kit).keys() >= {*own} and _schema(kit) == saved.schema):
        cause = f"{module} no longer has the kit {saved.name}, with the same answer type and arms"
        raise InputError(f"{cause}; use the code that it was saved with, or save it again")
    if _code_print(kit, [arms_of(kit)[name] for name in own]) != saved.code:
        text = f"{module} has changed since {manifest.card.arm} was saved, so its card may not hold"
        warnings.warn(text, stacklevel=2)
    return kit
