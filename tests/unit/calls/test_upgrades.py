"""A changed default or preset buys nothing again."""

import pytest

from harness.calls.settings import load_models
from harness.core.prompt import Part, Prompt
from harness.project import Project
from harness.records.migrations import presets, request_keys

PARTS = (Part("rules", "Rules."), Part("pack", "Pack", "user", fixed=False))
PROMPT = Prompt(parts=PARTS, stop=("END",), max_tokens=48)
OLD, NEW = "claude-haiku-4-5", "claude-haiku-5-5"
# As the second release computed them: its own key, and the first release's.
RELEASED = {
    "openai gpt-6-luna off": "c39b34fd22592e91183e6d14 45a691fe563892036437a5d5",
    "openai gpt-5-chat-latest off": "3592b7f88a4254fa8f716745 6d3a237bb003121e137c7a90",
    "openai gpt-5.2-chat-latest off": "dd0980c6298a7581324d47a6 179514cf7b4de389d7ca05eb",
    "ollama gpt-oss:20b off": "13eac9823014d168de4a9584 8b26314445a3e0ad35b3a938",
    "openrouter openai/gpt-6-luna off": "b95a1fc9e7164acd7d19cd5b 103eaaf1292516b829bbc57d",
    "openrouter deepseek/deepseek-r1 off": "77632de717a66d1815cd49ab b7b74fed0b9592750c249a85",
    "openrouter openai/gpt-oss-120b default": "9eac4f2b2e78f00eba063f78 5620d70992bb4925a1018c61",
    "openrouter qwen/qwen3-32b default": "a91b099e9d8a126bbb458f24 75c01d5b1d18586afacfbcfe",
}


@pytest.mark.parametrize("asked", RELEASED)
def test_the_keys_of_both_releases_follow_a_changed_request(tmp_path, asked):
    table = dict(zip(("service", "model", "reasoning"), asked.split(), strict=True))
    model = load_models(tmp_path, {"models": {"mine": table}}, {}).get("mine")
    assert list(request_keys(model, PROMPT)[1:]) == RELEASED[asked].split()


@pytest.mark.parametrize("cache", ["snapshots/replies", ".harness/replies"])
@pytest.mark.parametrize(
    ("bought", "own", "kept"),
    [
        ([], "", NEW),
        ([OLD], "", OLD),
        ([NEW], "", NEW),
        ([OLD, NEW], NEW, OLD),
        ([OLD, NEW], OLD, NEW),
    ],
)
def test_a_preset_keeps_the_id_that_was_bought_from(tmp_path, cache, bought, own, kept):
    for model_id in bought:
        (tmp_path / cache / model_id).mkdir(parents=True)
    if own:
        table = f'version = 1\n[models.mine]\nservice = "anthropic"\nmodel = "{own}"\n'
        (tmp_path / "harness.toml").write_text(table)
    assert Project(tmp_path).models.get("anthropic").model == kept


@pytest.mark.parametrize("accepted", [OLD, NEW])
def test_the_baseline_says_which_id_a_preset_has(cache, accepted):
    for model_id in (OLD, NEW):
        (cache.root / model_id).mkdir(parents=True)
    found = presets([("anthropic", accepted)], [cache], {})
    assert found["anthropic"]["model"] == accepted
