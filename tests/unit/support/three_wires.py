"""A fake service, true enough to Chat Completions, Responses and Messages for the real clients.

It answers "read: TEXT" with the text, and "route: TEXT" with the queue of its last word.
Scripted faults are those of `Loopback`: `status(...)`, `events(...)` and "hang-up".
"""

import json
import re
import time

from support.loopback import Canned, Loopback, Request, _Handler, events, status
from support.tickets import WORDS

KEY = "sk-test-0123456789abcdefghij"
PRICE = {"input": 1.0, "cached": 0.25, "output": 4.0}
CACHED = 3


class ThreeWires(Loopback):
    def __init__(self, **settings):
        super().__init__(**settings)
        self._server.RequestHandlerClass = _Wires
        # For each reply: what was asked, and its fresh, cached and output tokens.
        self.billed = []

    def environ(self):
        root = self.url.removesuffix("/v1")
        return {
            **dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), self.url),
            **dict.fromkeys(
                ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"), root
            ),
            **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), KEY),
        }

    def models(self, model="fake-1"):
        return {"fake": {"model": model, "base_url": self.url, "price": PRICE}}

    def tokens(self, about=""):
        return sorted(counts for asked, counts in self.billed if about in asked)

    @property
    def usd(self):
        return sum(fresh + cached / 4 + 4 * output for fresh, cached, output in self.tokens()) / 1e6


class _Wires(_Handler):
    def do_POST(self):
        owner = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        fault = owner._receive(Request(self.path, headers, body, time.monotonic()))
        if isinstance(fault, Canned):
            return self._send(fault)
        if fault == "hang-up":
            self.close_connection = True
            return None
        if self.path == "/v1/embeddings":
            data = [{"object": "embedding", "index": 0, "embedding": [0.5, 0.25]}]
            owner.billed.append((body["input"], (7, 0, 0)))
            return self._send(status(200, {"data": data, "usage": {"prompt_tokens": 7}}))
        step, asked = re.findall(r"(read|route): ([^\"]*)", json.dumps(body))[-1]
        text = asked if step == "read" else WORDS[asked.split()[-1]]
        counts = (len(asked) + len(step), CACHED, len(text))
        owner.billed.append((asked, counts))
        whole, stream = _SHAPES[self.path](body, text, *counts)
        return self._send(events(*stream) if body.get("stream") else status(200, whole))


def _chat(body, text, fresh, cached, output):
    head = {"id": "chat-1", "created": 1, "model": body["model"]}
    usage = {
        "prompt_tokens": fresh + cached,
        "prompt_tokens_details": {"cached_tokens": cached},
        "completion_tokens": output,
        "total_tokens": fresh + cached + output,
    }
    said = {"role": "assistant", "content": text}
    choice = {"index": 0, "message": said, "finish_reason": "stop"}
    chunk = head | {"object": "chat.completion.chunk"}
    stream = [
        chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        for delta, finish in ((said, None), ({}, "stop"))
    ]
    if (body.get("stream_options") or {}).get("include_usage"):
        stream.append(chunk | {"choices": [], "usage": usage})
    whole = head | {"object": "chat.completion", "choices": [choice], "usage": usage}
    return whole, [*stream, "[DONE]"]


def _responses(body, text, fresh, cached, output):
    part = {"type": "output_text", "text": text, "annotations": []}
    item = {"id": "m", "type": "message", "role": "assistant", "status": "completed"}
    usage = {
        "input_tokens": fresh + cached,
        "input_tokens_details": {"cached_tokens": cached},
        "output_tokens": output,
        "output_tokens_details": {"reasoning_tokens": 1},
        "total_tokens": fresh + cached + output,
    }
    head = {"id": "resp-1", "object": "response", "created_at": 1, "model": body["model"]}
    whole = head | {"status": "completed", "output": [item | {"content": [part]}], "usage": usage}
    at = {"item_id": "m", "output_index": 0, "content_index": 0}
    stream = [
        {"type": "response.created", "response": head | {"status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "item": item | {"content": []}, **at},
        {"type": "response.content_part.added", "part": part | {"text": ""}, **at},
        {"type": "response.output_text.delta", "delta": text, "logprobs": [], **at},
        {"type": "response.completed", "response": whole},
    ]
    return whole, [event | {"sequence_number": n} for n, event in enumerate(stream)]


def _messages(body, text, fresh, cached, output):
    usage = {"input_tokens": fresh, "cache_read_input_tokens": cached, "output_tokens": output}
    head = {"id": "msg-1", "type": "message", "role": "assistant", "model": body["model"]}
    block, end = {"type": "text", "text": text}, {"stop_reason": "end_turn", "stop_sequence": None}
    start = head | {"content": [], "usage": usage | {"output_tokens": 1}}
    return head | end | {"content": [block], "usage": usage}, [
        {"type": "message_start", "message": start},
        {"type": "content_block_start", "index": 0, "content_block": block | {"text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": block | {"type": "text_delta"}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": end, "usage": {"output_tokens": output}},
        {"type": "message_stop"},
    ]


_SHAPES = {"/v1/chat/completions": _chat, "/v1/responses": _responses, "/v1/messages": _messages}
