import json
import os
import subprocess
import sys
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

import harness
from support import tickets

# At the cap, the call that a thread makes is refused.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")


def chat(text):
    return {"model": "fake-1", "messages": [{"role": "user", "content": f"read: {text}"}]}


def by_httpx(text):
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    httpx.post(url, json=chat(text), verify=False).raise_for_status()


def by_urllib(text):
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    urllib.request.urlopen(url, json.dumps(chat(text)).encode()).close()


def by_subprocess(text):
    code = "import os, sys, urllib.request as r; "
    code += "r.urlopen(os.environ['OPENAI_BASE_URL'] + '/chat/completions', sys.argv[1].encode())"
    subprocess.run([sys.executable, "-S", "-c", code, json.dumps(chat(text))], check=True)


def in_a_thread(text):
    thread = threading.Thread(target=by_httpx, args=(text,))
    thread.start()
    thread.join()


def shipped(call, **cap):
    def answer(pack):
        call(pack.text)
        return {"queue": "billing"}

    kit = tickets.kit(tickets.KEYWORDS, harness.Pipeline("ours", answer, version="1"))
    return harness.load(kit, "ours", **cap)


def stored():
    return "".join(path.read_text() for path in Path(".harness").rglob("*.json"))


@pytest.mark.parametrize("call", [by_httpx, by_urllib, by_subprocess, in_a_thread])
def test_its_own_calls_are_stored_and_capped(service, call):
    first, second = shipped(call, max_calls=1, concurrency=1).predict(["a charge", "a crash"])
    assert (first.answer, second.answer, len(service.requests)) == ({"queue": "billing"}, None, 1)
    assert "a charge" in stored()


def test_the_program_s_calls_are_left_alone_even_in_a_shared_pool(service):
    inside, done, real = threading.Event(), threading.Event(), os.environ["OPENAI_BASE_URL"]

    def call(text):
        pool.submit(by_httpx, text).result()
        inside.set()
        assert done.wait(30)

    with ThreadPoolExecutor(1) as pool, ThreadPoolExecutor(1) as serving:
        answer = serving.submit(shipped(call, max_calls=1), "a charge")
        assert inside.wait(30)
        try:
            assert os.environ["OPENAI_BASE_URL"] == real
            by_httpx("private crash")
            by_urllib("private crash")
            pool.submit(by_httpx, "private crash").result()
        finally:
            done.set()
        assert answer.result() == {"queue": "billing"}
    assert (len(service.requests), "a charge" in stored(), "private" in stored()) == (4, 1, 0)


def test_two_threads_run_it_at_once(service):
    together = threading.Barrier(2, timeout=30)
    predictor = shipped(lambda text: (together.wait(), by_httpx(text)), max_calls=2)
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(predictor, ["a charge", "a crash"])) == [{"queue": "billing"}] * 2


def test_one_that_spends_unseen_is_not_run_again(service):
    runs = []
    predictor = shipped(lambda text: runs.append(subprocess.run("true")), max_calls=9)
    predictor("a charge")
    with pytest.raises(harness.InputError, match="no cap can hold"):
        predictor("a crash")
    assert len(runs) == 1
