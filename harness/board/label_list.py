"""The labels that have been given: as a list, and on a pack's own page."""

import json
from math import ceil
from typing import Any

from harness.board.addresses import Address, NotFound
from harness.board.kit_view import KitView
from harness.board.label_queue import Queue
from harness.board.state import State
from harness.core.pack import KeyedPack
from harness.data.label_overlay import Standing, standing, standings
from harness.data.labels import label_fields, seen

PAGE = 50


def can_label(state: State, view: KitView) -> bool:
    return bool(view.corpus.by_id and label_fields(state.project.kit(view.name)))


def standing_on(state: State, view: KitView, pack: KeyedPack) -> Standing:
    every = state.project.label_files(view.name).read()
    labels = [label for label in every if label.pack == pack.id and label.seen == seen(pack)]
    return standing(state.project.kit(view.name), view.corpus.whole, pack, labels)


def listed(queue: Queue, address: Address) -> dict[str, Any]:
    """A page of the list: conflicts first, and then the newest."""
    corpus, wanted = queue.view.corpus, address.get("find").strip()
    given = list(standings(queue.kit, corpus.whole, queue.labels()).values())
    found = [one for one in given if wanted.casefold() in _words(one, corpus.pack(one.pack))]
    found.sort(key=lambda one: (one.conflict, one.latest and one.latest.at), reverse=True)
    pages, asked = max(1, ceil(len(found) / PAGE)), address.get("page") or "1"
    if asked not in map(str, range(1, pages + 1)):
        raise NotFound(f"The labels have no page {asked!r}.")
    page = int(asked)
    return {
        "view": queue.view,
        "given": len(given),
        "conflicts": sum(one.conflict for one in given),
        "wanted": wanted,
        "found": len(found),
        "lines": found[(page - 1) * PAGE : page * PAGE],
        "page": page,
        "pages": pages,
    }


def _words(one: Standing, pack: KeyedPack) -> str:
    values = json.dumps(list(one.label.values()), ensure_ascii=False)
    return f"{pack.id}\n{values}\n{pack.text}".casefold()
