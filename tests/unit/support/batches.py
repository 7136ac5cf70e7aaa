"""A fake of OpenAI's and Anthropic's batch interfaces on 127.0.0.1, beside the chat routes.

A batch ends when it has been polled `polls` times. `outcome(body)` says what becomes of a request:
"ok", "expired", "missing" (no line at all, for OpenAI) or an HTTP status. `before(step)` and
`after(step)` run round "upload", "create", "list", "poll", "cancel" and "results", and either may
return `status(...)` or "hang-up" in place of the answer.
"""

import json
import re
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qsl

from support.loopback import Loopback, _Handler, prompt_text, status

ERRORS = {400: "invalid_request_error", 500: "api_error", 529: "overloaded_error"}


@dataclass
class FakeBatch:
    id: str
    anthropic: bool
    bodies: dict
    fields: dict
    at: float = field(default_factory=time.time)
    polls: int = 0
    cancelled: bool = False
    error: str = ""
    outcomes: dict | None = None


class BatchServer(Loopback):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self._server.RequestHandlerClass = _BatchHandler
        self.batches, self.files, self.billed = {}, {}, Counter()
        self.polls, self.page_size, self.most_queued = 1, 100, 10**9
        self.outcome = lambda body: "ok"
        self.before = self.after = lambda step: None
        self.lock = threading.Lock()

    def upload(self, sent, headers):
        boundary = b"\r\n--" + headers.get_boundary().encode()
        parts = (part.partition(b"\r\n\r\n") for part in (b"\r\n" + sent).split(boundary)[1:-1])
        form = {re.search(rb' name="(\w+)"', head)[1]: value for head, _, value in parts}
        if form[b"purpose"] != b"batch":
            return status(400)
        self.files[id := f"file-{len(self.files)}"] = form[b"file"].decode()
        fixed = {"object": "file", "filename": "a.jsonl", "purpose": "batch", "status": "processed"}
        return status(200, {"id": id, "bytes": len(form[b"file"]), "created_at": 0, **fixed})

    def create(self, fields, anthropic):
        if anthropic:
            lines = [(line["custom_id"], line["params"]) for line in fields.pop("requests")]
        else:
            read = map(json.loads, self.files[fields["input_file_id"]].splitlines())
            route = ("POST", fields["endpoint"])
            lines = [(x["custom_id"], (x["method"], x["url"]) == route and x["body"]) for x in read]
        bodies = dict(lines)
        sound = len(bodies) == len(lines) > 0 and all(
            re.fullmatch(r"[\w-]{1,64}", id) and body and not {"stream", "stream_options"} & {*body}
            for id, body in lines
        )
        if not sound or (not anthropic and fields["completion_window"] != "24h"):
            return status(400)
        queued = sum(len(b.bodies) for b in self.batches.values() if b.outcomes is None)
        batch = FakeBatch(f"batch_{len(self.batches)}", anthropic, bodies, fields)
        if queued + len(bodies) > self.most_queued:
            if anthropic:
                return status(413)
            batch.error, batch.outcomes = "token_limit_exceeded", {}
        self.batches[batch.id] = batch
        return status(200, self.state(batch))

    def poll(self, batch):
        batch.polls += 1
        if batch.outcomes is None and (batch.cancelled or batch.polls >= self.polls):
            self.end(batch)
        return self.state(batch)

    def end(self, batch):
        """Half of a cancelled batch has run. Results come in another order than the requests."""
        ids = list(batch.bodies)
        ran = set(ids[: len(ids) // 2] if batch.cancelled else ids)
        batch.outcomes = {
            id: self.outcome(batch.bodies[id]) if id in ran else "canceled" for id in reversed(ids)
        }
        write = self._anthropic_line if batch.anthropic else self._openai_line
        files = {"out": [], "err": []}
        for id, outcome in batch.outcomes.items():
            body = batch.bodies[id]
            self.billed[prompt_text(body)] += outcome == "ok"
            if batch.anthropic or outcome != "missing":
                line = json.dumps({"custom_id": id, **write(body, outcome)}, ensure_ascii=False)
                files["out" if batch.anthropic or outcome == "ok" else "err"].append(line + "\n")
        self.files |= {f"{batch.id}-{name}": "".join(v) for name, v in files.items() if v}

    def _openai_line(self, body, outcome):
        if outcome in ("expired", "canceled"):
            code = "batch_expired" if outcome == "expired" else "batch_cancelled"
            return {"id": "r", "response": None, "error": {"code": code, "message": code}}
        answer = {"error": {"message": f"scripted {outcome}"}}
        if outcome == "ok":
            read, written = self.usage(body, text := self.respond(body))
            message = {"role": "assistant", "content": text}
            answer = {
                **{"id": "c", "object": "chat.completion", "created": 0, "model": body["model"]},
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {
                    "prompt_tokens": read,
                    "completion_tokens": written,
                    "total_tokens": read + written,
                },
            }
        response = {"status_code": 200 if outcome == "ok" else outcome, "body": answer}
        return {"id": "r", "response": {"request_id": "q", **response}, "error": None}

    def _anthropic_line(self, body, outcome):
        if outcome in ERRORS:
            error = {"type": ERRORS[outcome], "message": f"scripted {outcome}"}
            return {"result": {"type": "errored", "error": {"type": "error", "error": error}}}
        if outcome != "ok":
            return {"result": {"type": "expired" if outcome == "missing" else outcome}}
        read, written = self.usage(body, text := self.respond(body))
        message = {
            **{"id": "m", "type": "message", "role": "assistant", "model": body["model"]},
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": read, "output_tokens": written, "service_tier": "batch"},
        }
        return {"result": {"type": "succeeded", "message": message}}

    def state(self, batch):
        ended, total = batch.outcomes is not None, len(batch.bodies)
        counts = Counter((batch.outcomes or {}).values())
        errored, expired = (
            sum(counts[code] for code in ERRORS),
            counts["expired"] + counts["missing"],
        )
        if batch.anthropic:
            running = "canceling" if batch.cancelled else "in_progress"
            return {
                "id": batch.id,
                "type": "message_batch",
                "created_at": datetime.fromtimestamp(batch.at, UTC).isoformat(),
                "expires_at": datetime.fromtimestamp(batch.at + 86400, UTC).isoformat(),
                "processing_status": "ended" if ended else running,
                "results_url": f"{self.url}/messages/batches/{batch.id}/results" if ended else None,
                "request_counts": {
                    **{"processing": 0 if ended else total, "succeeded": counts["ok"]},
                    **{"errored": errored, "canceled": counts["canceled"], "expired": expired},
                },
            }
        state = "in_progress" if not ended else "expired" if expired else "completed"
        state = ("cancelled" if ended else "cancelling") if batch.cancelled else state
        files = {"output_file_id": f"{batch.id}-out", "error_file_id": f"{batch.id}-err"}
        return {
            **{"id": batch.id, "object": "batch", "created_at": int(batch.at), "metadata": None},
            **batch.fields,
            **{name: id if id in self.files else None for name, id in files.items()},
            "status": "failed" if batch.error else state,
            "errors": {"data": [{"code": batch.error, "message": "No"}]} if batch.error else None,
            "request_counts": {"total": total, "completed": counts["ok"], "failed": errored},
        }

    def page(self, query, anthropic):
        ids = [id for id, batch in reversed(self.batches.items()) if batch.anthropic == anthropic]
        after = query.get("after_id" if anthropic else "after")
        ids = ids[ids.index(after) + 1 :] if after else ids
        shown = ids[: min(int(query.get("limit", 20)), self.page_size)]
        # Time passes for a batch whose id its sender never learnt.
        data = [self.poll(self.batches[id]) for id in shown]
        ends = {"first_id": shown[0], "last_id": shown[-1]} if shown else {}
        return status(200, {"data": data, "has_more": len(ids) > len(shown), **ends})

    def cancel(self, batch):
        batch.cancelled = True
        return status(200, self.state(batch))


class _BatchHandler(_Handler):
    def do_GET(self):
        self._route(b"")

    def do_POST(self):
        if self.path.endswith(("/chat/completions", "/messages")):
            super().do_POST()
            return
        length = int(self.headers.get("content-length", 0))
        if len(sent := self.rfile.read(length)) < length:
            raise ConnectionError("the client left")
        self._route(sent)

    def _route(self, sent):
        owner = self.server.owner
        path, _, query = self.path.removeprefix("/v1/").partition("?")
        anthropic = path.startswith("messages/")
        batches, files = owner.batches, owner.files
        match self.command, *path.removeprefix("messages/").split("/"):
            case "POST", "files":
                step, act = "upload", lambda: owner.upload(sent, self.headers)
            case "POST", "batches":
                step, act = "create", lambda: owner.create(json.loads(sent), anthropic)
            case "GET", "batches":
                step, act = "list", lambda: owner.page(dict(parse_qsl(query)), anthropic)
            case "GET", "batches", id if id in batches:
                step, act = "poll", lambda: status(200, owner.poll(batches[id]))
            case "POST", "batches", id, "cancel" if id in batches:
                step, act = "cancel", lambda: owner.cancel(batches[id])
            case "GET", "batches", id, "results" if f"{id}-out" in files:
                step, act = "results", lambda: status(200, files[f"{id}-out"])
            case "GET", "files", id, "content" if id in files:
                step, act = "results", lambda: status(200, files[id])
            case _:
                step, act = "", lambda: status(404)
        if not (answer := owner.before(step)):
            with owner.lock:
                answer = act()
            answer = owner.after(step) or answer
        if answer == "hang-up":
            self.close_connection = True
        else:
            self._send(answer)
