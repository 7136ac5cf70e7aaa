from random import Random

import pytest

from harness import toolkit as tk
from harness.core.quotes import quote_earns_credit
from harness.toolkit.pools import Separability, separability
from harness.toolkit.sweep import sweep

ROW = "R-1   2026-02-06   DEPOSIT   3000.00"


def test_locate_gives_offsets_in_the_original():
    text = "\n  He said  “no —\n     never”  twice"
    assert text[slice(*tk.locate(text, ' "no - never" '))] == "“no —\n     never”"
    assert (tk.locate(text, "yes"), tk.locate(text, " ")) == (None, None)


def test_credit_needs_cover_and_focus_at_any_occurrence():
    text = f"{ROW}\n{'filler ' * 30}\n{ROW}\nend"
    assert quote_earns_credit(text, "DEPOSIT 3000.00 end", ROW, cover=0.4)
    assert quote_earns_credit(text, "2026-02-06 DEPOSIT 3000.00", ROW)
    for quote in ("R-1", text, "filler " * 5, ROW + " invented", ""):
        assert not quote_earns_credit(text, quote, ROW)


def test_sentences():
    wanted = [
        "Ref. 4 took $1.50 (e.g. on Mar. 4) under FS-2026.1.",
        "He said “no.”",
        "Was it 4. March, at 9 a.m. or so?",
        "it was not",
    ]
    assert tk.sentences("\n ".join(wanted)) == wanted


def test_words():
    pattern = tk.words("void*", "backed out", "won't")
    assert pattern.findall("VOIDED, avoid, backed\n out, won’t") == [
        "VOIDED",
        "backed\n out",
        "won’t",
    ]
    assert not tk.words().search("a, b")


@pytest.mark.parametrize(
    ("text", "affirmed"),
    [
        ("We refund it.", True),
        ("It wasn’t late, but we refund it.", True),
        ("Not sure. Refund it.", True),
        ("Without delay, refund it.", True),
        ("It was not checked and we refunded it.", True),
        ("We not only refund it.", True),
        ("No refund then; a refund now.", True),
        ("I can't credit, waive or refund it.", False),
        ("No credit, refund or waiver is made.", False),
        ("The desk declined to refund $1.50.", False),
        ("It has not been\n   refunded.", False),
    ],
)
def test_negation(text, affirmed):
    assert tk.affirms(tk.words("refund*"), text) is affirmed


def test_a_deck_uses_everything_before_it_repeats():
    deck = tk.Deck("abcde", Random(1))
    assert [sorted(deck.deal() for _ in range(5)) for _ in range(3)] == [list("abcde")] * 3
    with pytest.raises(ValueError, match="at least one"):
        tk.Deck([], Random(1))


def test_apportion():
    mix = {"a": 1, "b": 60, "c": 3, "d": 0}
    assert tk.apportion(mix, 64) == mix
    assert tk.apportion(mix, 2) == {"a": 0, "b": 1, "c": 1, "d": 0}
    for count in range(3, 200):
        shares = tk.apportion(mix, count)
        assert sum(shares.values()) == count
        assert [family for family in mix if shares[family]] == ["a", "b", "c"]
    with pytest.raises(ValueError, match="positive weight"):
        tk.apportion({}, 3)


def test_separability():
    found = separability(["it ran", "we ran"], ["it never ran", "we never ran"])
    assert found == Separability("never", 1.0, 6, 1.0)
    same = separability(["a b", "c d"], ["a d", "c b"])
    assert (same.by_word, same.by_length) == (0.5, 0.5)
    with pytest.raises(ValueError, match="decoys"):
        separability(["a"], [])


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("name", "Dr. Placeholder"),
        ("name", "Jane Q. Example"),
        ("e-mail address", "desk@example.com"),
        ("phone number", "(202) 555-0143"),
        ("card number", "4111 1111 1111 1111"),
        ("national id", "000-12-3456"),
        ("legal citation", "7 CFR 273.18"),
    ],
)
def test_sweep_finds(kind, text):
    assert sweep(f"see {text} today") == [f"{kind}: {text}"]


def test_sweep_leaves_ids_and_figures():
    assert sweep("LK-2606-49001 2026-01-05 18,204,377.19 4111111111111112 298 546 1179") == []


def test_spans_are_replaced_in_any_order_and_the_earlier_of_an_overlap_wins():
    assert tk.replace_spans("abcdef", [(4, 5, "Z"), (1, 3, "Y"), (0, 2, "X")]) == "XcdZf"
