"""A fake model server on 127.0.0.1 that speaks both wire shapes, and fails on request.

    with Loopback(lambda body: "{}", latency=0.2) as server:
        server.script(status(429, headers={"retry-after": "1"}), "cut")
        ...  # use server.model(), or put server.environ() in a subprocess's environment
        assert len(server.requests) == 3

Each scripted fault answers one request, in order. After them, `server.fault` (None) applies.
"""

import json
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FAULTS = {
    "stall": "keep-alives, and never an event",
    "stall-midway": "some text, then keep-alives",
    "hang-up": "closes the connection without an answer",
    "cut": "some text, then closes the connection",
    "no-finish": "some text, then a clean end with no finish reason",
    "error-first": "HTTP 200, then an error",
    "error-midway": "some text, then an error",
    "no-usage": "a whole reply with no usage",
    "null-content": "a whole reply with no text",
    "length": "a whole reply that reached its ceiling",
    "runaway": "repeats itself until the client leaves",
    "linger": "a whole reply, on a connection that stays open",
}


@dataclass(frozen=True)
class Canned:
    code: int
    body: str
    headers: dict


def status(code, body=None, headers=None):
    """A fault: this status, with a body given as text or as a JSON value."""
    body = {"error": {"message": f"scripted {code}"}} if body is None else body
    return Canned(code, body if isinstance(body, str) else json.dumps(body), headers or {})


def events(*items):
    """A fault: exactly these events, each a JSON value or text."""
    return Canned(200, "".join(map(_event, items)), {"content-type": "text/event-stream"})


def prompt_text(body):
    """All the text of a request's messages, in either shape."""
    contents = [body.get("system", []), *(message["content"] for message in body["messages"])]
    texts = (c if isinstance(c, str) else "".join(b.get("text", "") for b in c) for c in contents)
    return "\n\n".join(filter(None, texts))


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict
    at: float

    @property
    def text(self):
        return prompt_text(self.body)


class Loopback:
    def __init__(self, respond=lambda body: "{}", *, latency=0.0, usage=None):
        """`usage(body, text)` gives the input and output tokens; by default, 3 characters each."""
        self.respond = respond
        self.latency = latency
        self.usage = usage or (lambda body, text: (len(prompt_text(body)) // 3 + 1, len(text) // 3))
        self.fault = None
        self.requests = []
        self.most_at_once = 0
        # Answers to paths other than the two chat ones, such as Ollama's /api/ps.
        self.pages = {}
        self.closing = threading.Event()
        self._script = deque()
        self._at_once = 0
        self._changed = threading.Condition()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *faults):
        """Queue names from FAULTS, `status(...)`, `events(...)`, or None for a sound reply."""
        assert all(fault in FAULTS for fault in faults if isinstance(fault, str))
        self._script.extend(faults)

    def wait_for(self, count, timeout=30):
        """Block until `count` requests have come."""
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.requests) >= count, timeout)

    def environ(self, provider="openai", model="loopback"):
        return {"HARNESS_PROVIDER": provider, "HARNESS_BASE_URL": self.url, "HARNESS_MODEL": model}

    def model(self, **settings):
        from harness.calls.settings import Model

        return Model(**{"name": "loopback", "model": "loopback", "base_url": self.url, **settings})

    def _receive(self, request):
        with self._changed:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            fault = self._script.popleft() if self._script else self.fault
            self._changed.notify_all()
        self.closing.wait(self.latency)
        with self._changed:
            self._at_once -= 1
        return fault


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self._send(self.server.owner.pages.get(self.path, status(404)))

    def do_POST(self):
        owner = self.server.owner
        length = int(self.headers["content-length"])
        if len(sent := self.rfile.read(length)) < length:
            raise ConnectionError("the client left")
        if not self.path.endswith(("/chat/completions", "/messages")):
            self.do_GET()
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, json.loads(sent), time.monotonic())
        fault = owner._receive(request)
        if isinstance(fault, Canned):
            self._send(fault)
        elif fault == "hang-up":
            self.close_connection = True
        else:
            self._stream(owner, request, fault)

    def _send(self, canned):
        body = _encoded(canned.body)
        self.send_response(canned.code)
        headers = {"content-type": "application/json", "content-length": len(body)}
        for name, value in (headers | canned.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def _stream(self, owner, request, fault):
        shape = _Anthropic if request.path.endswith("/messages") else _OpenAI
        text = "" if fault == "null-content" else owner.respond(request.body)
        usage = None if fault == "no-usage" else owner.usage(request.body, text)
        halves = [shape.text(half) for half in (text[: len(text) // 2], text[len(text) // 2 :])]
        start = shape.start(usage)
        error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
        midway = [*start, halves[0]]
        broken = {
            "stall": [],
            "error-first": [error],
            "error-midway": [*midway, error],
            **dict.fromkeys(("stall-midway", "cut", "no-finish", "runaway"), midway),
        }
        whole = [*start, *(halves if text else []), *shape.end(usage, fault == "length")]
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        self._chunk(": hello\n\n" + "".join(map(_event, broken.get(fault, whole))))
        while fault in ("stall", "stall-midway", "linger") and not owner.closing.wait(0.02):
            self._chunk(": keep-alive\n\n")
        while fault == "runaway" and not owner.closing.wait(0.001):
            self._chunk(_event(shape.text("and again " * 50)))
        if fault == "cut":
            self.close_connection = True
        else:
            self._chunk("")

    def _chunk(self, text):
        data = _encoded(text)
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))


def _encoded(text):
    # U+2028 goes out raw, and a lone surrogate as a JSON escape, as real servers send them.
    return text.encode("utf-8", "backslashreplace")


def _event(item):
    if isinstance(item, str):
        return f"data: {item}\n\n"
    name = f"event: {item['type']}\n" if "type" in item else ""
    return f"{name}data: {json.dumps(item, ensure_ascii=False)}\n\n"


class _OpenAI:
    @staticmethod
    def start(usage):
        return [{"choices": [{"delta": {"role": "assistant", "content": None}}]}]

    @staticmethod
    def text(text):
        return {"choices": [{"delta": {"content": text}, "finish_reason": None}]}

    @staticmethod
    def end(usage, length):
        finish = {"choices": [{"delta": {}, "finish_reason": "length" if length else "stop"}]}
        if usage is None:
            return [finish, "[DONE]"]
        counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
        return [finish, {"choices": [], "usage": counts}, "[DONE]"]


class _Anthropic:
    @staticmethod
    def start(usage):
        counts = usage and {"input_tokens": usage[0], "output_tokens": 1}
        return [
            {"type": "message_start", "message": {"usage": counts}},
            {"type": "ping"},
            {"type": "content_block_start", "content_block": {"type": "text", "text": ""}},
        ]

    @staticmethod
    def text(text):
        return {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}

    @staticmethod
    def end(usage, length):
        delta = {"stop_reason": "max_tokens" if length else "end_turn"}
        counts = usage and {"input_tokens": None, "output_tokens": usage[1]}
        return [
            {"type": "content_block_stop"},
            {"type": "message_delta", "delta": delta, "usage": counts},
            {"type": "message_stop"},
        ]
