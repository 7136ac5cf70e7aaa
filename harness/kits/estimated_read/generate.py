"""Build a corpus: draw an account, print it, parse it back, and derive its key from that."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from harness import Pack
from harness.toolkit import apportion, line_up

from .drift import Event
from .engine import solve
from .families import MIX, Recipe
from .figures import draw_account
from .parse import parse
from .planting import Planted, Planter
from .questions import asks
from .render import Cover, render
from .rules import NO_EVENT

_STREETS = ("Weir", "Sluice", "Teasel", "Millrace", "Bulrush", "Kiln", "Towpath", "Sedge")
_WAYS = ("Lane", "Road", "Row", "Court")


def build(seed: int, count: int) -> Iterator[tuple[str, dict[str, Any]]]:
    rng = Random(seed)
    planter = Planter(rng)
    recipes = _recipes(count)
    rng.shuffle(recipes)
    for number, recipe in enumerate(recipes, 1):
        id = f"ERA-{number:0{max(4, len(str(count)))}d}"
        subject = planter.subject(recipe)
        account = draw_account(rng, recipe, planter.sign(recipe, subject))
        planted = planter.plant(recipe, subject, account)
        text = render(replace(account, notes=tuple(p.note for p in planted)), _cover(rng, id))
        yield text, _key(id, text, recipe, planted)


def _recipes(count: int) -> list[Recipe]:
    """Families are scaled first, so that a small corpus has as many of them as it can hold."""
    families: dict[str, dict[Recipe, int]] = {}
    for recipe, weight in MIX.items():
        families.setdefault(recipe.family, {})[recipe] = weight
    sizes = apportion({name: sum(mix.values()) for name, mix in families.items()}, count)
    return [recipe for name, mix in families.items() for recipe in line_up(mix, sizes[name])]


def _cover(rng: Random, id: str) -> Cover:
    return Cover(
        id,
        number=f"{rng.randint(1000, 9999)}-{rng.randint(10_000, 99_999)}",
        premise=f"{rng.randint(1, 99)} {rng.choice(_STREETS)} {rng.choice(_WAYS)}",
        meter=f"MT-{rng.randint(10_000, 99_999)}",
    )


def _key(id: str, text: str, recipe: Recipe, planted: Sequence[Planted]) -> dict[str, Any]:
    account = parse(text)
    meanings = {p.note.id: p.event for p in planted}
    answer = solve(
        account, [Event(p.note.id, p.event, p.day) for p in planted if p.event != NO_EVENT]
    )
    return {
        "id": id,
        "family": recipe.family,
        "decided_by": "sentence" if answer["drift_cause"] else "columns",
        **answer,
        "cites": [cite["line_id"] for cite in answer["cites"]],
        "planted": meanings,
        "readings": {ask.id: meanings[ask.id] for ask in asks(Pack(id, text, account))},
    }
