import re
import tomllib
from pathlib import Path

import pytest

from harness.calls.settings import Limits, load_models
from harness.errors import InputError

URL = "http://127.0.0.1:9/v1"


@pytest.fixture
def load(tmp_path):
    def load(toml="", dotenv=None, **environ):
        (tmp_path / "harness.toml").write_text(toml)
        if dotenv is not None:
            (tmp_path / ".env").write_bytes(dotenv)
        return load_models(tmp_path, tomllib.loads(toml), environ)

    return load


def test_presets_need_no_file(load):
    models = load()
    assert models.names == ["anthropic", "deepseek", "ollama", "openai", "stub"]
    assert (models.default, models.limits) == (None, Limits())
    assert (models.get("ollama").concurrency, models.get("openai").concurrency) == (1, 8)
    assert models.get("deepseek-flash").name == "deepseek"
    with pytest.raises(InputError, match="the names are anthropic, deepseek"):
        models.get("../replies")


def test_the_example_in_the_manual_loads(load):
    manual = (Path(__file__).parents[3] / "docs/paid-runs.md").read_text()
    models = load(re.search(r"```toml\n(.*?)```", manual, re.S)[1], MY_API_KEY="secret-value")
    assert models.limits == Limits(max_usd=2, daily_usd=10)
    mine = models.get(models.default)
    assert mine.api_key.get_secret_value() == "secret-value"
    assert "secret-value" not in f"{models!r} {vars(mine)}"


def test_a_table_adjusts_the_preset_of_its_name(load):
    toml = '[models.deepseek]\ntemperature = "default"\noff_peak.only = true'
    model = load(toml).get("deepseek")
    assert (model.model, model.temperature, model.off_peak.only) == ("deepseek-flash", None, True)
    assert "04:00-06:00" in model.off_peak.windows
    assert model.sources["temperature"] == "harness.toml"


@pytest.mark.parametrize(
    ("toml", "line", "cause"),
    [
        ('default_model = "x"', 1, "no model is named 'x'"),
        ("models = 3", 1, "must be a table"),
        ("[limits]\n\nmax_usd = -1", 3, "greater than or equal to 0"),
        ("[limits]\nmax_usd = nan", 2, "finite"),
        ("[limits]\nzzz = 1", 2, "the known ones are max_usd"),
        ("[models.openai]\nseed = 1\n[models.ollama]\nseed = '1'", 4, "integer"),
        ("[models.openai]\nconcurency = 2", 2, "did you mean concurrency"),
        ("[models.openai]\ntemperature = 'hot'", 2, "a number of 0 or more"),
        ("[models.openai]\napi_key = 'sk-secret'", 2, "never goes in this file"),
        ("[models.openai]\nkey_variable = 'sk-secret'", 2, "never the key"),
        ("[models.openai]\nbase_url = 'http://a:sk-secret@h'", 2, "no user name"),
        ("[models.openai]\nbase_url = 'http://h:port'", 2, "must be a URL"),
        ("[models.openai]\nprice = {input = 1}", 2, "output: is missing"),
        ("[models.openai.price]\ninput = 1\noutput = 1\ncache = 1", 4, "did you mean cached"),
        ("[models.openai]\nlocal = true\nprice = {input = 1, output = 1}", 3, "costs nothing"),
        ("[models.openai]\noff_peak.windows = ['25:00-01:00']", 2, "not a window"),
        ("[models.openai]\noff_peak.only = true", 2, "needs windows"),
        ("[models.openai]\nextra_body = {n = 5}", 2, "cannot set 'n'"),
        ("[models.openai]\nextra_body = {a = 2020-01-01}", 2, "JSON"),
        ("\n[models.a]\nservice = 'openai'", 2, "needs model"),
        ("[models.a]\nmodel = 'm'", 1, "needs a base_url"),
        ('[models."a/b"]\nmodel = "m"', 1, "only letters"),
        ("[models.stub]\nmodel = 'm'", 1, "built in"),
    ],
)
def test_a_mistake_names_its_line_and_cause(load, toml, line, cause):
    with pytest.raises(InputError) as caught:
        load(toml)
    assert f"harness.toml:{line}: " in str(caught.value)
    assert cause in str(caught.value)
    assert "sk-secret" not in str(caught.value)


def test_variables_define_the_default_and_the_environment_wins(load):
    dotenv = f"HARNESS_MODEL=old\nHARNESS_BASE_URL={URL}\nHARNESS_API_KEY=k\n".encode()
    models = load('default_model = "stub"', dotenv, HARNESS_MODEL="new")
    model = models.get(models.default)
    assert (model.name, model.base_url, model.local) == ("new", URL, False)
    assert model.sources["model"] == "HARNESS_MODEL in the environment"
    assert model.sources["api_key"] == "HARNESS_API_KEY in .env"
    assert load(dotenv=b"", HARNESS_MODEL="ollama").get("ollama").model == "llama3.2"


def test_a_key_goes_only_to_its_own_url(load):
    moved = f"[models.openai]\nbase_url = '{URL}'\n"
    assert load(OPENAI_API_KEY="k").get("openai").api_key
    assert not load(moved, OPENAI_API_KEY="k").get("openai").api_key
    assert load(moved + "key_variable = 'OPENAI_API_KEY'", OPENAI_API_KEY="k").get("openai").api_key
    assert not load(HARNESS_MODEL="m", HARNESS_BASE_URL=URL, OPENAI_API_KEY="k").get("m").api_key
    homeless = load(HARNESS_MODEL="m", HARNESS_API_KEY="k").get("m")
    assert (homeless.base_url, homeless.api_key) == (None, None)
    paired = b"HARNESS_MODEL=m\nHARNESS_BASE_URL=http://127.0.0.1:8/v1\nHARNESS_API_KEY=k"
    assert not load(dotenv=paired, HARNESS_BASE_URL=URL).get("m").api_key


@pytest.mark.parametrize(
    ("dotenv", "environ", "message"),
    [
        (b"A=1\n\nnot a line", {}, r"\.env:3: is not a line"),
        (b"\xff\xfe", {}, "UTF-8"),
        (b"HARNESS_MODEL=m\nHARNESS_PROVIDER=x", {}, r"\.env:2: HARNESS_PROVIDER must"),
        (b"", {"HARNESS_BASE_URL": URL}, "HARNESS_MODEL must be too"),
        (b"", {"HARNESS_BASE_URL": "localhost:80"}, "HARNESS_BASE_URL must be a URL"),
    ],
)
def test_a_mistake_in_the_variables(load, dotenv, environ, message):
    with pytest.raises(InputError, match=message):
        load(dotenv=dotenv, **environ)


def test_the_variables_model_comes_before_those_that_a_kit_lists(tmp_path, monkeypatch):
    from harness.project import Project
    from harness.run.selection import Selection, chosen_models

    (tmp_path / "harness.toml").write_text('version = 1\n[kits.k]\nmodule="k"\nmodels=["ollama"]')

    def chosen():
        models = chosen_models(Project(tmp_path), Selection(variable_first=True), "k")
        return [model.name for model in models]

    assert chosen() == ["ollama"]
    monkeypatch.setenv("HARNESS_MODEL", "deepseek")
    assert chosen() == ["deepseek"]
