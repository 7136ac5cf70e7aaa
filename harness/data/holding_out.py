"""Draw the rows to test on, so that no cluster or duplicate is also among those to learn from."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

from harness.core.files import digest
from harness.core.notices import Notice, note
from harness.core.pack import KeyedPack
from harness.data.duplicates import duplicate_groups

SET_ASIDE = 0.3
# Over this many labelled rows, a share of them is evidence enough, and one fit serves.
LARGE = 20_000


def set_aside(
    packs: Sequence[KeyedPack], examples: Sequence[KeyedPack]
) -> tuple[list[KeyedPack], list[KeyedPack]]:
    """Of a log, the packs to test on and those to learn from.

    Where there are `examples` already, all of `packs` is tested on.
    """
    packs = [pack for pack in packs if pack.key]
    group = _group_names([*packs, *examples])
    chosen = _drawn({group[id(pack)] for pack in packs}, 1 if examples else SET_ASIDE)
    tested = [replace(pack, cluster=group[id(pack)]) for pack in packs if group[id(pack)] in chosen]
    return tested, [pack for pack in examples or packs if group[id(pack)] not in chosen]


def hold_out(
    packs: Sequence[KeyedPack], share: float
) -> tuple[list[KeyedPack], list[KeyedPack], Notice]:
    """Of a large table, the packs to score with the unlabelled ones, and those to learn from."""
    labelled = [pack for pack in packs if pack.key]
    group = _group_names(labelled)
    chosen = _drawn(set(group.values()), share)
    examples = [pack for pack in labelled if group[id(pack)] not in chosen]
    scored = len(labelled) - len(examples)
    text = (
        f"The table is large, so it is split once, at random: {scored:,} of its "
        f"{len(labelled):,} labelled rows are scored, and trained floors learn from the others. "
        "A cluster or a set of duplicates stays on one side. The fit that is graded is what ships."
    )
    kept = [pack for pack in packs if not pack.key or group[id(pack)] in chosen]
    return kept, examples, note("held-out", text, scored=scored, labelled=len(labelled))


def _group_names(packs: Sequence[KeyedPack]) -> dict[int, str]:
    """By the `id()` of each pack, a hash that it shares with its cluster and its duplicates."""
    # Neither the order of the rows nor their answers may have a say.
    ordered = sorted(packs, key=lambda pack: digest(["set aside", pack.text]))
    numbers = duplicate_groups(ordered)
    names = {n: digest(["group", ordered[n].cluster or ordered[n].text]) for n in set(numbers)}
    return {id(pack): names[number] for pack, number in zip(ordered, numbers, strict=True)}


def _drawn(names: set[str], share: float) -> set[str]:
    return set(sorted(names)[: ceil(share * len(names))])
