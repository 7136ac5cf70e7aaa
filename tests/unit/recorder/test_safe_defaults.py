"""No call passes a cap unseen, and no answer outlives the code or the server that gave it."""

import json
import runpy
import subprocess
import sys
import threading
import urllib.request
from enum import Enum
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

import harness
from harness.arms.fingerprint import fingerprint
from harness.arms.source_print import source_print
from harness.core.arms import FunctionCall
from harness.records.migrations import is_first_code
from support import tickets
from support.loopback import Loopback

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
USAGE = {"prompt_tokens": 9, "completion_tokens": 1}
CHAT = {"choices": [{"message": {"content": "billing"}, "finish_reason": "stop"}], "usage": USAGE}
DONE = {
    "status": "completed",
    "output": [{"type": "message", "content": [{"type": "output_text", "text": "billing"}]}],
    "usage": {"input_tokens": 9, "output_tokens": 1},
}


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    servers = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.posts.append(self.rfile.read(int(self.headers["content-length"])))
            if b"stream_options" in self.server.posts[-1]:
                self.say({"error": "unknown field stream_options"}, 422)
            else:
                self.say({"id": "r", "status": "queued"} if "responses" in self.path else CHAT)

        def do_GET(self):
            self.say(DONE)

        def say(self, body, status=200):
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def serve():
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.posts, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        return server

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


def run(*functions, **options):
    arms = [harness.Pipeline(f"p{n}", f, version="1") for n, f in enumerate(functions)]
    kit = tickets.kit(tickets.KEYWORDS, *arms)
    options = {"arms": [a.name for a in arms], "run_paid": True, "progress": False} | options
    return harness.evaluate(kit, tickets.tickets(4), **options)


def posting(url, **body):
    def answer(pack):
        httpx.post(url, json={"input": pack.text, **body}, verify=False).raise_for_status()
        return {"queue": "billing"}

    return answer


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/openai/deployments/prod/chat/completions?api-version=2024-02-01", {"model": None}),
        ("/v1/decisions", {"model": "gpt-4o-mini"}),
        ("/v1beta/models/gemini-2.5-flash:generateContent", {}),
        ("/v1/chat/completions", {"model": "gpt-4o-mini", "web_search_options": {}}),
    ],
)
def test_a_call_with_no_price_is_refused_or_counted_and_stored(serve, path, body):
    server = serve()
    answer = posting(server.url + path, **body)
    assert run(answer, max_usd=1).stopped
    assert not server.posts
    assert run(answer, max_calls=2).stopped
    assert len(server.posts) == 2
    assert not run(answer, max_calls=2).stopped


def test_a_response_in_the_background_is_waited_for_and_priced(serve):
    result = run(posting(f"{serve().url}/v1/responses", model="gpt-4o-mini", background=True))
    assert [call.usd > 0 for row in result.rows for call in row.calls] == [True] * 4


def test_our_additions_suit_an_old_server(serve):
    server = serve()
    url = f"{server.url}/chat/completions?api-version=2024-02-01"
    result = run(posting(url, model="gpt-5", stream=True), max_usd=5, limit=1)
    assert {row.status for row in result.rows} == {"answered"}
    assert json.loads(server.posts[-1]).keys() == {"input", "model", "stream", "max_tokens"}


def test_a_call_that_cannot_be_seen_is_not_sent(serve):
    server = serve()
    url = f"{server.url}/v1/chat/completions"

    def answer(pack):
        urllib.request.urlopen(url, b"{}")

    assert run(answer).stopped
    assert not server.posts


def test_a_pipeline_that_only_runs_a_program_stops_after_one_pack(serve):
    ran = []

    def answer(pack):
        ran.append(subprocess.run([sys.executable, "-S", "-c", ""]))
        return {"queue": "billing"}

    assert run(answer, max_calls=3).stopped
    assert len(ran) == 1


def test_pipelines_on_two_servers_each_ask_their_own(serve):
    servers = serve(), serve()
    run(*(posting(f"{server.url}/v1/chat/completions", model="m") for server in servers))
    assert [len(server.posts) for server in servers] == [4, 4]


def test_models_with_one_id_on_two_servers_are_refused_in_one_run_or_two(serve):
    with Loopback(tickets.right_reply) as one, Loopback(tickets.right_reply) as other:
        a, b = ({"model": "m", "base_url": s.environ()["HARNESS_BASE_URL"]} for s in (one, other))

        def ask(**models):
            harness.evaluate(tickets.kit(), tickets.tickets(2), models=models, run_paid=True)

        with pytest.raises(harness.InputError, match="two servers"):
            ask(a=a, b=b)
        ask(a=a)
        with pytest.raises(harness.InputError, match="two servers"):
            ask(b=b)
        ask(b=b | {"seed": 1})
        assert len(one.requests) == len(other.requests) > 0


SOURCE = """
import re, string
API_KEY = "".join(["a", str(id(object()))])
WORDS = {"a": "b"}
PROMPT = string.Template("Route $text")
log = []
class Step:
    def __init__(self):
        self.calls, self.size = 0, 3
    def __call__(self, text):
        self.calls += 1
        return text[: self.size] + open("rules.txt").read()
step = Step()
def helper(text):
    log.append(text)
    return step(PROMPT.substitute(text=text)).lower()
def answer(text):
    return WORDS.get(helper(text)), API_KEY
"""


def loaded(tmp_path, source, name):
    (tmp_path / name).write_text(source)
    return runpy.run_path(str(tmp_path / name), run_name="__main__")["answer"]


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("log = []", "log = []  # Of calls.\nother = 1", True),
        ("lower", "upper", False),
        ("Route", "Sort", False),
        ('"b"', '"c"', False),
        ("0, 3", "0, 4", False),
    ],
)
def test_only_an_edit_changes_a_pipelines_digest(serve, tmp_path, old, new, same):
    (tmp_path / "rules.txt").write_text("one")
    first = loaded(tmp_path, SOURCE, "first.py")
    before = source_print(first)
    first("a text")
    assert source_print(first) == before
    assert (source_print(loaded(tmp_path, SOURCE.replace(old, new), "next.py")) == before) == same


def test_an_enum_counts_by_its_values_and_not_by_what_this_python_adds():
    one, newer, edited = (Enum("Side", {"A": value}) for value in "aab")
    newer._added_later_ = ["a"]
    assert source_print(one) == source_print(newer) != source_print(edited)


@pytest.mark.parametrize("digest", [source_print, fingerprint])
def test_a_file_that_the_code_reads_is_part_of_it(serve, tmp_path, digest):
    answer, found = loaded(tmp_path, SOURCE, "first.py"), set()
    for rules in ("one", "two", "one"):
        (tmp_path / "rules.txt").write_text(rules)
        found.add(digest(answer))
    assert len(found) == 2


def test_a_releases_answers_serve_until_the_code_is_edited(tmp_path):
    calls = [FunctionCall("p", "1", str, True, code, str(tmp_path)) for code in "aaba"]
    assert [is_first_code("kit", call) for call in calls] == [True, True, False, True]
