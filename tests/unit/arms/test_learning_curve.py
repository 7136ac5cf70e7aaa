import random
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from harness.analysis.overview import analyse
from harness.arms.folds import Sample
from harness.arms.learned.curve import curve_notice, curve_samples, more_labels
from harness.arms.learner import Example
from harness.core.arms import Confident
from harness.report.pages import as_dict, html_page, render
from support import runs
from support.learning import pack


def sample_of(count, clusters=0):
    packs = [pack(n, f"row{n}", {"odd": n % 2}) for n in range(count)]
    if clusters:
        packs = [replace(one, cluster=str(n % clusters)) for n, one in enumerate(packs)]
    return Sample.of([Example.labelled(one) for one in packs])


def verdicts(count, rates, constant=0.5, times=200):
    """The advice on many samples, where a row is right by chance at each size's rate."""
    rng, found = random.Random(0), []
    for _ in range(times):
        marks = [[float(rng.random() < rate) for _ in range(count)] for rate in rates]
        found.append(curve_notice([20, 40, 80], marks, range(count), constant).args["verdict"])
    return found


class Memory:
    """Right on the rows that it learned from, and on no other."""

    def __init__(self, sample):
        self.known = {example.pack.id: example.target for example in sample.examples}

    def answer(self, packs):
        return [Confident(self.known.get(one.id, {"odd": 2}), 1.0) for one in packs]


@pytest.mark.parametrize(("count", "held_out", "most_work"), [(100, 100, 7.2), (1500, 600, 1.2)])
def test_no_fit_is_scored_on_its_own_rows_and_the_work_is_bounded(count, held_out, most_work):
    samples = curve_samples(sample := sample_of(count))
    curve = more_labels(sample, samples, [*map(Memory, samples)]).args
    assert curve["scores"] == [0, 0, 0]
    assert curve["held_out"] == pytest.approx(held_out, rel=0.1)
    small, middle, large = curve["rows"]
    assert (4 * small, 2 * middle) == pytest.approx((large, large), abs=4)
    assert sum(len(each.examples) for each in samples) < most_work * count


def test_there_is_no_curve_from_few_rows_or_few_clusters():
    assert curve_samples(sample_of(49)) == curve_samples(sample_of(90, clusters=9)) == []


@pytest.mark.parametrize("rates", [(0.5, 0.5, 0.5), (0.55, 0.6, 0.5), (0.7, 0.7, 0.7)])
def test_a_hundred_noisy_rows_never_show_that_more_would_add_little(rates):
    found = verdicts(100, rates)
    assert "adds-little" not in found
    assert found.count("helps") <= 10


def test_a_clear_rise_is_seen():
    assert set(verdicts(400, (0.4, 0.55, 0.75), times=20)) == {"helps"}


@pytest.mark.parametrize(
    ("groups", "constant", "verdict"),
    [(1000, 0.3, "adds-little"), (1000, 0.9, "unclear"), (20, 0.3, "unclear")],
    ids=["learned", "no better than a constant", "few clusters"],
)
def test_a_flat_curve(groups, constant, verdict):
    marks = [[1.0] * 900 + [0.0] * 100] * 3
    notice = curve_notice([1, 2, 4], marks, [n % groups for n in range(1000)], constant)
    assert notice.args["verdict"] == verdict


def test_the_curve_is_in_every_form_of_the_report():
    marks = [[float(n < right) for n in range(100)] for right in (40, 50, 70)]
    notice = curve_notice([20, 40, 80], marks, range(100), 0.3)
    run = runs.run(runs.rows("strict", range(28)), notices=(notice,))
    stored = runs.notices_of(as_dict(analyse(run)))["learning-curve"]
    assert stored["scores"] == [0.4, 0.5, 0.7]
    assert stored["ranges"][1] == pytest.approx([0.404, 0.596], abs=0.001)
    files, name = render([run]), f"{run.info.name}.learning-curve.svg"
    assert len(ElementTree.fromstring(files[name]).findall(".//{*}circle")) == 3
    assert name in files[f"{run.info.name}.md"]
    assert ">70.0%<" in html_page(analyse(run)).partition("<details>")[0]
