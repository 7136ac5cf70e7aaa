"""Notes and their rows, in the layouts that make them hard to tell from prose."""

import pytest

from harness import InputError
from harness import toolkit as tk

DATED = (tk.ID, tk.DATE, tk.NOTE)
PLAIN = (tk.ID, tk.NOTE)


def section(text):
    return tk.split_sections(text, {})[tk.TOP]


@pytest.mark.parametrize("above", ["Gate shut.", "Gate shut"])
@pytest.mark.parametrize(
    ("cells", "row"),
    [
        *((DATED, f"{id} 2026-02-09 Gate open.") for id in ("LG-?", "???", "LG", "unknown", "-2")),
        *((DATED, f"LG-2 {day} Gate open.") for day in ("unknown", "???", "2026-0x-09", "Monday")),
        (DATED, "2026-02-09 Gate open."),
        (DATED, "LG-2 Gate open."),
        *((PLAIN, f"{id} Gate open.") for id in ("LG-?", "???", "LG-", "LG-l", "LG 2", "?G-2")),
    ],
)
def test_a_damaged_row_never_passes_for_prose(cells, row, above):
    day = "2026-02-08 " if cells is DATED else ""
    with pytest.raises(InputError, match="line 2: cannot read this row"):
        tk.read_rows(section(f"LG-1 {day}{above}\n{row}\nLG-3 {day}Gate shut."), *cells)


@pytest.mark.parametrize("row", ["LG-1 unknown Gate open.", "LG-? 2026-02-09 Gate open."])
def test_a_damaged_row_is_found_with_no_other_to_compare(row):
    with pytest.raises(InputError, match="line 2"):
        tk.read_rows(section(f"id date note\n{row}"), *DATED)


def test_a_row_that_could_be_a_wrapped_line_is_not_guessed_at():
    with pytest.raises(InputError, match=r"line 2: .*may open a row"):
        tk.read_rows(section("N-1 Holds until\nN-2 holds from May."), *PLAIN)


@pytest.mark.parametrize(
    "more",
    [
        "It was opened later.",
        "On 2026-02-09 Security opened it.",
        "LG-1 was closed.",
        "MT-2041 was read as well.",
        "2026-02-09 was the next visit.",
    ],
)
def test_the_last_row_keeps_the_sentence_below_it(more):
    text = f"  LG-1  2026-02-08  Gate shut.\n  {more}\n  Total visits  1"
    assert tk.read_rows(section(text), *DATED)[0][2] == f"Gate shut. {more}"


def test_the_last_marked_note_keeps_the_sentence_below_it():
    text = "  A-1  5\n      NOTE: Struck out.\n  Put back the next day."
    assert (
        tk.read_rows(section(text), tk.ID, tk.INT)[0].note == "Struck out. Put back the next day."
    )


FULL = "The patron questioned a draw, and a case was opened."
WRAPPED = "A statement was sent to the patron at the address\nthat is on file."


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (f"{FULL}\nAudit closed it.\n{WRAPPED}", 2),
        (f"{FULL}\nAudit closed it.\n{WRAPPED}".replace("\n", "\n\n"), 2),
        (f"{FULL}\nIt was closed in May.", 1),
        (f"{FULL}\n\nAudit closed a case.\n{WRAPPED}", 3),
        (f"{FULL}\nAudit closed a case.", 2),
        (f"{FULL}\nIt would help to pay soon.", 2),
        (f"{FULL}\nAudit closed a case.\n" + WRAPPED.replace("\n", "\n  "), 3),
    ],
)
def test_a_wrap_at_a_full_stop_starts_no_note(text, count):
    notes = tk.read_notes(section(text))
    assert len(notes) == count
    assert " ".join(note.text for note in notes) == " ".join(text.split())


@pytest.mark.parametrize(
    ("text", "affirmed"),
    [
        ("Do not wait for review, establish the claim.", True),
        ("Don't ask or check, establish the claim.", True),
        ("If it does not match, establish the claim or call.", True),
        ("When the total is not whole, as here, establish the claim.", True),
        ("Do not, for any reason, establish the claim.", False),
        ("I cannot demand payment, establish the claim or assess a penalty.", False),
        ("Never demand payment, assess a penalty, establish the claim.", False),
        ("The desk did not on May 10, 2026 establish the claim.", False),
        ("If it matches, do not establish the claim.", False),
    ],
)
def test_a_negation_stays_in_its_own_clause(text, affirmed):
    assert tk.affirms(tk.words("establish"), text) is affirmed
