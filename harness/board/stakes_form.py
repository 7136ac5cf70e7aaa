"""The stakes as a form: from a URL's query, and back to the lines of harness.toml."""

import json
from collections.abc import Mapping

from harness.board.kit_view import KitView
from harness.board.state import State
from harness.core.stakes import Stakes, StakesError
from harness.errors import InputError
from harness.project.settings import as_toml
from harness.records.header import KitInfo, dump_info
from harness.values.numbers import parse_number
from harness.values.options import ParseOptions

# The form shows its own numbers with a decimal point, so 12,000 is twelve thousand.
_AS_TYPED = ParseOptions(decimal_mark=".")


def mistake_input(field: str, expected: str, got: str) -> str:
    """The name of one mistake's input. Its parts are any text, so they are spelled as JSON."""
    return "cost" + json.dumps([field, expected.casefold(), got.casefold()], ensure_ascii=False)


def inputs(stakes: Stakes | None) -> dict[str, str]:
    """The form's text for these stakes, by input."""
    if stakes is None:
        return {}
    found = {"volume": stakes.volume}
    if isinstance(stakes.wrong, Mapping):
        found |= {f"wrong.{field}": usd for field, usd in stakes.wrong.items()}
    elif stakes.wrong is not None:
        found["wrong"] = stakes.wrong
    found |= {mistake_input(*mistake): usd for mistake, usd in stakes.listed.items()}
    return {name: f"{number:.15g}" for name, number in found.items()}


def read(given: Mapping[str, str], info: KitInfo) -> Stakes:
    """The stakes that a filled form states."""
    numbers = {name: float(parse_number(text, _AS_TYPED)) for name, text in given.items()}
    volume, usual = numbers.pop("volume", Stakes.volume), numbers.pop("wrong", None)
    wrong, mistakes = {}, {}
    for name, usd in numbers.items():
        if name.startswith("wrong."):
            field = name.removeprefix("wrong.")
            wrong[field] = usd
        else:
            try:
                field, expected, got = map(str, json.loads(name.removeprefix("cost")))
            except ValueError:
                raise InputError(f"{name} does not name a field and two values") from None
            mistakes[field, expected, got] = usd
        if field not in (*info.fields, *info.secondary):
            raise InputError(f"this kit grades no field {field!r}")
    if not (usual or any(numbers.values())):
        raise InputError("say what a wrong field costs")
    if max(volume, usual or 0, *numbers.values()) > 1e12:
        raise InputError("no figure can be over a million million")
    if wrong and usual is not None:
        wrong = dict.fromkeys(info.deciding, usual) | wrong
    return Stakes(volume=volume, wrong=wrong or usual, mistakes=mistakes)


def view_at(state: State, kit: str, typed: Mapping[str, str]) -> tuple[KitView, str]:
    """The kit at the typed stakes; or at the project's own, with why those could not be used."""
    view = state.view(kit)
    if not typed:
        return view, ""
    try:
        return state.view(kit, read(typed, view.info)), ""
    except StakesError as error:
        return view, error.problem
    except InputError as error:
        return view, error.cause


def settings_lines(kit: str, stakes: Stakes) -> str:
    return as_toml(("kits", kit, "stakes"), dump_info(stakes), "{:.15g}".format)
