"""The routes of the Label page: label the next pack, change a label, undo, and list them."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

from flask import Flask, Response, g, request

from harness.board.addresses import Address
from harness.board.kit_view import KitView
from harness.board.label_desk import desk
from harness.board.label_form import from_form, posted, posted_pack, undo
from harness.board.label_holds import Holds
from harness.board.label_list import listed
from harness.board.label_queue import Queue
from harness.board.stakes_form import view_at
from harness.board.watcher import Watcher
from harness.core.pack import KeyedPack
from harness.data.labels import LabelFiles
from harness.errors import InputError

_UNDOABLE = 20


@dataclass(frozen=True)
class Tab:
    """What a browser's tab keeps in its address."""

    kit: str
    review: bool
    # Whether it goes on past the packs that decide the verdict.
    everything: bool
    # The one pack whose label is being changed, if the tab is not going through a queue.
    id: str
    # The tab's last labels, so that it undoes its own and no other tab's.
    trail: tuple[str, ...]
    # The label that it has just undone.
    undid: str
    stakes: Mapping[str, str]

    @classmethod
    def at(cls, kit: str, query: Mapping[str, str]) -> "Tab":
        trail = tuple(id for id in query.get("after", "").split(".") if len(id) > 1)
        id, undid = query.get("id", ""), query.get("undid", "")
        stakes = Address.of(**query).stakes
        return cls(kit, "review" in query, "all" in query, id, trail, undid, stakes)

    @property
    def mode(self) -> dict[str, bool]:
        return {"review": self.review, "everything": self.everything}

    @property
    def url(self) -> str:
        after = ".".join(self.trail[-_UNDOABLE:]) or "0"
        query = {"review": int(self.review), "id": self.id, "after": after, "undid": self.undid}
        query["all"] = int(self.everything)
        return Address.of("label", self.kit, **query, **self.stakes).url


class LabelPages:
    def __init__(self, render: Callable[..., Response], watcher: Watcher) -> None:
        self._render, self._watcher = render, watcher
        self._writers: dict[str, LabelFiles] = {}
        self._queues: dict[str, tuple[object, Queue]] = {}
        self._holds: dict[str, Holds] = defaultdict(Holds)
        # No other tab's label may come between the check of a form and its writing.
        self._writing = Lock()

    def queue(self, kit: str, *, kept: bool = True) -> Queue:
        """The kit's queue. If `kept`, new labels alone do not make it wait for new scores."""
        stamps, known = self._watcher.apart_from_labels(), self._queues.get(kit)
        if not (kept and known and known[0] == stamps):
            known = self._queues[kit] = stamps, Queue(g.state, g.state.view(kit))
        return known[1]

    def labels(self, kit: str) -> Response:
        address = Address.of("labels", kit, **request.args.to_dict())
        return self._render("labels", listed(self.queue(kit), address))

    def hold(self, kit: str) -> Response:
        """A tab says that it still shows its pack, or that it is closing."""
        id, pack = request.form.get("hold", ""), posted(request.form, "pack")
        if "release" in request.form:
            self._holds[kit].release(id)
        elif isinstance(pack, str):
            self._holds[kit].renew(id, pack)
        return Response(status=204)

    def label(self, kit: str) -> Response:
        tab = Tab.at(kit, request.args)
        queue = self.queue(kit, kept="after" in request.args or bool(tab.id))
        if request.method != "POST":
            return self._show(queue, tab)
        files = self._writers.setdefault(kit, queue.files)
        pack = posted_pack(queue, request.form)
        with self._writing:
            self._holds[kit].release(request.form.get("hold", ""))
            if "undo" in request.form:
                return self._undo(queue, files, tab)
            try:
                files.add(given := from_form(queue, request.form, **tab.mode))
            except (InputError, OSError) as error:
                return self._refuse(queue, tab, pack, "Not saved", error)
        return _see(replace(tab, trail=(*tab.trail, given.id), undid=""))

    def _undo(self, queue: Queue, files: LabelFiles, tab: Tab) -> Response:
        last = files.find(tab.trail[-1]) if tab.trail else None
        earlier = replace(tab, trail=tab.trail[:-1], undid=last.id if last else "")
        if last is None:
            return _see(earlier)
        pack = queue.view.corpus.by_id.get(last.pack)
        try:
            undo(files, last)
        except InputError as error:
            return self._refuse(queue, earlier, pack, "Not undone", error)
        except OSError as error:
            return self._refuse(queue, tab, pack, "Not undone", error)
        if tab.review:  # The key that it corrected must be read again.
            self._queues.pop(tab.kit, None)
        return _see(earlier)

    def _show(self, queue: Queue, tab: Tab) -> Response:
        undone = queue.files.find(tab.undid) if tab.undid else None
        saved = queue.files.find(tab.trail[-1]) if tab.trail else None
        pack = queue.view.corpus.by_id.get(undone.pack) if undone else None
        if tab.id:
            pack = queue.view.corpus.pack(tab.id)
        holds = self._holds[tab.kit]
        context = desk(queue, holds, pack, {}, **tab.mode)
        if not context["pack"]:
            context = desk(self.queue(tab.kit, kept=False), holds, None, {}, **tab.mode)
        if not context["pack"]:  # The page now gives the verdict.
            context["view"], context["mistake"] = view_at(g.state, tab.kit, tab.stakes)
        return self._page(tab, context | {"undone": undone, "saved": saved}, 200)

    def _refuse(
        self, queue: Queue, tab: Tab, pack: KeyedPack | None, title: str, error: Exception
    ) -> Response:
        context = desk(queue, self._holds[tab.kit], pack, request.form, **tab.mode)
        return self._page(tab, context | {"refusal": (title, str(error))}, 422)

    def _page(self, tab: Tab, context: dict[str, Any], status: int) -> Response:
        usual = {"here": replace(tab, undid=""), "undone": None, "saved": None, "refusal": None}
        return self._render("label", usual | context, status)


def _see(tab: Tab) -> Response:
    return Response(status=303, headers={"Location": tab.url})


def add_routes(
    app: Flask, render: Callable[..., Response], watcher: Watcher
) -> Callable[[str], KitView]:
    """Add the Label page. Returns a way to a kit's view that does not wait for new scores."""
    pages = LabelPages(render, watcher)
    app.add_url_rule("/kits/<kit>/label", view_func=pages.label, methods=["GET", "POST"])
    app.add_url_rule("/kits/<kit>/labels", view_func=pages.labels)
    app.add_url_rule("/kits/<kit>/hold", view_func=pages.hold, methods=["POST"])
    return lambda kit: pages.queue(kit).view
