"""More than one process, and runs that do not finish."""

import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest


@pytest.mark.untraced
def test_two_workers_write_the_same_bytes_as_one_process(project):
    # A lone surrogate and a large negative number are both fatal in xdist's own serialiser.
    project.edit("refunds_kit.py", '"why": "Read it."', '"why": "\\ud800", "n": -2**40')
    assert project.run("--snapshot-update").ret == 0
    alone = project.files("reports", "snapshots")
    for name in alone:
        (project.root / name).unlink()
    assert project.run("-n 2 --snapshot-update").ret == 0
    assert project.files("reports", "snapshots") == alone


def missing(project):
    return [row["pack"] for row in project.rows() if row["status"] == "missing"]


def test_the_case_of_a_worker_that_dies_is_reported_missing(project):
    dying = "def rules(pack):\n    if pack.id == 'R4': __import__('os')._exit(1)\n"
    project.edit("refunds_kit.py", "def rules(pack):\n", dying)
    assert project.run("-m floors --arm rules -n 1").ret == 1
    assert missing(project) == ["R4"]
    assert re.search(r"missing.*R4", project.read("reports/latest/refunds.details.md"), re.I | re.S)


def test_an_interrupted_run_names_the_cases_that_it_did_not_reach(project):
    stopping = "def rules(pack):\n    if pack.id == 'R4': raise KeyboardInterrupt\n"
    project.edit("refunds_kit.py", "def rules(pack):\n", stopping)
    result = project.pytester.runpytest_inprocess(
        "-m", "floors", "--arm", "rules", no_reraise_ctrlc=True
    )
    assert result.ret == 2
    assert missing(project) == ["R4", "R5", "R6"]
    result.stdout.fnmatch_lines(["3 cases did not finish*"])


@pytest.mark.slow
def test_socket_workers_in_their_own_copies_give_the_same_record(project, server, tmp_path):
    assert project.run("--run-paid --snapshot-update").ret == 0
    alone = project.files("reports/latest")
    shutil.rmtree(project.root / "reports/latest")
    with ExitStack() as stack:
        workers = [start_worker(stack, project.root, tmp_path / name) for name in "ab"]
        # This copy's floor would fail, so a pass shows that the workers ran their own.
        project.edit("refunds_kit.py", "LIMIT = 50", "LIMIT = 5")
        assert project.run(f"--dist load {' '.join(workers)}").ret == 0
    assert project.files("reports/latest") == alone


def start_worker(stack, root, copy):
    shutil.copytree(root, copy)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
    command = [sys.executable, "-u", "-m", "execnet.script.socketserver", address]
    worker = stack.enter_context(subprocess.Popen(command, cwd=copy, stdout=subprocess.PIPE))
    stack.callback(worker.kill)
    assert any(b"Entering Accept loop" in line for line in worker.stdout)
    return f"--tx socket={address}//chdir={copy}"


def test_workers_name_a_bad_pack_even_when_no_case_is_graded(project):
    project.run("--snapshot-update")
    project.write("corpora/refunds/R7.txt", "no figure here\n")
    result = project.run("-n 1 -m pins")
    assert result.ret == 2
    result.stdout.fnmatch_lines(["*R7.txt:1: no amount"])
