"""From the Label page's forms to lines of a label file."""

import json
from collections.abc import Mapping
from typing import Any

from harness.board.label_queue import Queue
from harness.core.files import digest
from harness.core.pack import Answer, KeyedPack
from harness.data.label_overlay import Standing, standing
from harness.data.labels import Label, LabelFiles, Why, read_label, seen
from harness.errors import InputError


def posted(form: Mapping[str, str], name: str) -> Any:
    """A field that was sent as JSON, since a browser would change the line ends in plain text."""
    try:
        return json.loads(form.get(name, ""))
    except ValueError:
        return None


def posted_pack(queue: Queue, form: Mapping[str, str]) -> KeyedPack | None:
    id = posted(form, "pack")
    return queue.view.corpus.by_id.get(id) if isinstance(id, str) else None


def version(now: Standing) -> str:
    """Sent with a form, so that nobody replaces a label or a key that they were not shown."""
    return digest([now.label, now.key]) if now.answer else ""


def from_form(queue: Queue, form: Mapping[str, str], *, review: bool, everything: bool) -> Label:
    pack = posted_pack(queue, form)
    if pack is None or not queue.fields:
        raise InputError("that pack is no longer in the corpus")
    if form.get("seen") != seen(pack):
        raise InputError("the pack has changed since it was shown; read it again")
    labels = [label for label in queue.labels() if label.pack == pack.id]
    now = standing(queue.kit, queue.view.corpus.whole, pack, labels)
    why: Why = "review"
    if not (review or now.label):
        wanted = queue.wanted(everything=everything)
        why = wanted.get(pack.id, "review" if now.key else "disagreement")
    if "skip" in form:
        return Label(pack=pack.id, seen=seen(pack), why=why)
    if form.get("version", "") != version(now):
        raise InputError("its label or key has changed meanwhile; to replace that, pick again")
    answer = _answer(queue, form, whole=not review)
    over = {name: now.key[name] for name in answer if name in now.key}
    return Label(pack=pack.id, seen=seen(pack), why=why, answer=answer, over=over or None)


def _answer(queue: Queue, form: Mapping[str, str], *, whole: bool) -> Answer:
    """A picked answer, or typed cells, which are read as a key file's are."""
    picked = posted(form, "pick")
    cells = {
        name.removeprefix("field."): cell.strip() for name, cell in form.items() if "." in name
    }
    given = picked if isinstance(picked, dict) else cells
    names = [name for name in queue.fields if whole or name in given] or queue.fields
    return read_label(queue.kit, given, names, as_cells=given is cells)


def undo(files: LabelFiles, label: Label) -> None:
    """Take a label back, unless a later one has replaced it: that one would stand unnoticed."""
    others = [other for other in files.read() if other.pack == label.pack]
    if label not in others:
        return
    if label.answer and any(later.answer for later in others[others.index(label) + 1 :]):
        raise InputError("this pack has since been labelled elsewhere; to replace that, pick again")
    files.add(Label(pack=label.pack, seen=label.seen, why=label.why, undoes=label.id))
