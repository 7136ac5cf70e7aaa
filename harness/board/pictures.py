"""A page of a PDF or an image, as a picture that any browser shows and that runs nothing."""

from harness.board.addresses import NotFound
from harness.core.bounded import bounded
from harness.core.documents import PDF, Document, page_png
from harness.core.files import naming

_LONGER_SIDE = 1600


def picture(document: Document | None, page: str) -> tuple[bytes, str]:
    """One page's picture, as bytes and their media type. Pages count from 1."""
    if document is None or page not in map(str, range(1, len(document.pages) + 1)):
        raise NotFound("This pack has no such page.")
    if document.media_type != PDF:
        return document.data(), document.media_type
    with naming(document.path):
        return bounded(page_png, document.data(), int(page) - 1, _LONGER_SIDE), "image/png"
