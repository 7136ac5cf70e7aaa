"""A page of a PDF or an image, as a picture that any browser shows and that runs nothing."""

from io import BytesIO

from harness.board.addresses import NotFound
from harness.core.documents import PDF, Document, opened

_LONGER_SIDE = 1600


def picture(document: Document | None, page: str) -> tuple[bytes, str]:
    """One page's picture, as bytes and their media type. Pages count from 1."""
    if document is None or page not in map(str, range(1, len(document.pages) + 1)):
        raise NotFound("This pack has no such page.")
    if document.media_type != PDF:
        return document.data(), document.media_type
    with opened(document.data()) as pdf:
        sheet = pdf[int(page) - 1]
        scale = _LONGER_SIDE / max(sheet.get_size())
        png = BytesIO()
        sheet.render(scale=scale).to_pil().save(png, "PNG", compress_level=3)
    return png.getvalue(), "image/png"
