"""What the Label page shows: one pack, how it stands, and the answers to choose between."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from harness.board.label_choices import boxes, picks
from harness.board.label_form import version
from harness.board.label_holds import Holds
from harness.board.label_queue import Queue, in_turn, shuffled
from harness.core.pack import Answer, KeyedPack
from harness.data.label_overlay import Standing, standing, standings
from harness.data.labels import seen


def desk(
    queue: Queue,
    holds: Holds,
    pack: KeyedPack | None,
    form: Mapping[str, str],
    *,
    review: bool,
    everything: bool,
) -> dict[str, Any]:
    """The page for a pack, or with none for the next that no other tab has."""
    labels, corpus = queue.labels(), queue.view.corpus
    done = standings(queue.kit, corpus.whole, labels)
    conflicts = [id for id, found in done.items() if found.conflict]
    doubts = {id: answers for id, answers in queue.doubts(labels).items() if id not in conflicts}
    wanted = queue.wanted(everything=everything)
    left = [id for id in wanted if id not in done]
    waiting = in_turn([*conflicts, *doubts] if review else left, labels)
    if pack:
        waiting = [pack.id]
    context = {
        "view": queue.view,
        "queue": queue,
        "review": review,
        "given": len(done),
        "wanted": wanted,
        "left": len(left),
        "others": len(queue.others.keys() - done.keys()),
        "disputed": sum(wanted[id] == "disagreement" for id in left),
        "conflicts": len(conflicts),
        "doubts": len(doubts),
        "dumps": json.dumps,
        "pack": None,
    }
    if not (waiting and queue.fields):
        return context
    hold = holds.take(waiting)
    id = hold.pack
    shown = corpus.pack(id)
    now = done.get(id) or standing(queue.kit, corpus.whole, shown, ())
    # Whoever judges a likely mistake is not told which value is the key's.
    blind = review and id in doubts and not form
    names, offered = _offered(queue, now, doubts[id] if blind else (), review=review)
    start = next((answers[0] for answers in offered.values() if answers), {})
    return context | {
        "pack": shown,
        "seen": seen(shown),
        "version": version(now),
        "standing": None if blind else now,
        "picks": picks(queue.kit, names, offered),
        "boxes": boxes(queue, names, start, form),
        "hold": hold.id,
        "shared": hold.shared and pack is None,
        "skipped": pack is None and any(x.pack == id and not x.answer for x in labels),
    }


def _offered(
    queue: Queue, now: Standing, doubted: Sequence[Answer], *, review: bool
) -> tuple[Sequence[str], dict[str, Sequence[Answer]]]:
    """The fields to ask for, and their answers by where each comes from."""
    if doubted:
        return list(doubted[0]), {"suggested": shuffled(now.pack, doubted)}
    settling = review and now.conflict
    names = now.differing if settling else queue.fields
    sources = {"board label": now.answer} if now.label else {}
    if now.key:
        sources["your key"] = {**now.label, **now.key}
    offered: dict[str, Sequence[Answer]] = {
        tag: [{name: answer[name] for name in names}]
        for tag, answer in sources.items()
        if answer.keys() >= set(names)
    }
    if not settling:
        offered["suggested"] = shuffled(now.pack, queue.answers(now.pack))
    return names, offered
