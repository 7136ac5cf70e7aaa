"""Each label gate passes a right key, and convicts a wrong one by naming the field."""

import ast
import json
import re
import textwrap
import warnings
from copy import deepcopy
from datetime import date
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

from harness.toolkit import gates

ROOT = Path(__file__).parents[3]
ASOF, READ, FRONT, FEE, BENEFIT = KITS = (
    "asof-record",
    "estimated-read",
    "front-money",
    "network-fee",
    "benefit-recompute",
)
GENERATED_ONLY = ("family", "decided_by", "slices", "planted", "readings")
QUEUE = "ROUTINE-ADJUSTMENT-QUEUE"


def kit(name):
    return import_module(f"harness.kits.{name.replace('-', '_')}").kit


@cache
def corpus(name):
    folder = ROOT / "corpora" / name
    rows = map(json.loads, (folder / "gold.jsonl").read_text("utf-8").splitlines())
    return [((folder / f"{key['id']}.txt").read_text("utf-8"), key) for key in rows]


def pack(name, family):
    text, key = next(pair for pair in corpus(name) if pair[1]["family"] == family)
    return text, deepcopy(key)


def own(key):
    """The row as a user would write it."""
    return {field: value for field, value in key.items() if field not in GENERATED_ONLY}


def named(lines):
    return [line.split(":")[0] for line in lines]


def spoil(key, field, change):
    """Set a field, or pass it through a function. "finding of period 2" is a month's field."""
    field, _, period = field.partition(" of period ")
    holder = key["periods"][int(period) - 1] if period else key
    wrong = change(holder[field]) if callable(change) else change
    assert wrong != holder[field]
    holder[field] = wrong


def one_more(number):
    return number + 1


def cent_off(amount):
    return amount[:-1] + str((int(amount[-1]) + 1) % 10)


def less_one(items):
    return items[1:]


def flipped(flag):
    return not flag


def timely_flipped(said):
    return "WITHIN-STANDARD" if said == "BEYOND-STANDARD" else "BEYOND-STANDARD"


# No reading of the notes can make these right, so a user's key is convicted of them too.
IMPOSSIBLE = [
    (ASOF, "roomy-twins", "value", cent_off),
    (ASOF, "crowded-twins", "value", "PAID"),
    (ASOF, "crowded-twins", "verdict", "REFUSE-FUTURE"),
    (ASOF, "crowded-twins", "material", less_one),
    (ASOF, "crowded-twins", "material", lambda ids: [*ids, "EV-0001"]),
    (ASOF, "crowded-twins", "caveats", lambda said: dict.fromkeys(said, "LATE-RECORDED")),
    (ASOF, "roomy-twins", "caveats", lambda said: {**said, "EV-0001": "NOT-YET-EFFECTIVE"}),
    (ASOF, "no-reading", "verdict", "ANSWERED"),
    (ASOF, "before-record", "value", "0.00"),
    (ASOF, "future", "verdict", "REFUSE-NO-READING"),
    (READ, "rollover", "adjustment_kwh", lambda kwh: kwh - 100_000),
    (READ, "several-cycles", "adjustment_amount", one_more),
    (READ, "persistent-under", "direction", "EXACT"),
    (READ, "threshold-missed", "rebill_status", "REBILL-CANDIDATE"),
    (READ, "threshold-met", "rebill_status", "WITHIN-TOLERANCE"),
    (READ, "defective-read", "adjustment_kwh", 0),
    (READ, "seasonal-swing", "drift_verdict", "NO-DRIFT"),
    (READ, "short-history", "drift_verdict", "NO-DRIFT"),
    (READ, "explained", "drift_cause", "meter_exchange"),
    (READ, "persistent-over", "cites", less_one),
    (FRONT, "duplicate", "closing_balance", cent_off),
    (FRONT, "window-reached", "dormant", False),
    (FRONT, "window-missed", "dormant", True),
    (FRONT, "de-minimis", "disposition", "DORMANT-REVIEW"),
    (FRONT, "one-sided", "disposition", QUEUE),
    (FRONT, "dispute-and-amount", "disposition", QUEUE),
    (FRONT, "fee-misses", "exceptions", []),
    (FRONT, "amount", "exceptions", lambda said: [{**said[0], "kind": "duplicate"}]),
    (FRONT, "clean", "last_patron_activity", "2020-01-01"),
    (FRONT, "clean", "dead_lines", [{"source": "cage", "ref": "FMC-1"}]),
    (FEE, "clean", "recomputed_amount", cent_off),
    (FEE, "clean", "schedule_version", "FS-2020.1"),
    (FEE, "clean", "schedule_rows", lambda ids: [*ids, "FSR-1"]),
    (FEE, "clean", "activity", lambda ids: [*ids, "ACT-1"]),
    (FEE, "two-faults", "exceptions", less_one),
    (FEE, "old-version", "verdict", "RATE-VARIANCE"),
    (FEE, "not-loaded", "verdict", "RECONCILED"),
    (FEE, "replaced-not-held", "recomputed_amount", "0.00"),
    (BENEFIT, "other-date", "recomputed_amount of period 2", one_more),
    (BENEFIT, "other-date", "difference of period 3", one_more),
    (BENEFIT, "other-date", "finding of period 1", "PERIOD-DATA-MISSING"),
    (BENEFIT, "other-date", "basis of period 1", "rule-version"),
    (BENEFIT, "other-date", "version_applied of period 4", "v9"),
    (BENEFIT, "other-date", "cap_exempt of period 6", flipped),
    (BENEFIT, "other-date", "periods", less_one),
    (BENEFIT, "other-date", "net_difference", one_more),
    (BENEFIT, "other-date", "timeliness", timely_flipped),
    (BENEFIT, "clash", "flagged_periods", less_one),
    (BENEFIT, "clash", "total_is_complete", True),
    (BENEFIT, "clash", "review_route", "WORKER-FILE"),
    (BENEFIT, "clash", "evidence of period 6", ["N-99"]),
]
# Only the planted meanings show these to be wrong.
MISREAD = [
    (ASOF, "crowded-twins", "decided_by", "columns"),
    (ASOF, "future", "slices", ["roomy"]),
    (ASOF, "roomy-twins", "slices", []),
    (READ, "explained", "drift_cause", "business_closed"),
    (READ, "history-broken", "decided_by", "columns"),
    (FRONT, "dispute-ended", "dispute_in_force", True),
    (FRONT, "misposted", "exceptions", []),
    (FRONT, "void-both-sides", "dead_lines", less_one),
    (FRONT, "absent", "slices", ["decoy note"]),
    (FEE, "released-hold", "activity", less_one),
    (FEE, "deferred-version", "schedule_version", "FS-2026.2"),
    (FEE, "retired-code", "decided_by", "columns"),
    (FEE, "reversed-batch", "slices", lambda said: [] if said else ["decoy"]),
    (BENEFIT, "clash", "evidence of period 6", less_one),
    (BENEFIT, "clash", "decided_by", "columns"),
]


@pytest.mark.parametrize(("name", "family", "field", "change"), [*IMPOSSIBLE, *MISREAD])
def test_a_defect_in_a_generated_key_is_convicted(name, family, field, change):
    text, key = pack(name, family)
    spoil(key, field, change)
    assert field in named(kit(name).audit(text, key))


@pytest.mark.parametrize(("name", "family", "field", "change"), IMPOSSIBLE)
def test_a_users_key_is_convicted_of_what_no_reading_allows(name, family, field, change):
    text, key = pack(name, family)
    spoil(key, field, change)
    assert field in named(kit(name).audit(text, own(key)))


def test_a_line_gives_the_field_and_both_values():
    text, key = pack(READ, "threshold-missed")
    assert kit(READ).audit(text, {**key, "rebill_status": "REBILL-CANDIDATE"}) == [
        'rebill_status: the key says "REBILL-CANDIDATE"; the rulebook gives "WITHIN-TOLERANCE"'
    ]


@pytest.mark.parametrize(
    ("name", "family", "field", "change"),
    [
        (READ, "defective-read", "adjustment_amount", 0),
        (FRONT, "dispute-and-duplicate", "disposition", QUEUE),
        (FEE, "not-loaded", "verdict", "RECONCILED"),
        (BENEFIT, "clash", "recomputed_amount of period 6", 100),
        (ASOF, "no-reading", "material", [f"EV-{n:04}" for n in range(1, 15)]),
    ],
)
def test_a_breach_of_the_hard_rule_is_called_one(name, family, field, change):
    text, key = pack(name, family)
    spoil(key, field, change)
    for row in (key, own(key)):
        assert field in named(line for line in kit(name).audit(text, row) if "hard rule" in line)


@pytest.mark.parametrize(
    ("name", "family", "old", "new"),
    [
        (ASOF, "roomy-twins", '"EV-0001"', '"EV-0099"'),
        (ASOF, "roomy-twins", '"still"', '"quiet"'),
        (READ, "explained", '-01"', '-99"'),
        (READ, "clean", '"none"', '"flood"'),
        (FRONT, "fee-ties", '"ref": "FMC-', '"ref": "FMC-9'),
        (FRONT, "fee-ties", '"fee": "', '"fee": "9'),
        (FRONT, "fee-ties", '"means": "fee"', '"means": "tip"'),
        (FRONT, "dispute", '"date": "202', '"date": "201'),
        (FEE, "reversed-batch", '"batch": "AB-', '"batch": "AB-9'),
        (FEE, "reversed-batch", '"note": 1', '"note": 9'),
        (FEE, "reversed-batch", '"batch_reversed"', '"batch_lost"'),
        (BENEFIT, "clash", '"N-1"', '"N-9"'),
        (BENEFIT, "clash", '"first_month": "202', '"first_month": "201'),
        (BENEFIT, "clash", '"age": ', '"age": 1'),
    ],
)
def test_planted_must_describe_notes_that_the_pack_prints(name, family, old, new):
    text, key = pack(name, family)
    key["planted"] = json.loads(json.dumps(key["planted"]).replace(old, new))
    assert "planted" in named(kit(name).audit(text, key))


@pytest.mark.parametrize("name", KITS)
def test_a_generated_key_needs_every_field(name):
    text, key = corpus(name)[0]
    for field in own(key).keys() - {"id"}:
        short = {other: key[other] for other in key if other != field}
        assert field in named(kit(name).audit(text, short))


@pytest.mark.parametrize("name", KITS)
@pytest.mark.untraced
def test_a_users_right_key_passes_whole_or_in_part(name):
    for text, key in corpus(name):
        assert kit(name).audit(text, own(key)) == [], key["id"]
    for text, key in corpus(name)[::8]:
        for field in own(key):
            assert kit(name).audit(text, {field: key[field]}) == [], key["id"]


@pytest.mark.parametrize(
    ("name", "family", "reading"),
    [
        (READ, "explained", {"drift_cause": "business_closed"}),
        (FRONT, "misposted", {"exceptions": []}),
        (FRONT, "dispute", {"dispute_in_force": False}),
        (FEE, "deferred-version", {"schedule_version": "FS-2026.2"}),
        (
            BENEFIT,
            "clash",
            {"periods": [{"period": n, "version_applied": "v3"} for n in range(1, 7)]},
        ),
        (ASOF, "roomy-twins", {"material": []}),
    ],
)
def test_a_user_may_read_a_note_another_way(name, family, reading):
    text, key = pack(name, family)
    assert kit(name).audit(text, reading) == []
    assert kit(name).audit(text, {**key, **reading}) != []


def test_a_users_own_list_of_still_entries_is_the_reading():
    text, key = pack(ASOF, "roomy-twins")
    still = [name for name, meaning in key["planted"].items() if meaning == "still"]
    assert kit(ASOF).audit(text, {**own(key), "no_effect": still}) == []
    assert "caveats" in named(kit(ASOF).audit(text, {**own(key), "no_effect": []}))


def test_without_notes_the_columns_are_the_only_reading():
    text, key = pack(FEE, "reversed-batch")
    assert "activity" in named(kit(FEE).audit(text.split("NOTE:")[0], own(key)))
    text, key = pack(FRONT, "dispute")
    bare = re.sub(r"(?s)(?<=ACCOUNT NOTES\n).*?(?=\n\n)", "  (none)", text)
    assert "dispute_in_force" in named(kit(FRONT).audit(bare, own(key)))


@pytest.mark.parametrize(
    ("name", "family", "old", "new", "field"),
    [
        (READ, "persistent-under", r"\d\d\.\d{4} c", "20.0000 c", "adjustment_amount"),
        (FRONT, "window-missed", r"(dormancy window +)\d+", r"\g<1>1", "dormant"),
        (BENEFIT, "other-date", r"(threshold +)\d+", r"\g<1>0", "review_route"),
    ],
)
def test_printed_figures_win(name, family, old, new, field):
    text, key = pack(name, family)
    assert field in named(kit(name).audit(re.sub(old, new, text), own(key)))


def with_tabs(text):
    return re.sub(r" {2,}", "\t", text)


def with_single_spaces(text):
    return re.sub(r"(?<=\S) {2,}", " ", text)


def with_other_headings(text):
    heading = r"(?m)^(?:-- )?(?:SECTION \d -- )?[A-Z][A-Z ,-]+[A-Z](?=(?: -+)?$)"
    return re.sub(heading, lambda found: f"{found[0].title()} (as filed)", text)


def with_dates_in_words(text):
    def spell(found):
        return date.fromisoformat(found[0]).strftime("%d %b %Y")

    return re.sub(r"\d{4}-\d\d-\d\d", spell, text)


def with_spaced_thousands(text):
    return re.sub(r"(?<=\d),(?=\d{3})", " ", text)


def with_wrapped_notes(text):
    def wrap(found):
        pieces = textwrap.wrap(found[2], 30, break_on_hyphens=False)
        return found[1] + "\n          ".join(pieces)

    return re.sub(r"(?m)^( *NOTE: | {6}(?=\S)|  N-\d+ +|  (?:SO|CC)-\d+ +\S+ +)(.+)", wrap, text)


@pytest.mark.parametrize("name", KITS)
@pytest.mark.parametrize(
    "vary",
    [
        *(with_tabs, with_single_spaces, with_other_headings, with_dates_in_words),
        *(with_spaced_thousands, with_wrapped_notes, str.lower),
    ],
)
def test_a_users_layout_may_vary(name, vary):
    for text, key in corpus(name)[::6]:
        assert kit(name).audit(vary(text), own(key)) == [], key["id"]


@pytest.mark.parametrize("name", KITS)
@pytest.mark.parametrize(
    "private", ["Mr Tanaka", "desk@example.com", "202-555-0143", "078-05-1120", "7 CFR 273.18"]
)
def test_only_generated_packs_are_swept(name, private):
    text, key = corpus(name)[0]
    [line] = kit(name).audit(f"Copy for {private}\n{text}", key)
    assert line.startswith("sweep: ")
    assert private in line
    assert kit(name).audit(f"Copy for {private}\n{text}", own(key)) == []


@pytest.mark.parametrize("name", KITS)
def test_bad_input_gives_a_line_and_never_an_exception(name):
    text, key = corpus(name)[0]
    assert named(kit(name).audit("", key)) == ["pack"]
    assert "pack" in named(kit(name).audit(re.sub(r"\d{4}-\d\d", "soon", text), key))
    for field in key.keys() - {"id", "family", "readings", "slices"}:
        assert kit(name).audit(text, {**key, field: [{"odd": 1.5}]}), field
    for field in own(key).keys() - {"id"}:
        assert kit(name).audit(text, {field: [{"odd": 1.5}]}), field


@pytest.mark.parametrize(
    ("name", "family", "key"),
    [(ASOF, "crowded-twins", {"value": "0.01"}), (BENEFIT, "clash", {"net_difference": 10**6})],
)
def test_a_search_that_is_given_up_warns_and_does_not_convict(name, family, key, monkeypatch):
    text, _ = pack(name, family)
    assert named(kit(name).audit(text, key)) == [*key]
    monkeypatch.setattr(gates, "MOST_READINGS", 1)
    with pytest.warns(UserWarning, match="only partly checked"):
        assert kit(name).audit(text, key) == []
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert named(kit(name).audit(text, key)) == ["key"]


@pytest.mark.parametrize("name", KITS)
def test_a_gate_imports_nothing_of_its_kit(name):
    source = Path(import_module(kit(name).audit.__module__).__file__).read_text("utf-8")
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    assert not any(node.level for node in imports)
    assert "harness.kits" not in source


@pytest.mark.slow
@pytest.mark.parametrize("name", KITS)
def test_a_corpus_three_times_the_size_from_another_seed_passes(name):
    generator = kit(name).generator
    packs = list(generator.build(generator.seed + 1, 3 * generator.count))
    assert len(packs) == 3 * generator.count
    found = {key["id"]: kit(name).audit(text, key) for text, key in packs}
    assert {name: lines for name, lines in found.items() if lines} == {}
