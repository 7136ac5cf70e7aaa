import pytest

from harness import evaluate
from harness.arms.encoders.kept import KEEPING
from harness.arms.learned import speed
from harness.records.runs import RECORD
from support.learning import Queue, kit_for, rows, ticket


class Slow:
    """On its own clock, it takes a minute to load and then so long a row."""

    def __init__(self, seconds):
        self.seconds, self.now, self.kept = seconds, 0.0, []

    def answer(self, packs):
        self.now += self.seconds * len(packs) if self.kept else 60
        self.kept += [KEEPING.get()] * len(packs)
        return [{}] * len(packs)


@pytest.mark.parametrize(("seconds", "rate", "answered"), [(0.001, 1000, 257), (0.5, 2, 33)])
def test_a_few_rows_are_timed_afresh_and_loading_is_left_out(monkeypatch, seconds, rate, answered):
    fitted = Slow(seconds)
    monkeypatch.setattr(speed, "perf_counter", lambda: fitted.now)
    assert speed.rows_per_second(fitted, [one.blind for one in rows(ticket, 400)]) == rate
    assert fitted.kept == [False] * answered


def test_the_timing_is_in_the_report_and_in_no_record(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = [{"text": one.text, **one.key} for one in rows(ticket, 20)]
    result = evaluate(kit_for({"queue": Queue}), data)
    assert list(result.to_dict()["rows_per_second"]) == ["learned"]
    assert "rows a second" in str(result)
    assert "rows a second" in result.write("out").read_text()
    assert "rows_per_second" not in (tmp_path / "out" / RECORD).read_text()
