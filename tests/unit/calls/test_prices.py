from dataclasses import replace
from datetime import UTC, datetime

import pytest

from harness.calls.cache import Usage
from harness.calls.config import OffPeak, Price
from harness.calls.prices import most_usd, price, project
from harness.calls.settings import Model, load_models

MILLION = Usage(fresh=1_000_000)


def at(day, hour, minute=0):
    """The 21st is a Monday."""
    return datetime(2026, 12, day, hour, minute, tzinfo=UTC)


@pytest.fixture
def presets(tmp_path):
    return load_models(tmp_path, {}, {})


def test_own_price_and_off_peak_factor():
    model = Model(name="m", model="m", price=Price(input=0.22, cached=0.007, output=0.66))
    usage = Usage(fresh=350_511 - 227_328, cached=227_328, output=9_220)
    assert price(usage, model, at(21, 0)) == pytest.approx(0.034776756)
    model = replace(model, off_peak=OffPeak(windows=["16:30-00:30"], factor=0.5))
    assert price(MILLION, model, at(21, 0, 29)) == pytest.approx(0.11)
    assert price(MILLION, model, at(21, 0, 30)) == project(MILLION, model) == pytest.approx(0.22)


def test_each_kind_of_token_has_its_list_price(presets):
    model = presets.get("anthropic")
    assert project(Usage(1000, 2000, 4000, 100), model) == pytest.approx(0.00067)
    assert most_usd(1000, 100, model) == pytest.approx(0.000175)
    assert project(Usage(fresh=1000), presets.get("openai")) > 0


def test_deepseek_peaks_on_weekdays_only(presets):
    model = presets.get("deepseek")
    peak = project(MILLION, model)
    times = [at(21, 2), at(21, 7), at(21, 5), at(21, 0), at(26, 2)]
    assert [price(MILLION, model, when) / peak for when in times] == [1, 1, 0.5, 0.5, 0.5]
    assert price(MILLION, replace(model, off_peak=None), at(21, 5)) == peak / 2


def test_unknown_is_not_zero(presets):
    unknown = Model(name="m", model="nobody-lists-this", base_url="http://127.0.0.1:9")
    assert price(MILLION, unknown, at(21, 0)) is most_usd(1, 1, unknown) is None
    assert project(MILLION, presets.get("ollama")) == 0


@pytest.mark.parametrize(
    ("model_id", "asked", "factor"),
    [
        ("gpt-6-luna", {"service_tier": "fast"}, 2),
        ("gpt-6-luna", {"service_tier": "flex"}, 0.5),
        ("gpt-6-luna", {"service_tier": "auto"}, 1),
        ("claude-opus-5-5", {"speed": "fast"}, 2),
        ("claude-haiku-4-5", {"speed": "fast"}, 2),
    ],
)
def test_a_tier_has_its_own_price(model_id, asked, factor):
    standard = Model(name="m", model=model_id, base_url="http://127.0.0.1:9")
    tiered = replace(standard, extra_body=asked)
    assert most_usd(900, 90, tiered) == pytest.approx(factor * most_usd(900, 90, standard))
    usage = Usage(fresh=900, output=90)
    assert price(usage, tiered, at(21, 0)) == pytest.approx(factor * project(usage, standard))


@pytest.mark.parametrize(
    ("service", "model_id"),
    [
        ("gemini", "gemini-3.8-flash"),
        ("azure", "gpt-6-luna"),
        ("openrouter", "openai/gpt-6-luna"),
        ("compatible", "us.anthropic.claude-haiku-4-5-20251001-v1:0"),
    ],
)
def test_each_service_finds_a_list_price(service, model_id):
    model = Model(name="m", model=model_id, service=service, base_url="http://127.0.0.1:9")
    assert project(MILLION, model) > 0


def test_a_window_runs_past_the_end_of_the_week():
    assert OffPeak(windows=["Sun 22:00-02:00"]).holds(at(21, 1))
    assert not OffPeak(windows=["Sun 22:00-02:00"]).holds(at(22, 1))
    assert OffPeak(windows=["Sat-Sun 00:00-24:00"]).next_opening(at(21, 9)) == at(26, 0)
