"""Each kit's packs, saved again as people save them, give the answers of the clean ones."""

import re
import textwrap
from functools import cache

import pytest

from harness import InputError
from harness import toolkit as tk
from harness.core.decoding import decode
from harness.run.station import run_arm
from support.shipped import KITS, PROJECT

PACKS = 8


def respelled(style):
    def respell(day):
        return tk.spell_date(tk.parse_date(day[0]), style)

    return lambda text: re.sub(r"\b\d{4}-\d\d-\d\d\b", respell, text)


def wrapped(hang):
    """Wrap each line of prose. Table rows end in figures or status words, and stay whole."""

    def wrap(line):
        columns = re.match(r"\s*(?:\S+\s{2,}){0,2}", line)[0]
        prose = line[len(columns) :]
        if not prose.endswith(".") or "  " in prose:
            return line
        margin = " " * (len(line) - len(line.lstrip()) + hang)
        whole = {"break_long_words": False, "break_on_hyphens": False}
        return textwrap.fill(prose, 64, initial_indent=columns, subsequent_indent=margin, **whole)

    return lambda text: "\n".join(map(wrap, text.split("\n")))


def dashed_ids(dash, where=r"\b"):
    return lambda text: re.sub(rf"{where}([A-Z]+)-(?=\d)", rf"\1{dash}", text)


def titled(line):
    is_heading = re.match(r"(-- )?[A-Z][A-Z -]{6}", line) and "  " not in line
    return line.title() if is_heading else line


TYPED = {
    "tabs": lambda text: re.sub(r"(?<=\S)  +", "\t", text),
    "single spaces": lambda text: re.sub(r"(?<=\S)  +", " ", text),
    "wider columns": lambda text: re.sub(r"(?<=\S)  +", " " * 9, text),
    "no indents": lambda text: re.sub(r"(?m)^ +", "", text),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "title": lambda text: f"Saved by the Zürich café's desk\nPage 1\n\n{text}",
    "heading case": lambda text: "\n".join(map(titled, text.split("\n"))),
    "thousands": lambda text: re.sub(r"(?<=\s)(\d{1,3})(\d{3}\.\d\d)(?=\s)", r"\1,\2", text),
    "wrapped": wrapped(4),
    "colour codes": lambda text: text.replace("\n", "\x1b[0m\n"),
    "padded with NUL": lambda text: re.sub(r"\.\n", ".\0\0\n", text),
    "written-out dates": respelled("month-first"),
    "dashed dates": respelled("dashed"),
    **{f"U+{ord(dash):04X} in ids": dashed_ids(dash) for dash in "\u2011\u2014\uff0d\u00ad"},
    **{
        f"{dash!a} in the ids of notes": dashed_ids(dash, where="(?<=[a-z] )")
        for dash in ("\u2011", "\u2015", "\u2212")
    },
}
SAVED = {
    **{name: lambda text, change=change: change(text).encode() for name, change in TYPED.items()},
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    **{
        name: lambda text, name=name: f"Café\n{text}".encode(name)
        for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")
    },
}
# These quote the pack, and so follow its spelling.
QUOTES = {"line", "cage_line", "ledger_line", "evidence", "why", "answer"}


def unquoted(value):
    if isinstance(value, dict):
        return {name: unquoted(item) for name, item in value.items() if name not in QUOTES}
    return [unquoted(item) for item in value] if isinstance(value, list) else value


@cache
def answer(name, text):
    kit = PROJECT.kit(name)
    settled = run_arm(kit, kit.read("pack", text), kit.bar_floor.answer)
    assert settled.status in ("answered", "refused"), settled.detail
    return unquoted(settled.rechecked)


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("name", KITS)
@pytest.mark.untraced
def test_the_answer_does_not_depend_on_how_a_pack_was_saved(name, how):
    for pack in PROJECT.corpus(name).packs[:PACKS]:
        # So many control characters look binary, unless the encoding is named.
        saved = decode(SAVED[how](pack.text), "utf-8" if how == "colour codes" else None)
        assert answer(name, saved) == answer(name, pack.text), pack.id


def test_a_control_character_is_refused_at_its_line():
    with pytest.raises(InputError, match=r"line 2: .*U\+0007"):
        decode(b"one\ntw\x07o", "utf-8")


def test_a_note_with_too_many_dates_to_weigh_is_refused():
    heading = "FIELD NOTES AND SERVICE ORDERS\n"
    note = f"  SO-99   2026-01-20  Seen {'on 4 March 2026, ' * 51}and since.\n"
    text = PROJECT.corpus("estimated-read").packs[0].text.replace(heading, heading + note)
    with pytest.raises(InputError, match="more than 50 dates"):
        PROJECT.kit("estimated-read").read("pack", text)
