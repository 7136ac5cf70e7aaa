"""A page of a PDF or an image, as a picture that any browser shows and that runs nothing."""

import struct
import zlib

from harness.board.addresses import NotFound
from harness.core.documents import PDF, Document, opened

_LONGER_SIDE = 1600


def picture(document: Document | None, page: str) -> tuple[bytes, str]:
    """Its bytes and media type. Pages count from 1."""
    if document is None or page not in map(str, range(1, len(document.pages) + 1)):
        raise NotFound("This pack has no such page.")
    if document.media_type != PDF:
        return document.data(), document.media_type
    with opened(document.data()) as pdf:
        sheet = pdf[int(page) - 1]
        scale = _LONGER_SIDE / max(sheet.get_size())
        drawn = sheet.render(scale=scale, rev_byteorder=True, force_bitmap_format=2)  # RGB
        pixels, width, height, stride = bytes(drawn.buffer), drawn.width, drawn.height, drawn.stride
    lines = b"".join(b"\0" + pixels[y * stride : y * stride + 3 * width] for y in range(height))
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (header, b"IDAT" + zlib.compress(lines, 3), b"IEND")
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks), "image/png"
