import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import InputError
from harness.core.bounded import bounded
from harness.core.documents import read_document


def test_one_other_process_serves_every_thread():
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda n: bounded(abs, -n), range(20))) == list(range(20))
    assert bounded(os.getpid) == bounded(os.getpid) != os.getpid()


def test_a_readers_error_arrives_whole_and_its_printing_does_no_harm(tmp_path):
    assert bounded(os.write, 1, b"noise") == 5
    with pytest.raises(InputError, match=r"gone\.pdf: no such file"):
        bounded(read_document, tmp_path / "gone.pdf")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while True: pass", "limit is 1 s"),
        ("import time; held = b'x' * 300_000_000; time.sleep(20)", "bytes of memory"),
        ("import os; os._exit(1)", "damaged"),
    ],
)
def test_a_reader_is_stopped_at_a_limit_and_the_next_file_is_read(code, cause, monkeypatch):
    monkeypatch.setattr("harness.core.bounded.MOST_MEMORY", 200_000_000)
    assert bounded(abs, -1) == 1
    with pytest.raises(InputError, match=cause):
        bounded(exec, code, {}, seconds=1 if "while" in code else 10)
    assert bounded(abs, -2) == 2


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("from harness.core.bounded import bounded\nprint(bounded(abs, -3))")
    done = subprocess.run([sys.executable, "-Werror", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("3\n", "")
