"""The difference between two runs, as text or as markdown for a pull request."""

from collections.abc import Iterator, Sequence

from harness.analysis.changes import Moves
from harness.analysis.costs import Cost
from harness.analysis.diff import ArmDiff, Changes, KitDiff, Overlap
from harness.analysis.edits import Edit
from harness.report import caveats, words
from harness.report.blocks import (
    Block,
    Heading,
    Part,
    Parts,
    Text,
    blocks,
    bullets,
    code,
    joined,
    listed,
    say,
    table,
)
from harness.report.renderers.terminal import bare
from harness.report.sections.first_screen import cautions
from harness.report.verdict import verdict
from harness.report.words import DASH, plain, plural

MOST_EDITS = 20


def diff_blocks(diffs: Sequence[KitDiff]) -> tuple[Block, ...]:
    parts: list[Part] = [_overall(diffs)]
    for kit in diffs:
        title = f"{kit.info.name}: {kit.info.measures[0].title}"
        parts += [Heading(plain(title, 200), 3), *_decision(kit), *_kit(kit)]
    return blocks(parts)


def _overall(diffs: Sequence[KitDiff]) -> Text:
    arms = [(f"{kit.info.name} {arm.label}", arm) for kit in diffs for arm in kit.arms]
    found = {
        "Cannot be compared": [kit.info.name for kit in diffs if kit.obstacles and not kit.overlap],
        "A significant loss": [name for name, arm in arms if arm.significant_loss],
        "A new guardrail hit": [name for name, arm in arms if arm.new_hits],
        "Fell, but cannot be tested": [
            name
            for name, arm in arms
            if arm.moves and arm.moves.comparison.p is None and arm.moves.comparison.difference < 0
        ],
        "Compared only in part, as cases are stale or missing": [
            kit.info.name for kit in diffs if kit.unfinished
        ],
    }
    said = [say("{}: {}.", what, listed(names)) for what, names in found.items() if names]
    if not said and not any(arm.before and arm.after for _, arm in arms):
        return "Nothing to compare: no arm was measured in both runs."
    said = said or ["No significant loss, and no new guardrail hit."]
    if edited := [kit.info.name for kit in diffs if kit.overlap]:
        said.append(say("The corpus differs, so only shared packs count: {}.", listed(edited)))
    return joined(said)


def _decision(kit: KitDiff) -> Parts:
    if kit.after is None:
        return
    yield verdict(kit.after)
    yield from cautions(kit.after, warnings=2, notes=2)
    now, was = kit.after.decision, (kit.before or kit.after).decision
    if (was.verdict, was.use) != (now.verdict, now.use):
        yield say("Before, it was: {}{}.", was.verdict, was.use and say(" ({})", code(was.use)))


def _kit(kit: KitDiff) -> Parts:
    if not (kit.before and kit.after):
        yield f"Only the {'earlier' if kit.before else 'later'} run has this kit."
        return
    if kit.overlap:
        yield _left_out(kit.overlap)
    elif kit.obstacles:
        yield f"These runs cannot be compared. They differ in: {', '.join(kit.obstacles)}."
    yield bullets(map(_edit, kit.edits[:MOST_EDITS]))
    if len(kit.edits) > MOST_EDITS:
        yield f"And {len(kit.edits) - MOST_EDITS:,} more were edited."
    if kit.obstacles and not kit.overlap:
        return
    if kit.changes:
        yield _changed(kit.changes)
    yield caveats.sentences(caveats.unfinished(kit.unfinished))
    heads = ["Arm", "Before", "After", "Fixed", "Broken", "p"]
    yield table(heads, [[code(arm.label), *_scores(arm)] for arm in kit.arms])
    paid = [arm for arm in kit.arms if arm.cost_before or arm.cost_after]
    heads = ["Before -> after", "Cost a pack", "Tokens a pack", "p50", "p95"]
    yield table(heads, [[code(arm.label), *_costs(arm)] for arm in paid])
    for arm in kit.arms:
        yield bullets((code(arm.label), ": ", note) for note in _notes(arm, kit.overlap))
    if not kit.changes and all(a.before and a.after and not a.moved for a in kit.arms):
        yield "Nothing changed on the cases that both runs measured."


def _left_out(packs: Overlap) -> str:
    counts = {
        "only in the later run": packs.added,
        "only in the earlier run": packs.removed,
        "edited": packs.edited,
    }
    left_out = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    shared = f"The runs share {plural(packs.shared, 'pack')} with the same text and key."
    return f"{shared} Left out: {left_out or 'none'}."


def _edit(edit: Edit) -> Text:
    opening = edit.opening and say(' ("{}")', plain(edit.opening, 80))
    labels = [
        say("{} from {} to {}", code(name), *(code(plain(str(value), 60)) for value in values))
        for name, values in edit.labels.items()
    ]
    return say(
        "Edited: {}{}{}{}.", code(edit.pack), opening, ": " if labels else "", joined(labels, "; ")
    )


def _changed(changes: Changes) -> Text:
    named = (say("{} ({})", what, listed(of)) if of else what for what, of in changes.items())
    return say("Changed: {}.", joined(named, "; "))


def _scores(arm: ArmDiff) -> list[str]:
    scores = [side.score if side else None for side in (arm.before, arm.after)]
    if arm.moves is None:
        return [*map(words.fraction, scores), DASH, DASH, DASH]
    found = arm.moves.comparison
    fair = all(side.kit.sampled is None for side in (arm.before, arm.after) if side)
    return [
        *map(words.fraction, (found.b, found.a) if fair else scores),
        f"{len(found.won):,}",
        f"{len(found.lost):,}",
        words.p_value(found.p),
    ]


def _figures(cost: Cost | None) -> list[str]:
    if cost is None:
        return [DASH] * 4
    return [
        words.price_a_pack(cost),
        f"{cost.tokens_a_pack:,}" if cost.tokens else DASH,
        words.seconds(cost.latency_ms(50)),
        words.seconds(cost.latency_ms(95)),
    ]


def _costs(arm: ArmDiff) -> list[str]:
    sides = zip(_figures(arm.cost_before), _figures(arm.cost_after), strict=True)
    return [f"{before} -> {after}" for before, after in sides]


def _notes(arm: ArmDiff, overlap: Overlap | None) -> Iterator[Text]:
    moves = arm.moves
    if arm.changes:
        yield _changed(arm.changes)
    if moves:
        found = moves.comparison
        if moves.significant_loss and found.p is not None:
            yield f"A significant loss ({words.p_is(found.p)})."
        for what, moved in (("Fixed", found.won), ("Broken", found.lost)):
            if moved:
                yield say("{}: {}.", what, listed(moved))
        if moves.band and arm.moved:
            yield f"The move is {_against_band(moves)}."
    if arm.checks_fixed or arm.checks_broken:
        yield (
            f"Over all fields and probes, {plural(arm.checks_fixed, 'check')} fixed and "
            f"{arm.checks_broken:,} broken."
        )
    for row, hit in arm.new_hits:
        case = joined(map(code, (row.pack, row.probe)), " with ")
        quoted = plain(hit.evidence, 300)
        yield say('New guardrail hit on {}, {}: "{}"', case, code(hit.guardrail), quoted)
    if arm.first_hits:
        cases = plural(arm.first_hits, "case")
        yield f"Guardrail hits on {cases} that only the later run measured."
    if moves and arm.before and arm.after:
        packs = len(moves.comparison.packs)
        had, has = len(arm.before.headline), len(arm.after.headline)
        if packs < (overlap.shared if overlap else max(had, has)):
            yield (
                f"Compared on the {plural(packs, 'pack')} that both runs scored, of "
                f"{had:,} before and {has:,} after."
            )


def describe_moves(moves: Moves | None) -> str:
    """Say in one line how an arm moved, for the message of a failed test."""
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
    return f"{said}; {_against_band(moves)}" if moves.band else said


def _against_band(moves: Moves) -> str:
    assert moves.band
    low, high = map(words.fraction, (moves.band.low, moves.band.high))
    side = "inside" if moves.inside else "outside"
    return f"{side} the band of {low} to {high} from {len(moves.band.scores)} repeats"


def _named(packs: tuple[str, ...], what: str) -> str:
    return f"{len(packs):,} {what}" + (f" ({bare(listed(packs, 5))})" if packs else "")
