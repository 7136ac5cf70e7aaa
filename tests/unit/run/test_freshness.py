from dataclasses import replace

import pytest

from harness.core.grading import Check
from harness.core.pack import KeyedPack, Pack
from harness.records.rows import Call, Row
from harness.run.freshness import is_current
from harness.run.outcomes import changes

PACK = KeyedPack(Pack("P1", "text", None), {"a": 1})
MISS = (Check("a", False, 2, 1), Check("b", True))
ROW = Row(kit="k", arm="floor", pack="P1", input=PACK.digest, checks=MISS)


def test_a_row_holds_only_for_the_text_and_key_that_it_was_graded_on():
    retyped = replace(PACK, blind=Pack("P1", "other", None))
    packs = (PACK, retyped, replace(PACK, key={"a": 2}), None)
    assert [is_current(ROW, pack) for pack in packs] == [True, False, False, False]


@pytest.mark.parametrize(
    ("parts", "found"),
    [
        ({"input": "other"}, {"input"}),
        ({"calls": (Call("key", "digest", "stop", 1, 0, 0, 1, 9, 1, None, ""),)}, {"replies"}),
        ({"confidence": 0.5}, {"confidence"}),
        ({"status": "crashed"}, {"result"}),
        ({"checks": (Check("b", False, 2, 1), Check("a", True))}, {"result"}),
        ({"checks": (Check("a", False, 3, 1), Check("b", True))}, set()),
    ],
)
def test_each_kind_of_change_is_named(parts, found):
    assert changes(ROW, replace(ROW, **parts)) == found
