"""PDFs and images, written by hand so that the tests need no library to make them."""

import struct
import zlib


def placed(x, y, text, font="Courier", size=8, matrix="1 0 0 1"):
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{font} {size} Tf {matrix} {x} {y} Tm ({escaped}) Tj ET\n"


# A picture that fills a page.
PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q\n"


def pdf(*pages, size=(612, 792), page="", catalog="", trailer="", more=()):
    """Each of `pages` is its drawing commands. The objects in `more` are numbered from 3."""
    fonts = "".join(
        f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>"
        for name in ("Courier", "Helvetica")
    )
    first = 3 + len(more)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        *more,
    ]
    for drawn in pages:
        box = f"/MediaBox[0 0 {size[0]} {size[1]}]/Resources<</Font<<{fonts}>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{box}/Contents {len(objects) + 2} 0 R{page}>>")
        objects.append(stream(drawn))
    body, places = ["%PDF-1.4\n"], [9]
    for number, one in enumerate(objects, 1):
        body.append(f"{number} 0 obj\n{one}\nendobj\n")
        places.append(places[-1] + len(body[-1]))
    table = "".join(f"{place:010} 00000 n \n" for place in places[:-1])
    end = f"<</Size {len(places)}/Root 1 0 R{trailer}>>\nstartxref\n{places[-1]}\n%%EOF\n"
    xref = f"xref\n0 {len(places)}\n0000000000 65535 f \n{table}trailer\n{end}"
    return "".join([*body, xref]).encode("cp1252")


def stream(drawn, entries=""):
    return f"<</Length {len(drawn)}{entries}>>\nstream\n{drawn}\nendstream"


def printed(text, lines_a_page=40):
    """Each run of words is placed by itself, and the last first, so only positions give layout."""
    import re

    lines = text.splitlines()
    pages = [
        "".join(
            placed(20 + 4.8 * run.start(), 760 - 10 * row, run[0])
            for row, line in reversed([*enumerate(lines[top : top + lines_a_page])])
            for run in reversed([*re.finditer(r"\S+(?: \S+)*", line)])
        )
        for top in range(0, len(lines), lines_a_page)
    ]
    return pdf(*pages, size=(max(612, 40 + 5 * max(map(len, lines))), 792))


def png(width=4, height=4, shade=0):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    head = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    pixels = zlib.compress((b"\0" + bytes([shade]) * width) * height)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )
