import pytest
from click.testing import CliRunner

from harness.cli import main


@pytest.fixture
def generate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *more: CliRunner().invoke(main, ["generate", "front-money", *more])


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "corpora/front-money"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_corpus_is_built_again_from_its_own_seed_and_count(generate, corpus):
    generate("--seed", "7", "--count", "3")
    first = contents(corpus)
    assert "3 packs from seed 7" in generate().output
    assert contents(corpus) == first


def test_a_smaller_corpus_leaves_no_old_pack_behind(generate, corpus):
    generate("--count", "3")
    generate("--count", "2", "--seed", "8")
    assert len(list(corpus.glob("*.txt"))) == 2


@pytest.mark.parametrize("name", ["FMA-0001.txt", "gold.jsonl", "mine.txt"])
def test_a_file_that_a_person_wrote_is_never_replaced(generate, corpus, name):
    generate("--count", "2")
    (corpus / name).write_text("mine")
    before = contents(corpus)
    result = generate("--seed", "9")
    assert (result.exit_code, contents(corpus)) == (2, before)
    assert "nothing was replaced" in result.output


@pytest.mark.parametrize(("text", "cause"), [("{", "damaged"), ('{"version": 2}', "newer")])
def test_a_manifest_that_cannot_be_read_is_named(generate, corpus, text, cause):
    generate("--count", "1")
    (corpus / "manifest.json").write_text(text)
    result = generate()
    assert result.exit_code == 2
    assert all(word in result.output for word in ("manifest.json", cause))


def test_an_unknown_kit_gets_one_line():
    result = CliRunner().invoke(main, ["generate", "nope"])
    assert (result.exit_code, result.output.count("\n")) == (2, 1)
