"""The mark that a kit's replies were bought by --until-decided, which may have stopped early.

It stands beside the replies, so that a replay judges them by the rule that stopped the buying.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from harness.calls.cache import ReplyCache
from harness.core.files import digest, safe_name, write_atomic
from harness.core.flags import flag
from harness.core.pack import KeyedPack
from harness.errors import InputError
from harness.records.formats import check_format, compact, dump_lines, load_record, read_stored
from harness.records.header import Sequential
from harness.run.cases import Case

_FORMAT = "until decided"


def _path(cache: ReplyCache, kit: str) -> Path:
    return cache.root / f"until-decided-{safe_name(kit)}.jsonl"


def _ids(packs: Sequence[KeyedPack]) -> str:
    return digest(sorted(pack.id for pack in packs if pack.key))


def write(cache: ReplyCache, kit: str, packs: Sequence[KeyedPack], plan: Sequential) -> None:
    line = compact({"packs": _ids(packs), "seed": plan.seed, "planned": plan.planned})
    write_atomic(_path(cache, kit), dump_lines(_FORMAT, [line]))


def read(cache: ReplyCache, kit: str, packs: Sequence[KeyedPack]) -> Sequential | None:
    """The plan that replies were bought by. It lapses once the set of keyed packs changes."""
    if not (path := _path(cache, kit)).exists():
        return None
    try:
        head, mark = map(json.loads, read_stored(path).splitlines())
        check_format(head, _FORMAT, path)
        return load_record(Sequential, mark) if mark.pop("packs") == _ids(packs) else None
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(
            f"damaged; run again with {flag('until_decided')} {flag('run_paid')}", file=path
        ) from None


def in_buying_order(cases: Sequence[Case], plan: Sequential) -> list[Case]:
    from harness.analysis.sequential import buying_order

    clusters = buying_order({case.pack.id: case.pack.group for case in cases}, plan.seed)
    places = {id: place for place, cluster in enumerate(clusters) for id in cluster}
    return sorted(cases, key=lambda case: places[case.pack.id])
