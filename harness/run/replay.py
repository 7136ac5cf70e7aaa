"""What a paid case needs, and what the cache holds of it. Nothing here opens a socket."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from harness.calls.cache import Reply, ReplyCache, function_key, request_key
from harness.core.arms import Floor, PaidFunction
from harness.core.files import digest
from harness.core.pack import Pack
from harness.core.prompt import Prompt
from harness.run.cases import Case
from harness.run.station import refusal

# Where the answers of users' own paid functions are kept, in place of a model's id.
OWN_FUNCTIONS = "own-functions"


@dataclass(frozen=True)
class Request:
    """`prompt` is None for a user's own paid function."""

    model_id: str
    key: str
    prompt: Prompt | None


@dataclass(frozen=True)
class CaseReplies:
    state: Literal["ready", "absent", "failed"] = "ready"
    requests: tuple[Request, ...] = ()
    replies: tuple[Reply, ...] = ()
    # Why a call failed, and whether it was paid for and set aside, so that it will fail again.
    detail: str = ""
    set_aside: bool = False
    # A stored reply could not be read, and `detail` names the file.
    damaged: bool = False
    # What the arm raised while making its requests. It is raised again when the arm answers.
    error: Exception | None = None


NOTHING = CaseReplies()


def requests_of(case: Case) -> tuple[Request, ...]:
    arm, model, pack = case.arm, case.model, case.pack
    if isinstance(arm, Floor) or refusal(case.kit, pack.blind) is not None:
        return ()
    if isinstance(arm, PaidFunction):
        key = function_key(case.kit.name, arm.name, arm.version, digest(pack.text, 32), case.repeat)
        return (Request(OWN_FUNCTIONS, key, None),)
    if model is None:
        return ()
    prompts = [p for p in arm.plan(pack.blind) if isinstance(p, Prompt)]
    return tuple(Request(model.model, request_key(model, p, case.repeat), p) for p in prompts)


@dataclass
class Replies:
    """Reply caches, read in order, and the calls that failed in this run's buying."""

    caches: Sequence[ReplyCache]
    failures: Mapping[str, str] = field(default_factory=dict)
    _read: dict[str, Reply] = field(default_factory=dict)

    def get(self, request: Request) -> Reply | None:
        if request.key not in self._read:
            found = (cache.get(request.model_id, request.key) for cache in self.caches)
            if (reply := next(filter(None, found), None)) is None:
                return None
            self._read[request.key] = reply
        return self._read[request.key]

    def set_aside(self, request: Request) -> str | None:
        found = (cache.set_aside(request.model_id, request.key) for cache in self.caches)
        return next(filter(None, found), None)

    def fetch(self, case: Case) -> CaseReplies:
        if not case.paid:
            return NOTHING
        if case.model is None and not isinstance(case.arm, PaidFunction):
            return CaseReplies("absent")
        try:
            requests = requests_of(case)
        except Exception as error:
            return CaseReplies(error=error)
        if case.model and case.model.is_stub:
            from harness.calls.stub import stub_reply

            stubs = tuple(stub_reply(request.prompt) for request in requests if request.prompt)
            return CaseReplies("ready", requests, stubs)
        found = [self.get(request) for request in requests]
        replies = tuple(filter(None, found))
        lacking = [request for request, reply in zip(requests, found, strict=True) if not reply]
        for request in lacking:
            aside = self.set_aside(request)
            if reason := aside or self.failures.get(request.key):
                return CaseReplies("failed", requests, replies, reason, set_aside=bool(aside))
        return CaseReplies("absent" if lacking else "ready", requests, replies)


def answering(case: Case, fetched: CaseReplies) -> Callable[[Pack[Any]], Any]:
    """The case's arm as a function of the pack, with its replies behind it."""
    arm = case.arm
    if isinstance(arm, Floor):
        return arm.answer

    def answer(pack: Pack[Any]) -> Any:
        if fetched.error:
            raise fetched.error
        if fetched.state != "ready" or pack.text != case.pack.text:
            raise LookupError(f"no reply of {arm.name} is recorded for this text")
        texts = [reply.text for reply in fetched.replies]
        return arm.run(pack, texts)

    return answer
