import random

from pydantic import BaseModel

from harness import Floor, Kit
from harness.data.corpus import load_corpus
from harness.data.dataset import Dataset
from harness.data.duplicates import duplicate_groups


class Verdict(BaseModel):
    ok: bool


KIT = Kit(name="mail", answer=Verdict, arms=[Floor("f", dict)])


def prose(seed, length=30):
    return " ".join(f"w{n}" for n in random.Random(seed).choices(range(500), k=length))


def rows(texts, sources=""):
    sources = sources.ljust(len(texts))
    return [
        {"id": f"{n:03}", "text": text, "ok": True, "source": sources[n]}
        for n, text in enumerate(texts)
    ]


def corpus(texts, sources="", **options):
    return load_corpus(KIT, Dataset(rows(texts, sources), cluster="source"), **options)


TEXTS = [prose(0), prose(1), f"  {prose(0).upper()}!", f"Dear Ann {prose(1)}", prose(2), prose(3)]


def test_duplicates_near_duplicates_and_clusters_are_grouped():
    assert duplicate_groups(corpus(TEXTS).packs) == [0, 1, 0, 1, 4, 5]
    assert duplicate_groups(corpus(TEXTS, "  aa a").packs) == [0, 0, 0, 0, 4, 0]


def test_duplicates_that_have_no_cluster_are_one_group():
    assert [pack.group for pack in corpus(TEXTS).packs] == ["000", "001", "000", "001", "", ""]
    assert corpus(TEXTS).notices[0].args == {"exact": 1, "near": 1, "first": ["002", "000"]}
    assert [pack.group for pack in corpus(TEXTS, "a a").packs] == ["a", "001", "a", "001", "", ""]
    assert not corpus(TEXTS, "abab").notices


def test_a_column_called_id_can_be_the_cluster_where_another_is_the_id():
    given = [{"note": n, "id": n // 2, "text": prose(n), "ok": True} for n in range(4)]
    packs = load_corpus(KIT, Dataset(given, id="note", cluster="id")).packs
    assert {pack.id: pack.cluster for pack in packs} == {"0": "0", "1": "0", "2": "1", "3": "1"}


def test_packs_of_one_template_are_found_among_many():
    texts = [f"{prose(n // 8)} order {n}" for n in range(400)]
    assert duplicate_groups(corpus(texts).packs) == [n // 8 * 8 for n in range(400)]


def test_what_every_pack_says_makes_no_two_alike():
    assert not corpus([f"{prose(-1, 200)} {prose(n, 8)}" for n in range(2, 40)]).notices


def test_a_sign_counts_and_so_does_a_script_with_no_spaces():
    asked = "我上个月订购的商品到现在还没有收到请尽快帮我办理退款"
    assert duplicate_groups(corpus(["-5", "5", asked, f"{asked}吧"]).packs) == [0, 1, 2, 2]


def test_a_training_pack_that_is_scored_too_is_left_out():
    found = corpus(TEXTS[:2], "ab", train=rows([TEXTS[2], TEXTS[4], TEXTS[5]], "xbz"))
    assert [pack.text for pack in found.examples] == TEXTS[4:]
    assert (found.notices[0].code, found.notices[0].args) == (
        "scored-text-in-training",
        {"documents": 1},
    )


def test_a_cluster_may_not_be_both_trained_on_and_scored():
    [error] = corpus(TEXTS[:2], "ab", train=rows(TEXTS[4:], "bz")).errors
    assert "--split" in error.cause
    assert not corpus(TEXTS[:2], "ab", train=rows(TEXTS[4:], "yz")).errors
    assert not corpus(TEXTS[:2], "ab", train=rows(TEXTS[4:])).errors
