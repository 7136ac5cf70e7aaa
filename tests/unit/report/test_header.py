import json

import pytest

from harness.core.notices import note
from harness.core.routing import Gate
from harness.core.stakes import Stakes
from harness.records.header import ArmInfo, Route, Sequential, dump_info, load_info
from support.runs import info


def test_a_stored_header_equals_the_one_that_was_written():
    route = Route(
        model="m", gates=(Gate(0.4),), sent=0.3, curve=((0.0, 0.7, 0.0), (1.0, 0.9, None))
    )
    header = info(
        stakes=Stakes(volume=50, wrong={"total": 5}, mistakes={("match", False, True): 40}),
        margin=0.05,
        sequential=Sequential(),
        notices=(note("duplicates", "Two rows are the same.", exact=1),),
        arms=(ArmInfo(name="both", role="paid", first="strict", routes=(route,)),),
    )
    loaded = load_info(json.loads(json.dumps(dump_info(header), allow_nan=False)))
    assert loaded == header
    assert loaded.stakes.cost("match", False, True) == 40


def test_new_parts_are_written_only_when_set():
    assert not {"stakes", "margin", "sequential", "notices", "bar_named"} & {*dump_info(info())}


@pytest.mark.parametrize(
    ("part", "place"),
    [
        ({"packs": "many"}, "packs"),
        ({"arms": [{"name": "a", "role": "rival", "x": 1}]}, "arms.0.x"),
    ],
)
def test_a_part_that_does_not_fit_is_named(part, place):
    with pytest.raises(ValueError, match=f"^{place}: "):
        load_info(dump_info(info()) | part)
