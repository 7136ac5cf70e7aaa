import pytest

from harness.stats.few_labels import accuracy, to_label


@pytest.mark.parametrize(
    ("sampled", "right", "expected"),
    [(50, 47, (0.8890, 0.8019, 0.9289)), (425, 400, (0.8900, 0.8595, 0.9145))],
)
def test_worked_examples(sampled, right, expected):
    estimate, interval = accuracy(500, 75, 45, sampled, right)
    assert (estimate, *interval) == pytest.approx(expected, abs=5e-5)


def test_no_sample_gives_no_estimate():
    assert accuracy(500, 75, 45, 0, 0) is None


def test_a_new_dispute_replaces_only_its_own_pack():
    ids = [f"p{n}" for n in range(100)]
    before = to_label(ids, ids[:20], 10)
    assert not set(before) & set(ids[:20])
    assert to_label(ids, [*ids[:20], before[0]], 10)[:9] == before[1:]
