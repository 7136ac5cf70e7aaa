import csv
import pickle
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from harness.arms.encoders import encoder as module
from harness.arms.encoders import files, kept
from harness.arms.encoders.encoder import MOST_WINDOWS, Encoder, encoders_in, windows
from harness.arms.encoders.language import language_notices
from harness.arms.learner import FittedArm
from harness.core.state_dir import state_dir
from harness.errors import NoEncoder

HELPDESK = Path(__file__).parents[3] / "examples" / "helpdesk.csv"
LETTERS = Encoder("letters", "abc")


class CountsLetters:
    digest, window = "abc", 20

    def __init__(self):
        self.seen = []

    def encode(self, texts):
        self.seen += texts
        return np.array([[1, text.count("a"), text.count("b")] for text in texts], np.float32)


@pytest.fixture
def seen(monkeypatch):
    runtime = CountsLetters()
    monkeypatch.setattr(module, "_runtime", lambda name: runtime)
    return runtime.seen


def test_each_text_is_encoded_once_whatever_the_threads(seen):
    texts = ["bb", "a", "bb", "", "\ud800"]
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(LETTERS.vectors, [texts] * 4)
    assert sorted(seen) == ["", "?", "a", "bb"]
    assert first[0] == pytest.approx(np.array([1, 0, 2]) / 5**0.5)
    assert all((first == other).all() for other in others)
    assert LETTERS.vectors([]).shape == (0, 3)


def test_only_the_latest_vectors_are_kept(seen, monkeypatch):
    monkeypatch.setattr(kept, "MOST_VECTORS", 2)
    for text in "abccba":
        LETTERS.vectors([text])
    assert seen == list("abca")


def test_a_shipped_floor_leaves_nothing_on_the_disk(seen):
    class Fitted:
        def answer(self, packs):
            return list(LETTERS.vectors(packs))

    FittedArm("learned", Fitted()).run_batch(["a"], [()])
    assert seen == ["a"]
    assert not state_dir().exists()


def test_a_damaged_store_is_made_again(seen):
    expected = LETTERS.vectors(["ab"])
    [store] = (state_dir() / "vectors").iterdir()
    store.write_bytes(b"not a database" * 100)
    assert (LETTERS.vectors(["ab"]) == expected).all()
    LETTERS.vectors(["ab"])
    assert seen == ["ab", "ab"]


def test_a_store_that_cannot_be_written_changes_no_vector(seen, monkeypatch, tmp_path):
    expected = LETTERS.vectors(["ab"])
    (tmp_path / "file").touch()
    monkeypatch.setenv("HARNESS_STATE_DIR", str(tmp_path / "file"))
    assert (LETTERS.vectors(["ab"]) == expected).all()


@pytest.mark.parametrize("words", [30, 3000])
def test_the_end_of_a_long_text_counts(seen, words):
    text = "a " * words + "b"
    assert LETTERS.vectors([text])[0, 2] > 0
    assert len(windows(text, 20)) <= MOST_WINDOWS


def test_a_fit_refuses_an_encoder_that_has_changed(seen):
    with pytest.raises(NoEncoder, match="changed"):
        Encoder("letters", "another").vectors(["a"])


def test_naming_the_default_loads_nothing(monkeypatch):
    monkeypatch.delattr(module, "_runtime")
    assert Encoder.named() is None
    monkeypatch.delenv("HARNESS_ENCODER")
    default = Encoder.named()
    assert default.name == files.DEFAULT
    assert Encoder.named("sentence-transformers/all-MiniLM-L6-v2") == default
    assert Encoder.named("None") is None
    assert encoders_in([1, [pickle.loads(pickle.dumps(default))]]) == {default}


def test_a_folder_with_no_model_names_what_it_lacks(tmp_path):
    with pytest.raises(NoEncoder, match=r"tokenizer\.json"):
        Encoder.named(str(tmp_path))


def test_another_model_names_the_extra(monkeypatch):
    monkeypatch.setattr(module, "find_spec", lambda name: None)
    with pytest.raises(NoEncoder, match=r"pytest-floors\[encoders\]"):
        Encoder.named("owner/model")


@pytest.mark.slow
def test_a_vector_is_exactly_the_same_alone_or_in_any_batch(real_encoder):
    with HELPDESK.open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    texts += ["", " ".join(texts[:40]), "語" * 700]
    encoder = Encoder.named()
    with kept.unkept():
        together = encoder.vectors(texts)
        alone = np.concatenate([encoder.vectors([text]) for text in texts])
    assert (together == alone).all()
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.slow
def test_a_copy_in_a_folder_is_the_same_encoder(real_encoder, tmp_path, monkeypatch):
    files.default_folder()
    monkeypatch.setattr(socket.socket, "connect", lambda *args: pytest.fail("a socket opened"))
    copy = Encoder.named(str(shutil.copytree(files.default_folder(), tmp_path / "copy")))
    assert copy.digest == Encoder.named().digest
    refund, money, login = copy.vectors(["a refund please", "I want my money back", "login fails"])
    assert refund @ money > refund @ login + 0.2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("My parcel has still not arrived, and nobody answers", []),
        ("Min pakke er stadig ikke kommet, og ingen svarer", ["not-english"]),
        ("荷物がまだ届いていません", ["not-english"]),
        ("12 345", []),
    ],
)
def test_another_encoder_is_suggested_for_other_languages(real_encoder, text, codes):
    assert [notice.code for notice in language_notices(Encoder.named(), [text])] == codes
