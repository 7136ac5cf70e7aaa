"""A PDF's text is what a person sees on the page."""

import pytest

from harness.core.documents import parse
from support.printing import pdf, placed, stream

FONTS = "<</Font<</Courier<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>"
FORM = f"/Type/XObject/Subtype/Form/BBox[0 0 60 12]/Resources{FONTS}"
FIELDS = f"/AcroForm<</Fields[3 0 R]/DA(/Courier 8 Tf)/DR{FONTS}"
BODY = "".join(placed(40, 700 - 10 * n, f"Item {n} of the bill 1,100.00") for n in range(8))


def text(*pages, **options):
    return parse(pdf(*pages, **options)).text


def form(field, look="", catalog=FIELDS + ">>"):
    note = f"<</Type/Annot/T(name)/DA(/Courier 8 Tf)/F 4/Rect[68 698 128 710]{field}>>"
    more = note, stream(look, FORM)
    return " ".join(
        text(placed(20, 700, "Name:"), more=more, page="/Annots[3 0 R]", catalog=catalog).split()
    )


@pytest.mark.parametrize("catalog", ["", FIELDS + ">>", FIELDS + "/NeedAppearances true>>"])
@pytest.mark.parametrize(
    ("field", "look", "read"),
    [
        ("/FT/Tx/V(Ada)", "", "Ada"),
        ("/FT/Tx/V(Ada)/AP<</N 4 0 R>>", "/Tx BMC EMC", "Ada"),
        ("/FT/Tx/V(Ada)/AP<</N 4 0 R>>", placed(0, 2, "Ada"), "Ada"),
        ("/FT/Tx/V(Ada)/AP<</N 4 0 R>>", placed(0, 2, "Stale"), "Ada"),
        ("/FT/Tx/V(A value too long for its small box)", "", "A value too long for its small box"),
        ("/FT/Tx/Ff 4096/V(1 High St\\rLeeds)", "", "1 High St Leeds"),
        ("/FT/Tx/V<FEFF5C717530>", "", "山田"),
        ("/FT/Tx/V(Ada)/F 2", "", ""),
        ("/FT/Tx/V(0.15)/AA<</F<</S/JavaScript/JS(f)>>>>", "", "0.15"),
        ("/FT/Ch/Ff 131072/V(de)/Opt[[(fr)(France)][(de)(Germany)]]", "", "Germany"),
        ("/FT/Ch/V(b)/Opt[(a)(b)(c)]", "", "b"),
        ("/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>", "2 6 m 5 2 l 9 9 l S", "[x]"),
        ("/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>", placed(0, 2, "4"), "[x]"),
        ("/FT/Btn/V/Off/AS/Off/AP<</N<</Yes 4 0 R>>>>", placed(0, 2, "4"), "[ ]"),
        ("/FT/Btn/Ff 32768/V/2/AS/Off/AP<</N<</1 4 0 R>>>>", "", "[ ]"),
    ],
)
def test_a_form_keeps_its_values_and_ticks(field, look, read, catalog):
    assert form(f"/Subtype/Widget{field}", look, catalog) == f"Name: {read}".strip()


@pytest.mark.parametrize(
    "note", ["/Subtype/Stamp", "/Subtype/Widget/FT/Tx/V(0.15)/AA<</F<</S/JavaScript/JS(f)>>>>"]
)
def test_a_stamp_or_a_formatted_value_is_read_as_it_is_drawn(note):
    assert form(f"{note}/AP<</N 4 0 R>>", placed(0, 2, "15%")) == "Name: 15%"


@pytest.mark.parametrize("look", ["", "/AP<</N 4 0 R>>"])
def test_a_note_typed_on_the_page_is_read(look):
    note = f"/Subtype/FreeText/Contents(Ada){look}"
    assert form(note, placed(0, 2, "Ada"), catalog="") == "Name: Ada"


@pytest.mark.parametrize(
    "matrix", ["0 1 -1 0", "0 -1 1 0", "-1 0 0 -1", ".707 .707 -.707 .707", ".87 -.5 .5 .87"]
)
def test_text_that_runs_another_way_follows_the_page_whole(matrix):
    stamp = placed(150, 640, "DRAFT INV-20931", "Helvetica", 14, matrix)
    assert text(stamp + BODY) == text(BODY) + "\nDRAFT INV-20931\n"


def test_leaning_letters_and_crooked_lines_stay_in_their_place():
    lines = {"1 0 .3 1": "Leaning", "1 .02 -.02 1": "Crooked", "1 0 0 1": "Plain"}
    drawn = (placed(9, 700 - 10 * n, lines[way], matrix=way) for n, way in enumerate(lines))
    assert text("".join(drawn)) == "Leaning\nCrooked\nPlain\n"


@pytest.mark.parametrize("shift", [(0, 0), (0.3, 0), (-0.5, 0.5), (1, -1)])
def test_a_line_that_is_printed_twice_is_read_once(shift):
    line = "Total bill ... 1,100.00"
    once = placed(40, 720, line, "Helvetica", 11) + BODY
    assert text(once + placed(40 + shift[0], 720 + shift[1], line, "Helvetica", 11)) == text(once)
    assert line in text(once)


def test_a_part_of_a_word_that_is_printed_twice_is_read_once():
    part, whole = placed(69.1, 720, "1,100.00"), placed(40, 720, "Total:1,100.00")
    assert text(part + BODY + whole) == text(whole + BODY + part) == text(whole + BODY)


def test_different_figures_in_one_place_are_both_whole():
    both = text(placed(40, 720, "100.00") + BODY + placed(40, 720, "900.00"))
    assert both.split()[:2] == ["100.00", "900.00"]


def test_what_is_cropped_or_clipped_away_stays_out():
    hidden = placed(40, 100, "Secret")
    assert text(BODY + hidden, page="/CropBox[0 400 612 792]") == text(BODY)
    assert text(f"q 0 400 612 392 re W n {BODY}{hidden} Q") == text(BODY)
    assert text(BODY + placed(-200, 700, "Secret")) == text(BODY)


def hebrew(*cells):
    """A page of cells that are given as they look, from left to right."""
    names = "".join(f"/uni{code:04X}" for code in range(0x5D0, 0x5EB))
    widths = f"/FirstChar 32/LastChar 122/Widths[{'600 ' * 91}]"
    font = (
        f"<</Type/Font/Subtype/Type1/BaseFont/Courier{widths}/Encoding<</Differences[96{names}]>>>>"
    )
    codes = {0x5D0 + n: 96 + n for n in range(27)}
    drawn = "".join(placed(x, y, seen.translate(codes), "H") for x, y, seen in cells)
    return text(drawn, page=f"/Resources<</Font<</H {font}>>>>")


@pytest.mark.parametrize(
    ("seen", "read"),
    [
        ("םילקש 1250.40 םולשתל", "לתשלום 1250.40 שקלים"),
        ("םויה ACME LTD םלש", "שלם ACME LTD היום"),
        (".INV-209 (רוקמ) תינובשח", "חשבונית (מקור) INV-209."),
        ("םויה 17% 2026-03-14 םלש", "שלם 2026-03-14 17% היום"),
        ("THE NAME IS ןהכ השמ TODAY", "THE NAME IS משה כהן TODAY"),
    ],
)
def test_right_to_left_text_is_in_the_order_of_reading(seen, read):
    assert hebrew((40, 700, seen)) == read + "\n"


def test_a_right_to_left_table_is_read_from_its_right():
    table = hebrew((40, 700, "ריחמ"), (140, 700, "טירפ"), (40, 690, "9.50"), (140, 690, "1234"))
    assert table.split() == ["פריט", "מחיר", "1234", "9.50"]
