"""The published outputs of hosted models, scored through the examples.

The expected counts were worked out apart from this project, with scikit-learn and plain Python.
"""

import re

import pytest

from harness import Floor
from harness.analysis.classes import by_class

pytestmark = pytest.mark.slow

# Right, given, and micro-F1 as published. The key has 2,451 values.
ATTRIBUTES = {
    "gpt-3-5": (1709, 2167, 74.01),
    "gpt-4-fifth": (1911, 2315, 80.19),
    "gpt-4-all": (1971, 2347, 82.16),
    "gpt-4-fifth-ensemble": (1962, 2336, 81.97),
    "gpt-4-all-ensemble": (2002, 2348, 83.43),
}
# TP, FP, FN and F1; and a month's errors at $40 a false match and $5 a miss, and the other way.
MATCHING = {
    "gpt-complex-force": (200, 134, 34, 0.7042, 89_627, 32_901),
    "gpt-complex-free": (192, 130, 42, 0.6906, 87_682, 37_763),
    "gpt-simple-force": (141, 74, 93, 0.6281, 55_511, 66_288),
    "gpt-simple-free": (126, 56, 108, 0.6058, 45_057, 74_554),
    "llama-complex-force": (232, 703, 2, 0.3969, 455_916, 58_266),
    "llama-complex-free": (64, 80, 170, 0.3386, 65_640, 116_694),
    "llama-simple-force": (213, 384, 21, 0.5126, 250_648, 44_733),
    "llama-simple-free": (63, 28, 171, 0.3877, 32_010, 113_128),
    "constant": (0, 0, 234, 0, 18_963, 151_702),
}


@pytest.fixture(scope="module")
def tables(example, tmp_path_factory):
    """Each job's tables. It is made before the other fixtures hide HARNESS_EXAMPLE_DATA."""
    names = "oa_mine", "amazon_google", "banking77", "uk_laws"
    loaders = [example(f"loaders.{name}") for name in names]
    place_of = example("loaders.files").place_of
    if not all(place_of(name).is_file() for one in loaders for name, _ in one.FILES.values()):
        pytest.skip("no public data: run `make examples` once, or set HARNESS_EXAMPLE_DATA")
    folder = tmp_path_factory.mktemp("examples")
    return [loader.write_tables(folder / loader.__name__) for loader in loaders]


@pytest.fixture(autouse=True)
def _outside_the_project(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def untrained(example, monkeypatch):
    """An example with one constant answer for its floors, where training would only add time."""

    def load(name, **answer):
        module = example(name)
        monkeypatch.setattr(module, "auto_floors", lambda: [Floor("constant", lambda _: answer)])
        return module

    return load


def figures(result):
    return {arm["name"]: arm for arm in result.to_dict()["arms"]}


def classes(result, arm, field):
    return by_class([row for row in result.rows if row.arm == arm], field)


def test_attributes_score_as_published(untrained, tables):
    result = untrained("attributes", attributes={}).run(tables[0], "ignore")
    shown = figures(result)
    for arm, (right, given, f1) in ATTRIBUTES.items():
        _, *counts = zip(*classes(result, arm, "attributes"), strict=True)
        assert list(map(sum, counts)) == [right, given, 2451]
        assert round(100 * shown[arm]["score"], 2) == f1


@pytest.mark.parametrize("swapped", [False, True])
def test_matching_scores_as_published_and_the_stakes_decide(untrained, tables, swapped):
    matching = untrained("matching", match=False)
    stakes = matching.SWAPPED if swapped else matching.STAKES
    result = matching.run(tables[1], stakes)
    shown = figures(result)
    for arm, (tp, fp, fn, f1, *dollars) in MATCHING.items():
        assert ("true", tp, tp + fp, tp + fn) in classes(result, arm, "match")
        assert round(shown[arm]["score"], 4) == f1
        assert round(shown[arm]["monthly_error_usd"]) == dollars[swapped]
    # Never matching beats every model, unless a miss is the dear mistake.
    assert (result.decision.verdict == "keep the free code") is not swapped


def test_no_test_pair_is_left_to_train_on(example, tables):
    read_csv = example("loaders.files").read_csv
    assert [len(read_csv(tables[1] / name)) for name in ("train.csv", "test.csv")] == [6728, 1234]


def test_the_opening_names_the_answers_that_are_no_label(untrained, tables):
    result = untrained("tickets", category="age_limit").run_gpt(tables[2])
    assert figures(result)["gpt-5-2"]["score"] == 0.622
    assert re.search(r"\b59 [^.]*labels", " ".join(str(result).split()))


@pytest.mark.parametrize(
    ("job", "train", "constant", "right"),
    [
        (2, "train-5", "age_limit", {"gpt-4": 2558}),
        (3, "train-200", "1", {"gpt-4-1": 628, "gpt-4o-mini": 561}),
    ],
)
def test_the_runs_that_few_labels_meet(untrained, tables, job, train, constant, right):
    shown = figures(untrained("few_labels", category=constant).run(tables[job], train, *right))
    assert {arm: round(shown[arm]["score"] * shown[arm]["packs"]) for arm in right} == right
