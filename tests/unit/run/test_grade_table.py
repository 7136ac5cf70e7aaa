"""The baseline's table gives back every row, and a changed row is a changed line."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from harness.core.counting import Counts
from harness.core.grading import Check
from harness.records import baseline, formats
from harness.records.rows import Call, Row, dump_row

one_of = st.sampled_from
VALUES = one_of(["a", "b", "true", "", True, None, 1.5, ["a"], {"a": 1}])
CHECKS = st.builds(Check, one_of("xy"), st.booleans(), VALUES, VALUES)
CLASSES = one_of([None, (("a", 1, 0, 0),), (("a", 0, 1, 0), ("b", 0, 0, 1))])
CALL = Call("key", "digest", "stop", 9, 0, 0, 3, 48, 120, 0.002, "2026-01-01")
DIGESTS = st.dictionaries(one_of("pq"), one_of("de"))
ROWS = st.builds(
    Row,
    kit=st.just("kit"),
    arm=one_of(["floor", "log", "chain"]),
    pack=one_of("AB"),
    probe=one_of(["", "plea"]),
    status=one_of(["answered", "crashed"]),
    input=one_of(["new", "old"]),
    opening=one_of(["", "Dear", "Hello"]),
    checks=st.lists(CHECKS, max_size=2, unique_by=lambda check: check.id).map(tuple),
    counts=st.dictionaries(one_of("xy"), st.builds(Counts, one_of([0.0, 1.0]), CLASSES)),
    confidence=one_of([None, 0.0, 0.25]),
    answered_by=one_of(["", "log"]),
    parts=DIGESTS,
    settings=DIGESTS,
    calls=st.lists(one_of([CALL, CALL._replace(usd=None, finish="length")]), max_size=2).map(tuple),
)


def tickets(count):
    for number in range(count):
        key, got = f"class_{number % 7}", f"class_{number % 5}"
        classes = [(key, 1, 0, 0)] if key == got else sorted([(key, 0, 0, 1), (got, 0, 1, 0)])
        row = Row(
            kit="kit",
            arm="log",
            pack=f"{number:012}",
            input=f"{number:012}",
            checks=(Check("label", key == got, got, key),),
            counts={"label": Counts(float(key == got), tuple(classes))},
            calls=(CALL._replace(key=f"{number:024}"),),
        )
        yield from (row, replace(row, arm="chain", answered_by="log"))


def lines(root):
    return (root / baseline.FOLDER / "kit" / baseline.TABLE).read_text().splitlines()


def same(a, b):
    return sorted(dump_row(row.lean()) for row in a) == sorted(map(dump_row, b))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(ROWS, max_size=10, unique_by=lambda row: row.id))
def test_any_rows_come_back(tmp_path_factory, rows):
    root = tmp_path_factory.mktemp("table")
    baseline.update(root, rows)
    assert same(rows, baseline.load_all(root))
    own = [row for row in rows if row.arm == "chain"]
    assert same(own, baseline.load_arm(root, "kit", "", "chain").values())


def test_a_pack_is_one_short_line_that_changes_alone(tmp_path):
    rows = list(tickets(40))
    baseline.update(tmp_path, rows)
    before = lines(tmp_path)
    assert len(before) == 41
    assert max(map(len, before[1:])) < 110
    assert same(rows, baseline.load_all(tmp_path))
    baseline.update(tmp_path, [replace(rows[20], status="crashed")])
    changed = [new for old, new in zip(before, lines(tmp_path), strict=True) if old != new]
    assert [line[2:14] for line in changed] == [rows[20].pack]


def test_an_arms_own_file_serves_until_that_arm_is_accepted(tmp_path):
    rows, folder = list(tickets(3)), tmp_path / baseline.FOLDER / "kit"
    folder.mkdir(parents=True)
    for arm in ("log", "chain"):
        own = (dump_row(row.lean()) for row in rows if row.arm == arm)
        (folder / f"{arm}.jsonl").write_text(formats.dump_lines("baseline", own, version=2))
    baseline.update(tmp_path, rows[:1])
    assert sorted(path.name for path in folder.iterdir()) == ["chain.jsonl", "grades.jsonl"]
    assert same(rows, baseline.load_all(tmp_path))
    assert baseline.is_from_older_release(tmp_path, [], [("kit", "", "chain")])
    assert not baseline.is_from_older_release(tmp_path, [], [("kit", "", "log")])
