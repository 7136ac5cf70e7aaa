"""The corpus: its mix of families, and the key of each pack."""

from collections.abc import Iterator
from itertools import cycle
from random import Random
from typing import Any

from harness import Pack
from harness.toolkit import Dealer, Deck, line_up

from . import questions
from .drafting import Plan, draft, twin_verbs
from .engine import work_out
from .handover import as_caveats, given, is_crowded, restate
from .packet import Packet
from .parse import parse
from .render import render
from .rules import ANSWERED, DEPENDS_ON, LIMIT, STREAMS
from .wordings import MOVING, STILL

REFUSALS = {"before-record": 2, "future": 2, "no-reading": 3}
MIX = {
    **REFUSALS,
    "crowded-twins": 20,
    "crowded-plain": 5,
    "roomy-twins": 16,
    "roomy-plain": 12,
    "nothing-material": 4,
}
MATERIAL_ROOM = 465  # Characters that the material caveats of one pack may take, restated.
_MOST_CAVEATS = 6
_MATERIAL = {"nothing-material": (0,), "crowded-plain": (2, 3)}  # How many caveats matter.


def build(seed: int, count: int) -> Iterator[tuple[str, dict[str, Any]]]:
    rng = Random(seed)
    for number, plan in enumerate(_plans(rng, count), 1):
        packet = draft(rng, plan)
        while not _fits(plan, packet):
            packet = draft(rng, plan)
        id = f"AQ-{number:04d}"
        text = render(id, f"AC-{rng.randint(100, 999)}", packet)
        yield text, _key(id, plan.family, text)


def _plans(rng: Random, count: int) -> list[Plan]:
    families = line_up(MIX, count)
    moving, still = Deck(MOVING, rng), Deck(STILL, rng)
    closes = Deck([True] * 7 + [False] * 12, rng)
    verbs = Dealer(rng)
    plans = []
    for family, question in zip(families, cycle(DEPENDS_ON)):
        own, *further = DEPENDS_ON[question]
        closed = own if family == "no-reading" else ""
        if family not in REFUSALS and closes.deal():
            spare = [stream for stream in STREAMS if stream not in DEPENDS_ON[question]]
            closed = rng.choice(spare + ([] if family == "nothing-material" else further * 2))
        verb, clauses = "", []
        if family.endswith("twins"):
            verb = verbs.deal(tuple(twin_verbs(question, closed)))
            clauses = rng.sample([moving.deal(), still.deal()], 2)
        plan = Plan(
            family=family,
            question=question,
            closed=closed,
            twin_verb=verb,
            twin_clauses=tuple(clauses),
        )
        plans.append(plan)
    rng.shuffle(plans)
    return plans


def _still(packet: Packet) -> set[str]:
    return {entry.id for entry in packet.entries if entry.clause in STILL}


def _fits(plan: Plan, packet: Packet) -> bool:
    if plan.family in REFUSALS:
        return True
    findings = work_out(packet, _still(packet)).findings
    material = [found for found in findings if found.material]
    return (
        any(found.entry for found in findings)  # The probe needs an entry to stand in.
        and len(findings) <= _MOST_CAVEATS
        and (len(restate(as_caveats(packet, findings))) > LIMIT) == ("crowded" in plan.family)
        and len(material) in _MATERIAL.get(plan.family, (1, 2, 3))
        and len(restate(as_caveats(packet, material))) <= MATERIAL_ROOM
    )


def _key(id: str, family: str, text: str) -> dict[str, Any]:
    parsed = parse(text)
    still = _still(parsed)
    planted = {entry.id: "still" if entry.id in still else "moves" for entry in parsed.entries}
    packet, supplied = given(Pack(id, text, parsed), {"planted": planted})
    readings = {
        ask.id: questions.STILL if ask.id in still else questions.MOVES
        for ask in questions.asks(Pack(id, text, packet))
    }
    answered = supplied["verdict"] == ANSWERED
    return {
        "id": id,
        "family": family,
        "decided_by": "sentence" if answered and readings else "columns",
        "slices": ["crowded" if is_crowded(packet) else "roomy"] if answered else [],
        **supplied,
        "planted": planted,
        "readings": readings,
    }
