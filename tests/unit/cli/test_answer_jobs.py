import json
import os
import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

KIT = """
import os, time
from pydantic import BaseModel
from harness import Floor, InputError, Kit

class Seen(BaseModel):
    number: int
    process: int

def parse(text):
    if not text.strip().isdigit():
        raise InputError("not a number", line=1)
    return int(text)

def slow(pack):
    time.sleep(0.02)
    if pack.doc == 1000:
        os._exit(3)
    if pack.doc == 150:
        print("noise")
    return {"number": pack.doc, "process": os.getpid() + 0 // (pack.doc - 140)}

kit = Kit(name="seen", answer=Seen, parse=parse, arms=[Floor("slow", slow)])
"""
COMMAND = [sys.executable, "-m", "harness", "answer", "seen", "packs", "--format", "jsonl"]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "seen.py").write_text(KIT)
    (tmp_path / "harness.toml").write_text('[kits.seen]\nmodule = "seen"\n')
    (tmp_path / "packs").mkdir()
    for number in range(160):
        (tmp_path / f"packs/{number:03}.txt").write_text(str(number))
    return tmp_path


def answer(project, jobs):
    done = subprocess.run([*COMMAND, "--jobs", jobs], cwd=project, capture_output=True, text=True)
    # A slow run also says how far it is.
    done.stderr = re.sub(r"(?m)^Answering: .*\n", "", done.stderr)
    rows = [json.loads(line) for line in done.stdout.splitlines() if line != "noise"]
    return done, [row["number"] for row in rows], {row["process"] for row in rows}


def test_workers_give_the_rows_faults_and_notices_of_one_process(project):
    (project / "packs/120.txt").write_text("twelve")
    (project / "packs/130.txt").write_text("130\u00a0", "cp1252")
    (one, alone, single), (two, shared, several) = (answer(project, jobs) for jobs in "12")
    assert shared == alone == [n for n in range(160) if n not in (120, 140)]
    assert len(single) == 1 < len(several)
    assert (one.returncode, two.returncode) == (2, 2)
    assert "noise" not in two.stdout
    assert two.stderr.replace("noise\n", "") == one.stderr
    assert [name in two.stderr for name in ("120.txt:1", "`encoding`", "140.txt")] == [True] * 3


def test_a_worker_that_dies_ends_the_run_with_the_rows_so_far(project):
    (project / "packs/130.txt").write_text("1000")
    done, numbers, _ = answer(project, "2")
    assert done.returncode == 2
    assert "--jobs 1" in done.stderr
    assert numbers == list(range(len(numbers)))
    assert 50 < len(numbers) <= 130


def test_no_worker_outlives_a_run_that_is_killed(project):
    run = subprocess.Popen(
        [*COMMAND, "--jobs", "2"],
        cwd=project,
        env=os.environ | {"PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    assert any(json.loads(line)["process"] != run.pid for line in run.stdout)
    run.kill()
    run.communicate(timeout=60)  # The workers hold its standard error open while they live.
