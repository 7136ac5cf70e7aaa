"""Who may talk to the board: this machine's browser, on the board's own pages."""

from flask import Request

from harness.board.renderer import POLICY

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": (
        f"{POLICY}; script-src 'self'; connect-src 'self'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    # With "no-referrer", a browser would send the board's own forms with a null Origin.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# The plot carries its own colours.
PLOT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


def objection(request: Request) -> str | None:
    """Why the request is refused, if it is."""
    host, origin = request.headers.get("Host", "").lower(), request.headers.get("Origin")
    port = str(request.environ["SERVER_PORT"])
    names = (HOST, "localhost")
    # Another name that resolves here is how a site would get to read these pages.
    if host not in (*(f"{name}:{port}" for name in names), *(names if port == "80" else ())):
        return f"The board answers only at http://{HOST}:{port}/."
    if origin is not None and origin != f"http://{host}":
        return "The board takes no requests from other sites."
    if request.method in ("GET", "HEAD"):
        return None
    if origin is None or request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        return "The board takes forms only from its own pages."
    return None
