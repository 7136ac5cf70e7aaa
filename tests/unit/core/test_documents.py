"""Reading PDFs and images."""

import struct
import zlib
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from harness.core.documents import MOST_BYTES, parse, read_document
from harness.data.new_packs import read_files
from harness.errors import InputError
from harness.project import Project
from harness.run.answerer import Answerer
from harness.serving.batches import answer_batch
from harness.serving.predictor import Predictor
from support.printing import PICTURE, pdf, placed, png, printed, stream

ROOT = Path(__file__).parents[3]
TABLE = """INVOICE  (copy)

Item        Qty      Price
  Bolt, M4    2      10.50
  Müller            900.00
"""
LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<01><01>]"


def picture(format, size=(30, 20), **options):
    Image.effect_mandelbrot(size, (-2, -1, 1, 1), 50).save(saved := BytesIO(), format, **options)
    return saved.getvalue()


def claiming(side):
    """A small PNG whose header gives it this width and height."""
    head = b"IHDR" + struct.pack(">II", side, side) + png()[24:29]
    return png()[:12] + head + struct.pack(">I", zlib.crc32(head)) + png()[33:]


def test_columns_indents_and_blank_lines_are_kept():
    assert parse(printed(TABLE)).text == TABLE


@pytest.mark.parametrize("kit", ["front-money", "network-fee"])
def test_a_kits_floor_gives_the_same_answers_from_its_packs_in_print(kit, tmp_path):
    texts = sorted((ROOT / "corpora" / kit).glob("*.txt"))[:4]
    for path in texts:
        (tmp_path / f"{path.stem}.pdf").write_bytes(printed(path.read_text()))
    project = Project(tmp_path)
    answerer = Answerer.named(project, kit)

    def answers(paths):
        packs = read_files(answerer.kit, paths, project.dataset(kit), [], (), {})
        answered = answer_batch(Predictor(answerer), list(packs))
        return [(record.id, record.answer) for record, _ in answered]

    assert answers([tmp_path]) == answers(texts)
    assert len(texts) == 4


def test_a_proportional_font_keeps_its_cells_apart_and_its_words_together():
    rows = [(700, "Item name", "Price"), (686, "illicit little lilies", "4.00")]
    drawn = (
        placed(x, y, t, "Helvetica", 10)
        for y, *ts in rows
        for x, t in zip((50, 200), ts, strict=True)
    )
    head, row = parse(pdf("".join(drawn))).text.splitlines()
    assert row.startswith("illicit little lilies  ")
    assert head.index("Price") == row.index("4.00")


@pytest.mark.parametrize(
    ("matrix", "places"),
    [
        ("0 1 -1 0", [(100, 100), (100, 148), (110, 100)]),
        ("0 -1 1 0", [(100, 500), (100, 452), (90, 500)]),
        ("-1 0 0 -1", [(500, 100), (452, 100), (500, 110)]),
    ],
)
def test_a_turned_page_is_read_the_right_way_up(matrix, places):
    words = zip(places, ("Total", "12.00", "Paid"), strict=True)
    drawn = "".join(placed(*at, word, matrix=matrix) for at, word in words)
    assert parse(pdf(drawn)).text == "Total     12.00\nPaid\n"


def test_letters_that_are_placed_one_by_one_make_words():
    drawn = (placed(20 + 4.8 * n, 700, c) for n, c in enumerate("Net 1.50  due") if c != " ")
    assert parse(pdf("".join(drawn))).text == "Net 1.50  due\n"


def test_what_was_typed_into_a_form_is_read():
    font = "/Resources<</Font<</Courier<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>"
    look = stream(placed(0, 2, "Ada"), f"/Type/XObject/Subtype/Form/BBox[0 0 60 12]{font}")
    field = "<</Subtype/Widget/FT/Tx/T(name)/V(Ada)/F 4/Rect[68 698 128 710]/AP<</N 4 0 R>>>>"
    form = {"catalog": "/AcroForm<</Fields[3 0 R]>>", "page": "/Annots[3 0 R]"}
    assert (
        parse(pdf(placed(20, 700, "Name:"), more=(field, look), **form)).text == "Name:     Ada\n"
    )


@pytest.mark.parametrize("drawn", [PICTURE, PICTURE + placed(20, 20, "Scanned by a phone")])
def test_a_page_that_is_a_picture_is_a_scan(drawn):
    assert parse(pdf(drawn)).is_scan
    mixed = parse(pdf(placed(20, 700, "Cover"), "", drawn))
    assert (mixed.is_scan, mixed.scanned) == (False, [2])
    assert mixed.text == "Cover\n[Page 3 is a scan, with no text.]\n"


def test_a_scan_that_has_been_through_ocr_is_text():
    assert parse(pdf(PICTURE + placed(20, 700, "word " * 20))).text.split() == ["word"] * 20


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("png", png(30, 20)),
        ("jpeg", picture("JPEG")),
        ("jpeg", picture("JPEG", progressive=True)),
        ("jpeg", picture("MPO", save_all=True, append_images=[Image.new("L", (3, 2))])),
        ("gif", picture("GIF")),
        ("webp", picture("WEBP")),
        ("webp", picture("WEBP", lossless=True)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_image_is_known_by_its_content_and_refused_if_cut_short(kind, data):
    image = parse(data)
    assert (image.media_type, image.pages, image.is_scan) == (f"image/{kind}", ((30, 20),), True)
    for length in range(len(data) // 2 if b"MPF" in data else len(data) - 5):
        with pytest.raises(InputError):
            parse(data[:length])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf(placed(9, 9, "x"), trailer=LOCK), "locked"),
        (printed(TABLE)[:-200], "damaged"),
        (b"%PDF-1.7\nrubbish\n%%EOF", "damaged"),
        (pdf(*[""] * 1001), "1,000 pages"),
        (pdf(""), "blank"),
        (b"", "empty"),
        (b"II*\0 a TIFF", "convert it"),
        (claiming(10_001), "pixels"),
        (claiming(20_000), "pixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name(data, cause, tmp_path):
    (path := tmp_path / "bad.pdf").write_bytes(data)
    with pytest.raises(InputError, match=rf"bad\.pdf: .*{cause}"):
        read_document(path)


def test_too_many_bytes_or_characters_are_refused(tmp_path, monkeypatch):
    with (path := tmp_path / "big.pdf").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(InputError, match=r"big\.pdf: the file is too large"):
        read_document(path)
    monkeypatch.setattr("harness.core.documents.MOST_CHARACTERS", 20)
    with pytest.raises(InputError, match="20 characters"):
        parse(printed(TABLE))
