"""Scans read into lines. Only the slow tests use the real engine."""

import cmath
import json
import math
import socket
from io import BytesIO
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from harness import InputError
from harness.cli import main
from harness.core import ocr
from harness.core.documents import read_document
from support.printing import PICTURE, pdf, placed, png
from support.scanning import install_engine, invoice, photographed, phrase


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(data, name="scan"):
    Path(name).write_bytes(data)
    return ocr.with_ocr(read_document(name))


def saved(image, kind="PNG", **options):
    image.save(data := BytesIO(), kind, **options)
    return data.getvalue()


@pytest.mark.parametrize("degrees", [-8, -2, 0, 0.7, 3])
def test_a_skewed_row_stays_one_line(degrees):
    turn = cmath.rect(1, math.radians(degrees))
    rows = [["Copy paper", "10.00"], ["Tax", "2.00"], ["Amount due", "12.00"]]
    found = [
        phrase(text, 1200 * column, 24 * row, turn)
        for row, cells in enumerate(rows)
        for column, text in enumerate(cells)
    ]
    stamp = phrase("PAID", 600, 600, cmath.rect(1, 0.5))
    lines = ocr.lines_of([stamp, *reversed(found)]).splitlines()
    assert [[line[:20].strip(), line[20:].strip()] for line in lines[:3]] == rows


def test_only_the_scanned_pages_are_read_each_in_its_place(monkeypatch):
    pictures = install_engine(monkeypatch, {128: "Middle"})
    document = read(pdf(placed(50, 700, "First"), PICTURE, placed(50, 700, "Last")))
    assert (document.shown, document.is_scan) == ("First\nMiddle\nLast\n", False)
    assert [picture.size for picture in pictures] == [(1700, 2200)]


def test_a_file_is_read_once_whatever_its_name(monkeypatch):
    pictures = install_engine(monkeypatch, {0: "Total"})
    assert read(png(), "a").shown == read(png(), "b").shown == "Total\n"
    assert len(pictures) == 1
    assert read(png(shade=9)).shown.startswith("[scan, no text")
    assert len(pictures) == 2


def test_a_scan_is_read_where_nothing_can_be_kept(monkeypatch):
    install_engine(monkeypatch, {0: "Total"})
    monkeypatch.setenv("HARNESS_STATE_DIR", "scan")
    assert read(png()).shown == "Total\n"


def test_a_photograph_is_turned_as_its_exif_says(monkeypatch):
    pictures = install_engine(monkeypatch, {})
    image, exif = Image.new("RGB", (120, 80), "white"), Image.Exif()
    image.paste("black", (0, 0, 16, 16))
    exif[0x0112] = 6
    read(saved(image, "JPEG", exif=exif))
    assert (pictures[0].size, pictures[0].getpixel((76, 4)) < 20) == ((80, 120), True)


@pytest.mark.parametrize(
    ("mode", "colour", "shade"), [("RGBA", (0, 0, 0, 0), 255), ("I;16", 0x4000, 64), ("1", 0, 0)]
)
def test_a_picture_has_the_shades_that_a_viewer_shows(monkeypatch, mode, colour, shade):
    install_engine(monkeypatch, {shade: "Seen"})
    assert read(saved(Image.new(mode, (40, 40), colour))).shown == "Seen\n"


@pytest.mark.parametrize(
    ("size", "read_at"), [((4000, 4000), (2000, 2000)), ((2, 16_000), (160, 8000))]
)
def test_a_picture_is_read_within_the_limits(monkeypatch, size, read_at):
    pictures = install_engine(monkeypatch, {})
    read(png(*size))
    assert pictures[0].size == read_at


def test_a_picture_that_cannot_be_decoded_is_named(monkeypatch):
    install_engine(monkeypatch, {})
    # Its checksums hold, and it has fewer rows than it says.
    short = png(40, 40)[:33] + png(1, 1)[33:]
    with pytest.raises(InputError, match="scan: this file is damaged"):
        read(short)


def test_a_page_is_turned_until_it_reads(monkeypatch):
    def recognize(picture):
        upright = picture.getpixel((0, 0)) == 0
        return [phrase("Total") if upright else phrase("lejo1", confidence=0.6)]

    monkeypatch.setattr(ocr, "recognize", recognize)
    page = Image.new("L", (40, 40), 255)
    page.putpixel((0, 0), 0)
    assert {ocr.read_picture(page.rotate(90 * turns)) for turns in range(4)} == {"Total\n"}


@pytest.mark.slow
def test_compare_reads_totals_from_crooked_pictures_as_from_text(real_ocr, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a socket was opened"))
    ocr._engine.cache_clear()
    invoices, scores = [invoice(seed) for seed in range(12)], []
    for folder in map(Path, ("text", "pictures")):
        folder.mkdir()
        key = "".join(f"{n},{total}\n" for n, (_, total) in enumerate(invoices))
        (folder / "gold.csv").write_text(f"id,total\n{key}")
    for n, (data, _) in enumerate(invoices):
        Path(f"text/{n}.pdf").write_bytes(data)
        Path(f"pictures/{n}.jpg").write_bytes(photographed(data, n / 2 - 3))
    for folder in ("text", "pictures"):
        run = CliRunner().invoke(main, ["compare", folder, "--label=total", "--format=json"])
        assert run.exit_code == 0
        scores.append(max(arm["score"] for arm in json.loads(run.stdout)["arms"]))
    assert CliRunner().invoke(main, ["compare", folder, "--label=total", "--out=p"]).exit_code == 0
    assert "\nrapidocr==3." in Path("p/requirements-floors.txt").read_text()
    # The folds differ, and one invoice is eight points.
    assert scores[1] >= scores[0] - 0.1 > 0.4
    for n in range(len(invoices)):
        seen = ocr.with_ocr(read_document(f"pictures/{n}.jpg")).shown
        assert words(seen) == words(read_document(f"text/{n}.pdf").text)


def words(text):
    return ["".join(line.split()) for line in text.splitlines() if line.strip()]
