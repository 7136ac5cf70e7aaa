"""How an arm moved between two results, in words."""

from harness.analysis.changes import Moves
from harness.report import words
from harness.report.blocks import listed
from harness.report.renderers.terminal import bare


def describe_moves(moves: Moves | None) -> str:
    if moves is None:
        return "no pack was scored both times on the same input"
    found, size = moves.comparison, "not significant"
    if moves.significant:
        size = "a significant loss" if moves.significant_loss else "a significant gain"
    before, after = found.b.count, found.a.count
    moved = f"{found.measure.title} {words.figure(found.b)} -> {words.figure(found.a)}"
    if before and after:
        noun = found.measure.unit or "packs"
        moved = f"{before.right:,} -> {after.right:,} of {after.total:,} {noun} right"
    test = "which cannot be tested" if found.p is None else f"{words.p_is(found.p)}, {size}"
    said = f"{moved}: {_named(found.won, 'fixed')}, {_named(found.lost, 'broken')}, {test}"
    return f"{said}; {against_band(moves)}" if moves.band else said


def against_band(moves: Moves) -> str:
    if moves.band is None:
        return ""
    low, high = map(words.fraction, (moves.band.low, moves.band.high))
    side = "inside" if moves.inside else "outside"
    return f"{side} the band of {low} to {high} from {len(moves.band.scores)} repeats"


def _named(packs: tuple[str, ...], what: str) -> str:
    return f"{len(packs):,} {what}" + (f" ({bare(listed(packs, 5))})" if packs else "")
