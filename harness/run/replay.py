"""What a case needs, and what the caches hold of it. Nothing here opens a socket."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from harness.calls.cache import Reply, ReplyCache, Usage
from harness.calls.stored import (
    OWN_FUNCTIONS,
    OWN_PIPELINES,
    admitted,
    calls_of,
    paid_for,
    refuse_another_servers,
    set_aside,
)
from harness.core.arms import Arm, FunctionCall, Planned, RecordedReply
from harness.core.copies import exit_as_error, own_copy
from harness.core.files import digest
from harness.core.lean import NO_ITEMS
from harness.core.prompt import Prompt
from harness.core.replies import CUT_OFF
from harness.records.migrations import function_keys, is_first_code, request_keys
from harness.run.cases import Case
from harness.run.station import CheckedOutput, refusal

_REMEMBERED = 20_000

_STOPPED = (*CUT_OFF, "refusal")


@dataclass(frozen=True)
class Request:
    """One reply that a case needs. It is stored under the first key; older releases used others."""

    model_id: str
    keys: tuple[str, ...]
    planned: Planned

    @property
    def key(self) -> str:
        return self.keys[0]

    @property
    def prompt(self) -> Prompt | None:
        return self.planned if isinstance(self.planned, Prompt) else None


@dataclass(frozen=True)
class CaseReplies:
    """A case's requests, the replies that are stored for them, and why any is lacking."""

    state: Literal["ready", "absent", "failed"] = "ready"
    requests: tuple[Request, ...] = ()
    replies: tuple[Reply, ...] = ()
    # Why a call failed, and whether it was paid for and set aside, so that it will fail again.
    detail: str = ""
    set_aside: bool = False
    # A file that the case needs could not be read, and `detail` names it.
    damaged: bool = False
    # What the arm raised while it was fitted or made its requests. It is the case's crash.
    error: Exception | None = None
    # The calls that a pipeline, or a chain's earlier stages, made on the way.
    inner: tuple[Reply, ...] = ()
    # In a chain, the case of the stage whose replies these are, and its answer if they are ready.
    stage: Case | None = None
    checked: CheckedOutput | None = None
    # The answers of the stages that passed it on, by name.
    passed: Mapping[str, CheckedOutput] = NO_ITEMS

    @property
    def calls(self) -> tuple[Reply, ...]:
        """The replies that the case is charged for."""
        return (*(reply for reply in self.replies if reply.model != OWN_PIPELINES), *self.inner)

    @property
    def cut_off(self) -> Reply | None:
        """The first reply that was stopped before its end."""
        for reply in self.replies:
            if reply.finish in _STOPPED:
                return reply
        return None

    @property
    def texts(self) -> list[str]:
        """What the arm is given. A cut-off reply is empty: what it holds may be only a draft."""
        return ["" if reply.finish in _STOPPED else reply.text for reply in self.replies]

    @property
    def is_readable(self) -> bool:
        """Whether the arm can be given these replies."""
        unreadable = any(reply.finish == "unreadable" for reply in self.replies)
        return self.state == "ready" and not (self.error or unreadable)

    @property
    def asks(self) -> bool:
        """Whether the case needs a call, as one that was answered elsewhere does not."""
        return any(request.model_id for request in self.requests)

    @property
    def cannot_be_bought(self) -> bool:
        return bool(self.requests) and not self.asks


NOTHING = CaseReplies()


def requests_of(case: Case, arm: Arm) -> tuple[Request, ...]:
    """What the case asks. `arm` is its arm, as it was declared or once it is fitted."""
    if case.lacks_model or refusal(case.kit, case.pack.blind) is not None:
        return ()
    with exit_as_error():
        plan = arm.plan(own_copy(case.pack.blind) if arm.paid else case.pack.blind)
        return tuple(_request(case, planned) for planned in plan)


def _request(case: Case, planned: Planned) -> Request:
    pack = case.pack
    if isinstance(planned, RecordedReply):
        return Request("", (digest(["recorded", planned.arm, pack.id], 24),), planned)
    if isinstance(planned, FunctionCall):
        keys = function_keys(case.kit.name, planned, pack.blind, case.repeat)
        if planned.recorded:
            earlier = keys if is_first_code(case.kit.name, planned) else ()
            keys = digest([keys[0], planned.code], 24), *earlier
        if pack.blind.is_scan:
            # What was bought with OCR also serves without it, and the other way round.
            with_ocr = digest([keys[0], "ocr"], 24)
            keys = (with_ocr, *keys) if pack.blind.has_ocr else (*keys, with_ocr)
        return Request(OWN_PIPELINES if planned.recorded else OWN_FUNCTIONS, keys, planned)
    assert case.model
    return Request(case.model.model, request_keys(case.model, planned, case.repeat), planned)


@dataclass(frozen=True, kw_only=True)
class _Recorded(Reply):
    source: str

    @cached_property
    def digest(self) -> str:
        """Of what the user's file says. A new list of prices does not make it another reply."""
        return self.source


def _as_reply(key: str, given: RecordedReply) -> Reply | None:
    if given.text is None:
        return None
    return _Recorded(
        source=given.source,
        key=key,
        model=given.arm,
        text=given.text,
        finish="stop",
        usage=Usage(fresh=given.input_tokens, output=given.output_tokens),
        latency_ms=0,
        date="",
        usd=given.usd,
        max_tokens=0,
    )


@dataclass
class Replies:
    """Reply caches, read in order, and the calls that failed in this run's buying."""

    caches: Sequence[ReplyCache]
    failures: Mapping[str, str] = field(default_factory=dict)
    _read: dict[str, Reply] = field(default_factory=dict)

    def get(self, request: Request) -> Reply | None:
        if isinstance(request.planned, RecordedReply):
            return _as_reply(request.key, request.planned)
        if reply := self._read.get(request.key):
            return reply
        if not (found := admitted(self.caches, request.model_id, *request.keys)):
            return None
        if len(self._read) >= _REMEMBERED:
            self._read.clear()
        self._read[request.key] = found.reply
        return found.reply

    def after_buying(self, failures: Mapping[str, str]) -> None:
        self.failures = failures
        self._read.clear()  # A reply that was cut off may have been replaced.

    def set_aside(self, request: Request) -> str | None:
        found = request.model_id and set_aside(self.caches, request.model_id, *request.keys)
        return found.reason if found else None

    def inner(self, request: Request) -> tuple[Reply, ...]:
        if request.model_id != OWN_PIPELINES:
            return ()
        found = paid_for(self.caches, OWN_PIPELINES, *request.keys)
        return calls_of(found.reply, self.caches) if found else ()

    def fetch(self, case: Case, arm: Arm) -> CaseReplies:
        if case.lacks_model:
            return CaseReplies("absent")
        try:
            requests = requests_of(case, arm)
        except Exception as error:
            return CaseReplies(error=error)
        if case.is_stub:
            from harness.calls.stub import stub_reply

            stubs = tuple(stub_reply(request.prompt) for request in requests if request.prompt)
            return CaseReplies("ready", requests, stubs)
        found = [self.get(request) for request in requests]
        replies = tuple(filter(None, found))
        if case.model:
            for reply in replies:
                refuse_another_servers(reply, case.model)
        lacking = [request for request, reply in zip(requests, found, strict=True) if not reply]
        # Only the recorder reads a raw body, and a stream's is long.
        inner = tuple(replace(reply, raw="") for r in requests for reply in self.inner(r))
        for request in lacking:
            aside = self.set_aside(request)
            if reason := aside or self.failures.get(request.key):
                return CaseReplies("failed", requests, replies, reason, bool(aside), inner=inner)
        return CaseReplies("absent" if lacking else "ready", requests, replies, inner=inner)
