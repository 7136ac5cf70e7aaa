"""The two batch interfaces, behind the same few operations."""

import json
from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

import httpx

from harness.calls.connections import JSON, NEVER_SENT, connect
from harness.calls.errors import CallError, server_error, unreachable
from harness.calls.outstanding import Batch
from harness.calls.pending import PendingCall
from harness.calls.settings import Model
from harness.calls.streaming import MALFORMED
from harness.calls.wire_request import endpoint, request_body

# The most requests and bytes in one batch, by wire shape, with room left for the envelope.
LIMITS = {"openai": (50_000, 199_000_000), "anthropic": (100_000, 255_000_000)}
_CHAT = "/v1/chat/completions"
_ENDED = ("completed", "failed", "expired", "cancelled", "ended")
_NEVER_RAN = ("batch_expired", "batch_cancelled")
_STATUSES = {"api_error": 500, "overloaded_error": 529, "rate_limit_error": 429}
# How far this machine's clock may be ahead of the service's.
_SKEW_SECONDS = 86_400

Json = dict[str, Any]
# By id: each request's status and body. None never ran, as its batch expired or was stopped.
Results = dict[str, tuple[int, Any] | None]


def has_ended(state: Json) -> bool:
    return state.get("status", state.get("processing_status")) in _ENDED


def request_line(call: PendingCall, batch_name: str) -> bytes:
    """A call as a line of a batch. Its id names the batch, so that results can be traced."""
    body = request_body(call.model, call.prompt, stream=False)
    openai = {"method": "POST", "url": _CHAT, "body": body}
    fields = {"params": body} if call.model.provider == "anthropic" else openai
    return json.dumps({"custom_id": f"{batch_name}-{call.key}", **fields}).encode()


class BatchApi:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._anthropic = model.provider == "anthropic"
        self._path = "messages/batches" if self._anthropic else "batches"

    async def prepare(self, name: str, lines: list[bytes]) -> bytes:
        """The body that would create the batch. Nothing is charged for this step."""
        if self._anthropic:
            return b'{"requests":[' + b",".join(lines) + b"]}"
        files = {"file": (f"{name}.jsonl", b"\n".join(lines) + b"\n")}
        file = await self._object("POST", "files", files=files, data={"purpose": "batch"})
        fields = {"endpoint": _CHAT, "completion_window": "24h", "metadata": {"harness": name}}
        return json.dumps({"input_file_id": file["id"], **fields}).encode()

    async def create(self, body: bytes) -> Json:
        return await self._object("POST", self._path, content=body, headers=JSON)

    async def state(self, id: str) -> Json:
        return await self._object("GET", f"{self._path}/{id}")

    async def cancel(self, id: str) -> None:
        await self._object("POST", f"{self._path}/{id}/cancel")

    async def lookalikes(self, batch: Batch) -> AsyncIterator[Json]:
        """The service's batches that may be this one. Anthropic's have only a size to go by."""
        query: Json = {"limit": 100}
        while True:
            page = await self._object("GET", self._path, "data", query=query)
            for state in page["data"]:
                at = state["created_at"]
                at = datetime.fromisoformat(at).timestamp() if self._anthropic else at
                if at < batch.created.timestamp() - _SKEW_SECONDS:
                    return
                if self._anthropic:
                    if sum(state["request_counts"].values()) == len(batch.requests):
                        yield state
                elif (state.get("metadata") or {}).get("harness") == batch.name:
                    yield state
            if not page.get("has_more"):
                return
            query["after_id" if self._anthropic else "after"] = page["data"][-1]["id"]

    async def results(self, state: Json) -> Results:
        # Not from results_url: the key goes only to the address in the settings.
        files = filter(None, (state.get("output_file_id"), state.get("error_file_id")))
        paths = [f"files/{file}/content" for file in files]
        if self._anthropic:
            paths.append(f"{self._path}/{state['id']}/results")
        bodies = [await self._send("GET", path) for path in paths]
        try:
            lines = [json.loads(text) for text in b"\n".join(bodies).splitlines() if text.strip()]
            return {line["custom_id"]: _result(line) for line in lines}
        except MALFORMED:
            raise CallError("the batch's results came damaged", "retry") from None

    async def _object(self, method: str, path: str, having: str = "id", **options: Any) -> Json:
        try:
            found: Json = json.loads(await self._send(method, path, **options))
            found[having]
        except MALFORMED:
            message = f"the answer from /{path} is not that of a batch interface"
            raise CallError(message, "retry") from None
        return found

    async def _send(self, method: str, path: str, query: Any = None, **options: Any) -> bytes:
        model = self._model
        url = httpx.URL(endpoint(model, path)).copy_merge_params(query)
        try:
            async with connect(model) as http:
                timeout = httpx.Timeout(model.deadline_seconds, connect=http.timeout.connect)
                response = await http.request(method, url, timeout=timeout, **options)
        except NEVER_SENT as error:
            raise unreachable(model, error) from None
        except httpx.HTTPError as error:
            message = f"the connection was cut ({type(error).__name__})"
            raise CallError(message, "retry") from None
        if not response.is_success:
            raise server_error(model, response.status_code, response.headers, response.text)
        return response.content


def _result(line: Json) -> tuple[int, Any] | None:
    result = line.get("result") or {}
    if response := line.get("response"):
        return response["status_code"], response["body"]
    if result.get("type") == "succeeded":
        return 200, result["message"]
    if error := result.get("error"):
        return _STATUSES.get(error["error"]["type"], 400), error
    if line.get("error") and line["error"]["code"] not in _NEVER_RAN:
        return 400, line
    return None
