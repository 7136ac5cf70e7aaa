"""Whatever is done to a pack or a reply, the result is an answer or a clear error."""

import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness import Floor, InputError, ModelArm
from harness.core.contract import json_schema
from harness.core.decoding import decode
from harness.run.station import acts_asked, grade, guard, refusal, run_arm
from support.shipped import KITS, PROJECT

pytestmark = pytest.mark.untraced

ODD_WORDS = (
    *("", "0", "-1", "-", "n/a", "1,234", "0.005", "9" * 17, "9" * 5000, "²", "٣", "İ", "ſ", "("),
    *("2026-02-30", "03/04/2026", "1900-01-01", "2199-12-31", "29 February", "2199-12", "not"),
    *("NOTE:", "\n", "\t", "v9", "L9", "N-1", "$", "\\", "{0}", "\x1b"),
)
JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from((*ODD_WORDS, "\ud800", "NaN", "sNaN", "1e999999", 10**400)),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
# The first example of each kit also pays for compiling its patterns. Shrinking takes minutes.
UNTIMED = settings(
    deadline=None,
    derandomize=True,
    phases=["generate"],
    suppress_health_check=[HealthCheck.too_slow],
)

PLACE = st.integers(0, 10_000)
EDITS = st.lists(
    st.tuples(
        st.sampled_from(("drop", "repeat", "swap", "cut", "word", "figure", "borrow", "borrow")),
        PLACE,
        PLACE,
        st.sampled_from(ODD_WORDS),
    ),
    min_size=1,
    max_size=3,
)


def edited(text, how, one, other, word):
    if how == "cut":
        return text[: len(text) - one % (len(text) + 1)]
    if how in ("word", "figure", "borrow"):
        spots = list(re.finditer(r"\S+" if how == "word" else r"\S*\d\S*", text))
        if not spots:
            return text
        spot = spots[one % len(spots)]
        if how == "borrow":  # A value of the same shape, which the parser is likely to take.
            alike = [s[0] for s in spots if len(s[0]) == len(spot[0]) and s[0][0] == spot[0][0]]
            word = alike[other % len(alike)]
        return text[: spot.start()] + word + text[spot.end() :]
    lines = text.split("\n")
    one, other = one % len(lines), other % len(lines)
    if how == "swap":
        lines[one], lines[other] = lines[other], lines[one]
    else:
        lines[one : one + 1] = [lines[one]] * 2 if how == "repeat" else []
    return "\n".join(lines)


def check(kit, pack, key, arm):
    settled = run_arm(kit, pack, arm)
    if settled.status == "crashed":
        raise settled.error
    guard(kit, pack.blind, settled, key, PROJECT.grading)
    if settled.status != "unreadable":
        assert all(isinstance(line, str) for line in kit.evidence(pack.blind, settled.fitting))
    if key and settled.status != "refused":
        for answer in (settled.raw, settled.rechecked):
            assert grade(kit, pack.blind, answer, key, PROJECT.grading)


@pytest.mark.parametrize("name", KITS)
@UNTIMED
@given(place=PLACE, edits=EDITS)
def test_a_mutated_pack_is_answered_or_refused_at_a_line(name, place, edits):
    kit, packs = PROJECT.kit(name), PROJECT.corpus(name).packs
    text = packs[place % len(packs)].text
    for edit in edits:
        text = edited(text, *edit)
    try:
        pack = kit.read("mutant", decode(text.encode()))
    except InputError as error:
        refused = error
    else:
        acts_asked(kit, pack.blind)
        for arm in kit.arms:
            if isinstance(arm, Floor):
                check(kit, pack, None, arm.answer)
            elif refusal(kit, pack.blind) is None:
                assert all(prompt.messages() for prompt in arm.requests(pack.blind))
        return
    assert refused.line or refused.cause == "the file is empty"
    assert len(str(refused)) < 300


def fitting(schema, words):
    """Values that fit a schema, so that they reach the station, built from the pack's own words."""
    if "enum" in schema:
        return st.sampled_from(schema["enum"])
    if "anyOf" in schema:
        return st.one_of([fitting(option, words) for option in schema["anyOf"]])
    if "items" in schema:
        return st.lists(fitting(schema["items"], words), max_size=3)
    if "properties" in schema:
        return st.fixed_dictionaries(
            {n: fitting(s, words) for n, s in schema["properties"].items()}
        )
    return {
        "string": st.sampled_from(words) | st.sampled_from((*ODD_WORDS, "sNaN", "1e999999")),
        "integer": st.integers(-1, 8) | st.integers(),
        "number": st.floats(0, 1),
        "boolean": st.booleans(),
        "null": st.none(),
    }[schema["type"]]


@st.composite
def replies(draw, schema, words):
    value = draw(fitting(schema, words))
    for name in draw(st.lists(st.sampled_from([*value, "refund"]), max_size=2)):
        if draw(st.booleans()):
            value[name] = draw(JSON_VALUES)
        else:
            value.pop(name, None)
    text = json.dumps(value)
    for edit in draw(st.just(()) | st.just([]) | EDITS):
        text = edited(text, *edit)
    return text


@pytest.mark.parametrize("name", KITS)
@UNTIMED
@given(place=PLACE, data=st.data())
def test_a_mutated_reply_is_graded_or_unreadable(name, place, data):
    kit, packs = PROJECT.kit(name), PROJECT.corpus(name).packs
    pack = packs[place % len(packs)]
    if refusal(kit, pack.blind) is not None:
        return
    words = sorted(set(re.findall(r"\S*\d\S*", pack.text)))
    for arm in kit.arms:
        if isinstance(arm, ModelArm):
            schemas = [p.schema or json_schema(kit.answer) for p in arm.requests(pack.blind)]
            said = [data.draw(replies(schema, words)) for schema in schemas]
            check(kit, pack, pack.key, lambda blind, arm=arm, said=said: arm.answer(blind, said))
