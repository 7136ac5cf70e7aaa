import json
import random
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Literal

import pytest
from pydantic import BaseModel

from harness import Floor, InputError, Kit
from harness.data.corpus import load_corpus, sample
from harness.data.dataset import Dataset
from harness.data.new_packs import pack_maker, sources
from harness.data.sources import read_pack
from harness.data.table import read_table
from harness.project import Project


class Route(BaseModel):
    queue: Literal["billing", "technical"]


class Claim(BaseModel):
    urgent: bool
    amount: Decimal
    due: date | None
    tags: list[str]


KIT = Kit(name="route", answer=Route, arms=[Floor("f", dict)])
CLAIMS = replace(KIT, answer=Claim)
SHEET = "Subject Line,Body,Routed To,Customer\nTwice,Charged twice,Billing,ann\nDown,No login,technical,bo\n"  # noqa: E501
TICKETS = [
    {"text": f"ticket {n}", "queue": ("billing", "technical")[n % 2], "firm": n // 4}
    for n in range(200)
]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def loaded(data, kit=KIT, **options):
    corpus = load_corpus(kit, data, **options)
    assert not [str(error) for error in corpus.errors]
    return corpus


def noticed(corpus):
    return [(notice.code, notice.args) for notice in corpus.notices]


def problem(data, **options):
    try:
        return " ".join(map(str, load_corpus(KIT, data, **options).errors))
    except InputError as error:
        return str(error)


@pytest.mark.parametrize(
    "form", ["csv", "tsv", "jsonl", "json", "columns.json", "xlsx", "parquet", "frame", "dicts"]
)
def test_every_form_of_a_table_gives_the_same_packs(tmp_path, form):
    import pandas

    rows = [
        {"text": "Late, café", "urgent": True, "amount": 1.234, "due": None, "tags": "a; b"},
        {"text": "Early", "urgent": False, "amount": None, "due": date(2026, 3, 4), "tags": "c"},
    ]
    frame, path = pandas.DataFrame(rows), tmp_path / f"claims.{form}"
    as_text = frame.assign(due=[None, "2026-03-04"])
    data = {
        "csv": lambda: frame.to_csv(path),
        "tsv": lambda: frame.to_csv(path, sep="\t", index=False, encoding="utf-16"),
        "jsonl": lambda: as_text.to_json(path, orient="records", lines=True),
        "json": lambda: as_text.to_json(path, orient="records", indent=1),
        "columns.json": lambda: as_text.to_json(path),
        "xlsx": lambda: frame.to_excel(path, startrow=2, startcol=1, index=False),
        "parquet": lambda: frame.set_axis([7, 3]).to_parquet(path),
        "frame": lambda: frame.assign(due=pandas.to_datetime(frame.due)),
        "dicts": lambda: iter(rows),
    }[form]()
    packs = loaded(path if data is None else data, CLAIMS).packs
    ids = [pack.id for pack in loaded([{"text": row["text"]} for row in rows], CLAIMS).packs]
    assert [pack.doc for pack in packs] == [{"text": "Late, café"}, {"text": "Early"}]
    assert [pack.key for pack in packs] == [
        {"id": ids[0], "urgent": True, "amount": "1.234", "due": None, "tags": ["a", "b"]},
        {"id": ids[1], "urgent": False, "due": "2026-03-04", "tags": ["c"]},
    ]


def test_an_arm_sees_no_label_cluster_or_hidden_column(saved):
    data = Dataset(saved(SHEET), labels="routed to", cluster="Customer")
    first = loaded(data, hidden=["Body"]).packs[0]
    assert (first.text, first.doc) == ("subject_line: Twice\n", {"subject_line": "Twice"})
    assert (first.key["queue"], first.cluster) == ("billing", "ann")
    assert first.hidden == {"Body": "Charged twice"}
    assert "cannot be an input" in problem(replace(data, inputs=["body", "Routed To"]))


def test_named_inputs_keep_their_spelling_and_one_is_the_bare_text(saved):
    data = Dataset(saved(SHEET), labels={"queue": "Routed To"}, id="customer")
    two = loaded(replace(data, inputs=["Body", "Subject Line"])).packs[0]
    assert (two.id, two.text) == ("ann", "Body: Charged twice\nSubject Line: Twice\n")
    assert loaded(replace(data, inputs="body")).packs[0].text == "Charged twice"


def test_a_column_named_like_the_answer_stays_unseen_when_another_is_the_label():
    corpus = loaded(
        Dataset([{"text": "a", "queue": "billing", "gold": "technical"}], labels="gold")
    )
    assert (corpus.packs[0].doc, corpus.packs[0].key["queue"]) == ({"text": "a"}, "technical")
    assert noticed(corpus) == [("column-unused", {"column": "queue"})]


@pytest.mark.parametrize("option", ["labels", "inputs", "id", "split", "cluster"])
def test_a_wrong_column_name_gets_the_nearest(saved, option):
    assert "did you mean customer?" in problem(Dataset(saved(SHEET), **{option: "custmer"}))
    assert "did you mean firm?" in problem(Dataset(TICKETS, **{option: "frim"}))


@pytest.mark.parametrize(
    "options",
    [{"labels": []}, {"inputs": 3}, {"split": 1.5}, {"split": True}, {"encoding": "klingon"}],
)
def test_an_option_that_makes_no_sense_is_refused(options):
    with pytest.raises(InputError) as caught:
        Dataset("data.csv", **options)
    assert [caught.value.option] == list(options)


def test_a_row_keeps_its_id_when_rows_are_added_sorted_or_relabelled():
    rows = [*TICKETS[:9], TICKETS[0], TICKETS[0] | {"queue": "technical"}]
    packs = loaded(rows).packs
    assert [pack.doc["text"] for pack in packs] == [row["text"] for row in rows]
    digests = {pack.id: pack.digest for pack in packs}
    assert len(digests) == 11
    more = loaded([*TICKETS[9:20], *reversed(rows)]).packs
    assert digests.items() <= {pack.id: pack.digest for pack in more}.items()
    relabelled = loaded([row | {"queue": "billing"} for row in rows]).packs
    assert [pack.id for pack in relabelled] == [*digests]


def test_files_with_no_ids_pair_by_row_if_they_are_as_long(saved):
    packs = saved("text\nOne, and more\nTwo\n")
    saved("queue\ntechnical\nbilling\n", "gold.csv")
    assert [(pack.text, pack.key["queue"]) for pack in loaded(packs).packs] == [
        ("One, and more", "technical"),
        ("Two", "billing"),
    ]
    saved("queue\nbilling\n", "gold.csv")
    assert "1 rows for 2 packs" in problem(packs)
    assert not any(pack.key for pack in load_corpus(KIT, packs).packs)


@pytest.mark.parametrize(
    "text",
    [
        "text,queue\nid,billing\nb,billing\n",
        "Queue\nExported 4 May, by Ann\n\ntext;queue\nid;billing\nb;billing\n",
        "Tickets,,\n,,\n,text,queue\n0,id,billing\n1,b,billing\n",
        "Unnamed: 0,text,queue\n0,id,billing\nUnnamed: 0,text,queue\n1,b,billing\n",
    ],
)
def test_the_headings_are_found_with_no_id_among_them(saved, text):
    assert [pack.text for pack in loaded(saved(text)).packs] == ["id", "b"]


def test_a_split_column_says_which_rows_are_scored():
    parts = ["test", "Train", "dev", "later"]
    rows = [row | {"part": part} for row, part in zip(TICKETS, parts, strict=False)]
    corpus = load_corpus(KIT, Dataset(rows, split="part", inputs="text"))
    assert [pack.text for pack in corpus.packs] == ["ticket 0"]
    assert [pack.text for pack in corpus.examples] == ["ticket 1", "ticket 2"]
    assert [error.line for error in corpus.errors] == [4]
    assert "no pack to score" in problem(Dataset(rows[1:3], split="part"))


def test_a_share_is_split_by_cluster_and_holds_as_rows_are_added():
    data = Dataset(TICKETS, split=0.3, cluster="firm")
    corpus = loaded(data)
    assert 30 < len(corpus.packs) == 200 - len(corpus.examples) < 90
    assert not {p.cluster for p in corpus.packs} & {p.cluster for p in corpus.examples}
    fewer = loaded(replace(data, source=TICKETS[:100])).packs
    assert fewer == corpus.packs[: len(fewer)]


def test_training_data_gets_the_scored_packs_columns(saved):
    data = Dataset(saved(SHEET), labels="Routed To")
    row = {"Customer": "cy", "Body": "b", "x": 1, "Subject line": "s", "routed to": "billing"}
    [example] = loaded(data, train=[row, row | {"Body": "c", "routed to": None}]).examples
    assert example.text == "subject_line: s\nbody: b\ncustomer: cy\n"
    assert "no column 'subject_line'" in problem(data, train=[{"t": "a", "Routed To": "billing"}])
    assert "no labels" in problem(TICKETS, train=[{"text": "a", "firm": 1}])


def test_a_sample_is_seeded_spread_and_in_order():
    packs = loaded(TICKETS).packs
    drawn = sample(packs, 20, 1)
    assert [pack for pack in packs if pack in drawn] == list(drawn) != list(packs[:20])
    assert {p.id for p in sample(random.Random(0).sample(packs, 200), 20, 1)} == {
        p.id for p in drawn
    }
    assert drawn != sample(packs, 20, 2)
    assert sample(packs, 999, 1) == packs


@pytest.mark.parametrize("inputs", [None, "Body", ["Body", "Subject Line"]])
def test_a_new_row_becomes_the_pack_that_the_dataset_gave(saved, inputs):
    data = Dataset(saved(SHEET), labels="Routed To", cluster="customer", inputs=inputs)
    pack = loaded(data).packs[0].blind
    row = {"Body": " Charged twice", "Routed To": "?", "Subject Line": "Twice"}
    assert pack_maker(KIT, data)(row).blind == pack
    assert read_pack(KIT, next(sources(data.path, KIT, data, []))).blind == pack
    unlabelled = saved("Subject Line;Body\nTwice;Charged twice\n", "new.csv")
    assert read_pack(KIT, *sources(unlabelled, KIT, data, [])).blind == pack
    if inputs == "Body":
        assert pack_maker(KIT, replace(data, source="gone.csv"))("Charged twice").blind == pack
    else:
        with pytest.raises(InputError, match="give a dict"):
            pack_maker(KIT, data)("Charged twice")
    with pytest.raises(InputError, match="no column"):
        pack_maker(KIT, data)({"Subject Line": "Twice"})


def test_a_json_file_is_rows_if_it_is_an_array_of_objects(saved):
    rows = saved('[\n {"text": "a"},\n {"text": "b", "text": "c"},\n {"text": "d"}\n]', "x.json")
    assert [(s.line, isinstance(s, InputError)) for s in sources(rows, KIT, Dataset(rows), [])] == [
        (2, False),
        (3, True),
        (4, False),
    ]
    bill = saved('{\n "total": 4\n}', "bill.json")
    assert [s.id for s in sources(bill, KIT, Dataset(bill), [])] == ["bill"]
    assert "no later row" in problem(saved('[{"text": "a"},\n{"text', "cut.json"))
    assert loaded(saved(json.dumps({"rows": TICKETS}), "all.json")).packs == loaded(TICKETS).packs


def test_a_table_is_read_with_no_kit(saved):
    table = read_table(saved(f"Tickets\n{SHEET}short\n"))
    assert table.columns == ("subject_line", "body", "routed_to", "customer")
    assert table.rows[1].values[table.column("Routed To")] == "technical"
    assert [error.line for error in table.errors] == [5]
    with pytest.raises(InputError, match="did you mean routed_to"):
        table.column("route to")


@pytest.mark.parametrize("id", [None, "customer"])
def test_a_table_that_was_read_gives_its_files_corpus_without_the_file(saved, id):
    path = saved(f"{SHEET}short\nCafé crème,Déjà payé,billing,cy\n", encoding="cp1252")
    data = Dataset(path, labels="Routed To", id=id)
    expected, table = load_corpus(KIT, data), read_table(path)
    path.unlink()
    for _ in range(2):
        corpus = load_corpus(KIT, replace(data, source=table))
        assert (corpus.packs, corpus.notices) == (expected.packs, expected.notices)
        assert [(error.file, error.line) for error in corpus.errors] == [(path, 4)]
    assert (len(corpus.packs), table.rows[0].id) == (3, "")


@pytest.mark.parametrize("name", ["data.xlsx", "data.parquet"])
def test_a_damaged_or_absent_file_is_named(saved, tmp_path, name):
    assert f"{name}: no such file" in problem(tmp_path / name)
    assert f"{name}: this " in problem(saved("text\n", name))


def test_a_projects_settings_make_its_dataset(saved, tmp_path):
    saved(SHEET)
    saved("body,routed to\nRefund,billing\n", "old.csv")
    settings = '[kits.route]\nmodule = "x"\npacks = "data.csv"\ntrain = "old.csv"\n'
    settings += 'labels = { queue = "Routed To" }\ninputs = "body"\ncluster = "customer"\n'
    saved(settings, "harness.toml")
    (project := Project(tmp_path)).use(KIT, None, None, None)
    corpus = project.corpus("route")
    assert [(p.text, p.cluster) for p in (corpus.packs[1], *corpus.examples)] == [
        ("No login", "bo"),
        ("Refund", ""),
    ]
    saved(f"{settings}split = 7\n", "harness.toml")
    with pytest.raises(InputError, match=r"harness.toml:8: .*split"):
        Project(tmp_path).dataset("route")


def test_a_second_key_file_and_a_missing_one_are_named(saved):
    packs = saved("id,text\na,x\n")
    saved("id,queue\na,billing\n", "gold.tsv")
    assert noticed(loaded(packs)) == [("no-key", {})]
    saved("id,queue\na,billing\n", "gold.csv")
    chosen = saved('{"id": "a", "queue": "technical"}', "gold.jsonl")
    assert loaded(packs).packs[0].key["queue"] == "technical"
    assert noticed(loaded(packs)) == [("key-file-unused", {"file": "gold.csv"})]
    assert not loaded(packs, key=chosen).notices
    labelled = loaded(saved("id,text,queue\na,x,billing\n"))
    assert (labelled.packs[0].key["queue"], len(labelled.notices)) == ("billing", 2)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Crème brûlée für 5 €"),
        ("cp1250", "Proszę o zwrot pieniędzy za żółtą łódź"),
        ("cp1251", "Прошу вернуть деньги"),
        ("gb18030", "我要退款，谢谢"),
        ("cp932", "注文した商品がまだ届いていません。返金してください"),
    ],
)
def test_the_encoding_that_was_taken_is_named(saved, encoding, text):
    corpus = loaded(saved(f"text,queue\n{text},billing\nplain,billing\n", encoding=encoding))
    assert [p.text for p in corpus.packs] == [text, "plain"]
    guess = {"encoding": encoding}
    assert noticed(corpus) == [("encoding-guessed", guess)]
    saved("id,queue\na,billing\n", "gold.csv")
    folder = loaded(saved(text, "a.txt", encoding).parent)
    assert [pack.text for pack in folder.packs] == [text]
    assert noticed(folder) == [("encoding-guessed", guess)]


def test_the_encoding_setting_is_that_of_every_file(saved):
    saved("id,queue\nΩ,billing\n", "gold.csv", "cp1253")
    path = saved("id,text\nΩ,Καλημέρα\n", encoding="cp1253")
    corpus = loaded(Dataset(path, encoding="cp1253"))
    assert [(p.id, p.text, bool(p.key)) for p in corpus.packs] == [("Ω", "Καλημέρα", True)]
    assert not corpus.notices
    assert "not utf-8" in problem(Dataset(path, encoding="utf-8"))


def test_a_folders_key_may_be_a_table_that_was_read(saved):
    key = saved("id,queue\na,billing\n", "gold.csv")
    table = read_table(key)
    key.unlink()
    [pack] = loaded(saved("Charged twice", "a.txt").parent, key=table).packs
    assert pack.key == {"id": "a", "queue": "billing"}


def test_headings_in_any_script_stay_whole(saved):
    [pack] = loaded(saved("विषय सूची,ข้อความ,件名,⚠️ Flag,queue\na,b,c,d,billing\n")).packs
    assert [*pack.doc] == ["विषय_सूची", "ข้อความ", "件名", "flag"]


def test_a_workbook_gives_the_sheet_that_has_the_columns(tmp_path):
    import pandas

    with pandas.ExcelWriter(tmp_path / "book.xlsx") as book:
        pandas.DataFrame({"About": ["Tickets"], "By": ["Ann"]}).to_excel(book, sheet_name="Notes")
        pandas.DataFrame(TICKETS[:3]).to_excel(book, sheet_name="Rows")
    corpus = loaded(tmp_path / "book.xlsx")
    assert corpus.packs[2].doc == {"text": "ticket 2", "firm": "0"}
    assert noticed(corpus) == [("one-sheet-read", {"file": "book.xlsx", "sheet": "Rows"})]


def test_a_total_and_a_spreadsheets_error_are_named(saved, tmp_path):
    import pandas

    sheet = saved("text,cost,queue\nTotal,2,billing\nx,#DIV/0!,billing\nTotal,2,\n")
    pandas.read_csv(sheet).to_excel(tmp_path / "book.xlsx", index=False)
    corpus = loaded(tmp_path / "book.xlsx")
    assert [pack.doc["cost"] for pack in corpus.packs] == ["2", ""]
    total = ("total-left-out", {"line": 4})
    found = {"file": "book.xlsx", "column": "cost", "first": "B3"}
    assert noticed(corpus) == [("error-cells", found), total]
    assert noticed(loaded(sheet)) == [total]


@pytest.mark.parametrize(("heading", "labels"), [("Queue", None), ("Routed To", "routed to")])
def test_a_spreadsheets_error_is_no_label(saved, tmp_path, heading, labels):
    from openpyxl import Workbook

    book = Workbook()
    for row in (["id", "text", heading], ["a", "x", "billing"], ["b", "y", "#N/A"]):
        book.active.append(row)
    book.save(path := tmp_path / "book.xlsx")
    assert "label in C3" in problem(Dataset(path, labels=labels))
    assert "label in C3" in problem(Dataset(saved("id,text\na,x\nb,y\n"), labels=labels), key=path)


def test_an_array_may_be_saved_as_jsonl(saved):
    assert loaded(saved(json.dumps(TICKETS, indent=1), "a.jsonl")).packs == loaded(TICKETS).packs
