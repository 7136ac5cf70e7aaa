import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.errors import InputError
from harness.serving.log import Entry, Shipped, append, read_log

SHIPPED = Shipped(saved="v", arm="learned", fields={"queue": "choice"})
WRITER = """
import sys, pathlib
from harness.serving.log import Entry, append
for n in range(40):
    append(pathlib.Path(sys.argv[1]), [Entry(saved="v", time="t", inputs={"text": "p" * 20_000})])
"""


def entry(text):
    return Entry(saved="v", time="t", inputs={"text": text}, free_answer={"queue": None}, usd=0.0)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "log.jsonl"


def test_an_entry_reads_back_whatever_its_text(file):
    entries = [entry("a\nb\r\u2028 \ud800 é"), entry("")]
    append(file, entries, SHIPPED)
    log = read_log(file)
    assert (log.entries, log.shipped) == (entries, {"v": SHIPPED})


def test_threads_and_processes_lose_no_line(file):
    with subprocess.Popen([sys.executable, "-c", WRITER, file]) as other:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda n: append(file, [entry(str(n) * 9000)]), range(80)))
        assert other.wait() == 0
    log = read_log(file)
    assert (len(log.entries), log.torn_lines) == (120, 0)


def test_a_torn_line_costs_no_other(file):
    append(file, [entry("one"), entry("two")])
    file.write_bytes(file.read_bytes()[:-9])
    assert read_log(file).entries == [entry("one")]
    append(file, [entry("three")])
    log = read_log(file)
    assert (log.entries, log.torn_lines) == ([entry("one"), entry("three")], 1)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
@pytest.mark.parametrize("is_rotated", [False, True])
def test_only_its_owner_can_read_it(file, is_rotated):
    if is_rotated:
        file.touch(0o644)
    append(file, [entry("one")], SHIPPED)
    assert file.stat().st_mode & 0o777 == 0o600
    assert read_log(file).shipped


@pytest.mark.parametrize("change", [{"version": 99}, {"entry": {"inputs": 3}}, {"format": "other"}])
def test_a_newer_or_foreign_line_is_named(file, change):
    append(file, [entry("one")])
    file.write_text(file.read_text() + json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(InputError) as raised:
        read_log(file)
    assert (raised.value.file, raised.value.line) == (file, 2)


@pytest.mark.parametrize("text", ["", "text\nhello\n", '{"text": "hello"}\n'])
def test_another_kind_of_file_is_refused(file, text):
    file.write_text(text)
    with pytest.raises(InputError):
        read_log(file)
