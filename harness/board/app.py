"""The live board: its routes, and the server that listens for them."""

import os
import socket
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from flask import Flask, Response, g, request, send_file
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from harness.board import label_page
from harness.board.addresses import ONLY_A_LOG, PICTURE, PLOT, Address, NotFound
from harness.board.login import with_login
from harness.board.paid_calls import BoardBudget
from harness.board.renderer import Renderer, encoded, static
from harness.board.security import HEADERS, HOST, PLOT_POLICY, objection
from harness.board.stakes_form import view_at
from harness.board.state import State
from harness.board.try_page import draft_at, submit, try_page
from harness.board.watcher import Watcher
from harness.errors import InputError
from harness.report.words import file_stem
from harness.run.mailed_report import mailed_page

LARGEST_FORM = 5_000_000
_SVG = "image/svg+xml"


def _here() -> Address:
    kit = (request.view_args or {}).get("kit", "")
    page = request.path.rpartition("/")[2]
    return Address.of(page, kit, **request.args.to_dict()) if kit or not page else Address()


def _renderer(state: State | None) -> Renderer:
    return Renderer(state, lambda address: address.url, live=True, here=_here())


def render(name: str, context: dict[str, Any], status: int = 200) -> Response:
    text = _renderer(g.get("state")).template(name, context)
    return Response(encoded(text), status)


def _problem(title: str, message: str, status: int) -> Response:
    return render("problem", {"title": title, "message": message}, status)


def create_app(root: Path, budget: BoardBudget | None = None, *, prepared: bool = False) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_FORM, MAX_FORM_MEMORY_SIZE=LARGEST_FORM)
    watcher, budget = Watcher(root), budget or BoardBudget()
    if prepared:
        watcher.current().check_behind()

    @app.before_request
    def admit() -> Response | None:
        if why := objection(request):
            return Response(why + "\n", 403, mimetype="text/plain")
        if request.endpoint == "asset":
            return None
        g.state = watcher.current()
        kit = (request.view_args or {}).get("kit", "")
        if request.endpoint in ("label", "labels", "attempt") and g.state.has_only_a_log(kit):
            raise NotFound(ONLY_A_LOG)
        return None

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        if response.mimetype == _SVG:
            response.headers["Content-Security-Policy"] = PLOT_POLICY
        return response

    @app.get("/<name>.<any(css, js):kind>")
    def asset(name: str, kind: str) -> Response:
        mimetype = "text/css" if kind == "css" else "text/javascript"
        return Response(static(f"{name}.{kind}"), mimetype=mimetype)

    @app.get("/favicon.ico")
    def no_icon() -> Response:
        return Response(status=204)

    @app.get("/")
    @app.get("/kits/<kit>/")
    @app.get("/kits/<kit>/<page>")
    def read(kit: str = "", page: str = "") -> Response:
        text = _renderer(g.state).page(_here())
        return Response(encoded(text), mimetype=_SVG if page == PLOT else "text/html")

    @app.get("/checked")
    def checked() -> Response:
        """It answers once no page would show unchecked records."""
        for name in g.state.project.kit_names:
            with suppress(InputError):
                g.state.view(name)
        return Response(status=204)

    recent_view = label_page.add_routes(app, render, watcher)

    @app.get(f"/kits/<kit>/{PICTURE}")
    def page_picture(kit: str) -> Response:
        id, page = request.args.get("id", ""), request.args.get("page", "")
        data, mimetype = recent_view(kit).corpus.picture(id, page)
        return Response(data, mimetype=mimetype)

    @app.get("/kits/<kit>/report.html")
    def download(kit: str) -> Response:
        view, _ = view_at(g.state, kit, _here().stakes)
        page = mailed_page(g.state.project, view.shown.run, view.analysis)
        data = BytesIO(encoded(_renderer(g.state).without_keys(page)))
        return send_file(data, as_attachment=True, download_name=f"{file_stem(kit)}-report.html")

    @app.route("/kits/<kit>/try", methods=["GET", "POST"])
    def attempt(kit: str) -> Response:
        state, typed = g.state, _here().stakes
        view, _ = view_at(state, kit, typed)
        if request.method != "POST":
            draft = draft_at(state.project, view, request.args)
        else:
            draft = submit(state, view, budget, request.form)
            # A browser is sent on to a page that Back and Reload can fetch without the form.
            if request.headers.get("Sec-Fetch-Mode") == "navigate":
                with suppress(OSError, InputError):
                    there = Address.of("try", kit, draft=draft.save(state.project), **typed)
                    return Response(status=303, headers={"Location": there.url})
        return render("try", try_page(state, view, budget, draft))

    app.register_error_handler(NotFound, lambda e: _problem("Not found", str(e), 404))
    app.register_error_handler(InputError, lambda e: _problem("A file needs mending", str(e), 500))
    app.register_error_handler(HTTPException, lambda e: _problem(e.name, e.description, e.code))
    return app


class _Quiet(WSGIRequestHandler):
    def log_request(self, *_: Any, **__: Any) -> None:
        """The terminal is kept for errors."""


def listen(app: Flask, port: int, token: str) -> BaseWSGIServer:
    """A server for the app, on loopback, for whoever has the token. Port 0 takes any free one."""
    try:
        # Bound here, because Werkzeug would print its own advice and exit.
        bound = socket.create_server((HOST, port))
    except OSError as error:
        why = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(f"cannot listen on port {port} ({why}); pass another --port") from None
    with bound:
        port, handle = bound.getsockname()[1], bound.fileno()
        guarded = with_login(app, token)
        return make_server(HOST, port, guarded, threaded=True, request_handler=_Quiet, fd=handle)
