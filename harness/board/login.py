"""The token that keeps other users of the machine off the board."""

import os
import secrets
from hmac import compare_digest
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

from harness.board.security import HEADERS
from harness.core.files import digest, naming
from harness.core.state_dir import state_dir

if TYPE_CHECKING:
    from wsgiref.types import WSGIApplication

_A_YEAR = 365 * 24 * 3600
_REFUSAL = "This board needs its token. Open the whole address that `harness board` printed.\n"


def project_token(root: Path) -> str:
    """The project's token, made once. It is kept outside the project, so it is never committed."""
    path = state_dir() / "board-tokens" / digest(str(root.resolve()))
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
            token = file.read().strip()
            if not token:
                token = secrets.token_hex(24)
                file.write(token)
    return token


def with_login(app: "WSGIApplication", token: str) -> "WSGIApplication":
    """The app, for requests that have the token in their address or in the cookie that sets."""
    # Browsers share cookies between ports, so each project's has its own name.
    cookie = f"board-{digest(token, 8)}"

    def is_token(given: str) -> bool:
        return compare_digest(given.encode(errors="replace"), token.encode())

    @Request.application
    def guarded(request: Request) -> "WSGIApplication":
        if not is_token(request.args.get("token", "")):
            if is_token(request.cookies.get(cookie, "")):
                return app
            return Response(_REFUSAL, 403, HEADERS, mimetype="text/plain")
        query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
        if request.headers.get("Sec-Fetch-Mode") == "navigate":
            # The token leaves the address bar, so that a link can be shared without it.
            response = redirect(quote(request.path) + (f"?{query}" if query else ""))
        else:
            response = Response.from_app(app, request.environ | {"QUERY_STRING": query})
        response.set_cookie(cookie, token, max_age=_A_YEAR, httponly=True, samesite="Lax")
        return response

    return guarded
