import random

import pytest
from pydantic import BaseModel

from harness import Dataset, Floor, Kit
from harness.data.corpus import load_corpus


class Ticket(BaseModel):
    queue: str


KIT = Kit(name="tickets", answer=Ticket, arms=[Floor("a", lambda pack: {"queue": "a"})])


@pytest.fixture(autouse=True)
def _small_is_large(monkeypatch):
    monkeypatch.setattr("harness.data.listing.LARGE", 100)


def rows():
    """Fifty sources, each with a text, its duplicate, a near-duplicate and an unlike text."""
    for n in range(50):
        text = " ".join(f"w{word}" for word in random.Random(n).sample(range(9999), 30))
        for at, said in enumerate((text, text.upper(), f"{text} thanks", f"unlike {n}")):
            source = f"s{n}" if at in (0, 3) else ""
            yield {"id": f"{n}-{at}", "text": said, "queue": "ab"[n % 2], "source": source}


def corpus_of(given):
    return load_corpus(KIT, Dataset(given, split=0.2, cluster="source"))


def test_a_large_split_parts_no_cluster_and_no_duplicates():
    corpus = corpus_of([*rows()])
    scored, taught = ({p.id.split("-")[0] for p in s} for s in (corpus.packs, corpus.examples))
    assert (len(corpus.packs), len(corpus.examples)) == (40, 160)
    assert scored.isdisjoint(taught)
    [said] = [notice.args for notice in corpus.notices if notice.code == "held-out"]
    assert said == {"scored": 40, "labelled": 200}


def test_order_labels_and_unlabelled_rows_have_no_say():
    changed = [row | {"queue": "c"} for row in rows()][::-1]
    changed += [
        {"id": f"new{n}", "text": f"new {n}", "queue": None, "source": ""} for n in range(9)
    ]
    before, after = ({p.id for p in corpus_of(given).packs} for given in ([*rows()], changed))
    assert after == before | {f"new{n}" for n in range(9)}
