"""Whatever makes a pack wrong has a price."""

from dataclasses import replace
from pathlib import Path

import pytest

from harness.analysis.misses import causes
from harness.analysis.overview import analyse
from harness.core.stakes import Stakes
from harness.records import baseline
from harness.report.words import priced
from support.runs import MONTHS, info

RUNS = {run.info.name: run for run in baseline.load_runs(Path(__file__).parents[3])}


def at(kit, stakes):
    run = RUNS[kit]
    return analyse(replace(run, info=replace(run.info, stakes=stakes)))


@pytest.mark.parametrize("kit", RUNS)
def test_every_pack_that_the_headline_counts_wrong_costs_something(kit):
    for stakes in (Stakes(wrong=5), Stakes(wrong={RUNS[kit].info.fields[0]: 5})):
        for arm in at(kit, stakes).arms:
            assert all(arm.losses[p] >= 5 for p, found in arm.headline.items() if found.share < 1)


def test_a_list_of_every_id_is_not_free():
    found = at("asof-record", Stakes(wrong=5))
    ids = next(arm for arm in found.arms if arm.name == "ids-only")
    assert (ids.score.count, sum(ids.losses.values())) == ((2, 57), 55 * 5)
    assert causes(found.info, ids) == {("answered", "focused"): 55}
    assert (found.bar.name, found.decision.use) == ("word-list", "reader (smollm3)")


def test_only_a_stated_nought_is_free():
    by_field = Stakes(wrong={"a": 2, "b": 7, "c": 0})
    assert [by_field.cost(name, "x", "y") for name in "abcd"] == [2, 7, 0, 7]
    listed = Stakes(mistakes={("a", "x", "y"): 0, ("b", "x", "y"): 3})
    assert [listed.cost("a", "x", got) for got in ("y", None)] == [0, 3]


def test_a_price_is_for_a_document_only_where_it_can_have_one_mistake():
    kits = info(), info(fields=("total", "date")), info(measures=MONTHS)
    assert list(map(priced, kits)) == ["wrong document", "wrong field", "wrong field"]
