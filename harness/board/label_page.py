"""The Label page: one pack at a time, with the answers to choose between."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from flask import Flask, Response, g, request

from harness.board.addresses import Address
from harness.board.label_queue import Queue, in_turn, shuffled
from harness.board.state import KitView, Watcher
from harness.core.kit import Kit
from harness.core.pack import Answer
from harness.data.labels import Label, LabelFiles, read_label, seen
from harness.errors import InputError

# A tab's address carries its last labels, so that it undoes its own and no other tab's.
_UNDOABLE = 20


def add_routes(
    app: Flask, render: Callable[..., Response], watcher: Watcher
) -> Callable[[str], KitView]:
    """Add the Label page. Returns a way to a kit's view that does not wait for new scores."""
    writers: dict[Path, LabelFiles] = {}
    queues: dict[str, tuple[object, Queue]] = {}

    def queue_of(kit: str, *, kept: bool) -> Queue:
        """The kit's queue. If `kept`, new labels alone do not make it wait for new scores."""
        stamps = watcher.apart_from_labels()
        if not (kept and kit in queues and queues[kit][0] == stamps):
            queues[kit] = stamps, Queue(g.state, g.state.view(kit))
        return queues[kit][1]

    @app.route("/kits/<kit>/label", methods=["GET", "POST"])
    def label(kit: str) -> Response:
        queue, review = queue_of(kit, kept="after" in request.args), "review" in request.args
        files = writers.setdefault(queue.files.folder, queue.files)
        trail = [id for id in request.args.get("after", "").split(".") if len(id) > 1]
        if request.method != "POST":
            context = _page(queue, review)
            if not context["pack"]:
                context = _page(queue_of(kit, kept=False), review)
            return render("label", context | {"trail": trail})
        try:
            if "undo" in request.form:
                _undo(files, trail.pop() if trail else "")
                if review:  # The key that it corrected must be read again.
                    queues.pop(kit, None)
            else:
                files.add(given := _from_form(queue, request.form, review))
                trail.append(given.id)
        except (InputError, OSError) as error:
            context = _page(queue, review, _posted(request.form, "pack"))
            said = {"trail": trail, "error": str(error), "form": request.form}
            return render("label", context | said, 422)
        after = ".".join(trail[-_UNDOABLE:]) or "0"
        there = Address.of("label", kit, review=int(review), after=after)
        return Response(status=303, headers={"Location": there.url})

    return lambda kit: queue_of(kit, kept=True).view


def _page(queue: Queue, review: bool, shown: Any = None) -> dict[str, Any]:
    labels = queue.labels()
    done = {label.pack for label in labels if label.answer}
    doubts, left = queue.doubts(labels), [pack for pack in queue.why if pack not in done]
    waiting = in_turn(doubts if review else left, labels) if queue.fields else []
    id = shown if isinstance(shown, str) and shown in queue.view.corpus.by_id else None
    id = id or next(iter(waiting), None)
    pack = None if id is None else queue.view.corpus.pack(id)
    answers = shuffled(id, doubts.get(id, ()) if review else queue.answers(id)) if id else []
    names = [*answers[0]] if review and answers else queue.fields
    return {
        "view": queue.view,
        "queue": queue,
        "review": review,
        "pack": pack,
        "seen": seen(pack) if pack else None,
        "answers": answers,
        "fields": {name: _choices(queue.kit, name) for name in names},
        "skipped": any(label.pack == id and not label.answer for label in labels),
        "left": len(left),
        "disputed": sum(queue.why[pack] == "disagreement" for pack in left),
        "doubts": len(doubts),
        "dumps": json.dumps,
        "error": "",
        "form": {},
    }


def _choices(kit: Kit, name: str) -> list[Any]:
    return [choice for field in kit.graded if field.name == name for choice in field.kind.choices]


def _posted(form: Mapping[str, str], name: str) -> Any:
    """A field that was sent as JSON, since a browser would change the line ends in plain text."""
    try:
        return json.loads(form.get(name, ""))
    except ValueError:
        return None


def _from_form(queue: Queue, form: Mapping[str, str], review: bool) -> Label:
    id = _posted(form, "pack")
    if not (queue.fields and isinstance(id, str) and id in queue.view.corpus.by_id):
        raise InputError("that pack is no longer in the corpus")
    pack = queue.view.corpus.pack(id)
    if form.get("seen") != seen(pack):
        raise InputError("the pack has changed since it was shown; read it again")
    why = "review" if review else queue.why.get(id, "disagreement")
    answer = None if "skip" in form else _answer(queue, form, whole=not review)
    return Label(pack=id, seen=seen(pack), why=why, answer=answer)


def _answer(queue: Queue, form: Mapping[str, str], *, whole: bool) -> Answer:
    """A picked answer, or typed cells, which are read as a key file's are."""
    picked = _posted(form, "pick")
    cells = {
        name.removeprefix("field."): cell.strip() for name, cell in form.items() if "." in name
    }
    given = picked if isinstance(picked, dict) else cells
    names = [name for name in queue.fields if whole or name in given] or queue.fields
    return read_label(queue.kit, given, names, as_cells=given is cells)


def _undo(files: LabelFiles, id: str) -> None:
    for label in files.read():
        if label.id == id:
            files.add(Label(pack=label.pack, seen=label.seen, why=label.why, undoes=id))
