"""A slip in a shipped pack is refused, changes no floor's answer, or leaves a well-formed pack.

What is well formed is judged here, from the slipped token alone, with no code of the parsers.
"""

import random
import re
from datetime import date
from functools import cache

import pytest

from harness import Floor, InputError
from harness.run.station import run_arm
from support.shipped import KITS, PROJECT

TYPED = "xeAZOolIS    \t.,,--/:;'_()+*#$%?‐–—−―"
TOKEN = re.compile(r"\S*[0-9]\S*")
# Any text may stand in a note, so every slip leaves it well formed. An entry's act is no note.
NOTE = re.compile(
    r"(?m)(?:NOTE:|^  (?:N-\d+|(?:SO|CC)-\d+ +\S+) |of ORD-\d+,|IN-\d+,|from \$\S+,|comes off)(.*)"
    r"|^(?:HOUSEHOLD NARRATIVE|CASE NOTES|PATRON ACCOUNT NOTES)\n((?:.+\n)+)"
)
ANY_ID = r"(?=.*\d)[A-Za-z][A-Za-z\d]*(?:[-._][A-Za-z\d]+)*"
DIGITS = r"(?:\d+|[1-9]\d{0,2}(?:[,' ]\d{3})+)"
NUMBER = rf"(?:{DIGITS}(?:[.,]\d+)?|[1-9]\d{{0,2}}(?:\.\d{{3}})+(?:,\d+)?|\.\d+)"
FIGURE = rf"[-+]?(?:\$\s?)?[-+]?{NUMBER}(?:\s?%)?|\$?{NUMBER}-|-"
# These fields quote the pack, slip and all.
QUOTES = {"line", "cage_line", "ledger_line", "evidence", "why"}


def slipped(token, rng):
    at, typed = rng.randrange(len(token)), rng.choice(TYPED)
    gap = rng.randrange(len(token) + 1)
    return rng.choice(
        [
            token[:at] + token[at + 1 :],
            token[:gap] + typed + token[gap:],
            token[:at] + typed + token[at + 1 :],
            token[:at] + token[at : at + 2][::-1] + token[at + 2 :],
        ]
    )


def is_date(text):
    try:
        return bool(date(*map(int, [*re.split(r"[-/.]", text), 1][:3])))
    except (ValueError, TypeError):
        return False


def well_formed(old, new, text):
    """Whether the token is still an id of the same form, a real date, or one figure."""
    old = old.rstrip(",?")
    new = re.sub("[‐–−]", "-", new).strip()
    # Punctuation may close a value, as it may a word.
    new = re.sub(r"(?<=[\w-])\s?[,:;.?]$|^:", "", new)
    if re.match(r"\d{4}-\d\d", old):
        return all(map(is_date, new.split("..")))
    if re.match(r"(IN|CM|NB)-", old) or (
        re.match(r"[A-Z]+-", old) and text.count(f" {old[:3]}") == 1
    ):
        return bool(re.fullmatch(ANY_ID, new))  # No column shows what form it should have.
    if re.match(r"[A-Za-z]", old):
        form = re.sub(r"\d+", r"\\d+", re.sub("[A-Za-z]+", "[A-Za-z]+", old)).replace(".", r"\.")
        return bool(re.fullmatch(rf"{form}(?:[A-HJ-NP-Za-km-z]|\.\d)?", new))
    return bool(re.fullmatch(FIGURE, new.replace("—", "-") if new == "—" else new))


def unquoted(value):
    if isinstance(value, dict):
        return {name: unquoted(item) for name, item in value.items() if name not in QUOTES}
    return [unquoted(item) for item in value] if isinstance(value, list) else value


def answers(name, text):
    kit = PROJECT.kit(name)
    pack = kit.read("pack", text)
    outputs = [run_arm(kit, pack, arm.answer) for arm in kit.arms if isinstance(arm, Floor)]
    return [(output.status, unquoted(output.rechecked)) for output in outputs]


clean_answers = cache(answers)


@cache
def tokens(text):
    notes = [range(*note.span(note.lastindex)) for note in NOTE.finditer(text)]
    return [token for token in TOKEN.finditer(text) if not any(token.start() in n for n in notes)]


def is_silent(name, text, changed):
    try:
        return answers(name, changed) != clean_answers(name, text)
    except InputError as error:
        return not error.line


def silent_slips(name, count, seed):
    rng = random.Random(f"{name} {seed}")
    packs = PROJECT.corpus(name).packs
    for _ in range(count):
        pack = rng.choice(packs)
        token = rng.choice(tokens(pack.text))
        new = slipped(token[0], rng)
        changed = pack.text[: token.start()] + new + pack.text[token.end() :]
        if not well_formed(token[0], new, pack.text) and is_silent(name, pack.text, changed):
            yield pack.id, token[0], new


@pytest.mark.parametrize("count", [100, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", KITS)
@pytest.mark.untraced
def test_no_slip_changes_an_answer_in_silence(name, count):
    assert list(silent_slips(name, count, seed=1)) == []


@pytest.mark.parametrize("name", KITS)
def test_no_row_is_lost_by_joining_it_to_the_line_above(name):
    text = PROJECT.corpus(name).packs[2].text
    breaks = list(re.finditer(r"(?<=\S)\n( *)(?=[\w.-]*\d  )", text))
    assert breaks
    for end in breaks:
        for gap in (end[1], " "):
            joined = text[: end.start()] + gap + text[end.end() :]
            assert not is_silent(name, text, joined), text[end.end() :][:40]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        *(("asof-record", "GR-0275", f"GR{dash}0275", "expected an id") for dash in " \u00ad"),
        ("asof-record", "GR-0275", "GR - 0275", "expected an id"),
        ("asof-record", "GR-0275", "GR-O275", "not written like 'GR-0272'"),
        ("asof-record", "GR-0275   desk 30", "GR-0275   desk 3O", "not written like desk 30"),
        ("asof-record", "to 2026-04-22", "to 2026-04-2 2", "split in two"),
        ("asof-record", "line L3 of ORD-6057?", "line L3 1 of ORD-6057?", "just one of"),
        ("benefit-recompute", "N-2 ", " -2 ", "expected an id"),
        ("benefit-recompute", "N-2 ", "N-2. ", "cannot read this row"),
        ("benefit-recompute", "30      23  1", "30      2 3  1", "smallest up"),
        ("benefit-recompute", "\n  Elderly age", " Elderly age", "mid-line"),
        ("estimated-read", "register 63393", "register 6 3393", "split in two"),
        ("estimated-read", "register 63393", "register $3393", "cannot read"),
        ("estimated-read", "10.4300", "10\t4300", "split in two"),
        ("estimated-read", "(Jun-Sep)", "(Jun Sep)", "summer months"),
        ("estimated-read", "2023-12-23", "2023-13-23", "not on the calendar"),
        ("front-money", "9250.00", "92 50.00", "split in two"),
        ("front-money", "to 2026-05-31", "to 31 June 2026", "not on the calendar"),
        ("front-money", "by wire", "by wire  NOTE: voided", "line of its own"),
        ("network-fee", "to 2026-09-30)", "to 2026-09-31)", "not on the calendar"),
        ("network-fee", "63,371", "63,37", "not written like '76,648'"),
        ("network-fee", "0.0193", "00193", "no decimal point"),
        ("network-fee", "bulletin NB-464", "bulletin NB 464", "bulletin's id"),
    ],
)
def test_a_slip_is_named_with_its_line(name, old, new, cause):
    text = PROJECT.corpus(name).packs[2].text
    with pytest.raises(InputError, match=cause) as caught:
        PROJECT.kit(name).parse(text.replace(old, new, 1))
    assert caught.value.line == text[: text.index(old)].count("\n") + 1


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        *(("asof-record", "GR-0275", f"GR{dash}0275") for dash in "‐‑‒–−—―－"),
        *(("asof-record", "GR-0275", id) for id in ("GR-0275a", "GR-0275.1", "GR-9", "TEMP7")),
        ("asof-record", "PACKET", "PACKET, printed 03/04/2026,"),
        ("estimated-read", "register 63393", "register 63 393"),
        ("estimated-read", "(Jun-Sep)", "(Jun−Sep)"),
        ("front-money", "30   days", "30   2 letters are sent first"),
        ("front-money", "by wire", "1042"),
        ("front-money", "by wire", "as FMC-12 2026-01-05 DEPOSIT 5.00 W-01 POSTED was"),
        ("network-fee", "\nNOTE: Treasury", " NOTE: Treasury"),
    ],
)
def test_what_only_looks_like_a_slip_still_reads(name, old, new):
    text = PROJECT.corpus(name).packs[2].text
    assert old in text
    assert answers(name, text.replace(old, new, 1)) == clean_answers(name, text)
