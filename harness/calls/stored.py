"""What was paid for, in whichever of a project's caches it lies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from harness.calls.cache import Reply, ReplyCache, read_file
from harness.core.flags import flag
from harness.core.pack import NO_TEXT
from harness.errors import InputError

# Where the answers of users' own code are kept, in place of a model's id.
OWN_FUNCTIONS = "own-functions"
OWN_PIPELINES = "own-pipelines"


@dataclass(frozen=True)
class Stored:
    cache: ReplyCache
    reply: Reply
    # Why it is set aside, if it is.
    reason: str | None = None

    def describe(self) -> str:
        """Say why this reply was set aside, and where."""
        path = self.cache.set_aside_path(self.reply.model, self.reply.key)
        return f"{self.reason}. It is set aside in {path}; {flag('retry_set_aside')} buys it again"

    def copy_to(self, cache: ReplyCache) -> None:
        """Copy the reply after its pipeline's calls, so that a kill never leaves it alone."""
        if cache is self.cache:
            return
        for call in calls_of(self.reply, [self.cache]):
            Stored(self.cache, call).copy_to(cache)
        if not cache.get(self.reply.model, self.reply.key):
            cache.put(self.reply, self.reason)


def admitted(caches: Sequence[ReplyCache], model_id: str, *keys: str) -> Stored | None:
    for key in keys:
        for cache in caches:
            # A function that was stopped at a scan may read it now, under its newer key.
            if (reply := cache.get(model_id, key)) and (key == keys[0] or reply.text != NO_TEXT):
                return Stored(cache, reply)
    return None


def set_aside(caches: Sequence[ReplyCache], model_id: str, *keys: str) -> Stored | None:
    for cache in caches:
        for key in keys:
            if found := read_file(cache.set_aside_path(model_id, key)):
                reply, reason = found
                return Stored(cache, reply, str(reason or "no reason was recorded"))
    return None


def paid_for(caches: Sequence[ReplyCache], model_id: str, *keys: str) -> Stored | None:
    return admitted(caches, model_id, *keys) or set_aside(caches, model_id, *keys)


def call_list(replies: Iterable[Reply]) -> str:
    """How a pipeline's answer names the calls behind it."""
    return "\n".join(f"{reply.key} {reply.model}" for reply in replies)


def call_names(answer: Reply) -> list[tuple[str, str]]:
    """The model's id and the key of each of an answer's calls."""
    lines = (line.partition(" ") for line in answer.calls.splitlines())
    return [(model_id, key) for key, _, model_id in lines]


def calls_of(answer: Reply, caches: Sequence[ReplyCache]) -> tuple[Reply, ...]:
    replies = []
    for name in call_names(answer):
        if not (found := admitted(caches, *name)):
            mend = f"restore it, or delete {OWN_PIPELINES}/{answer.key}.json and buy it again"
            raise InputError(f"a pipeline's reply is missing; {mend}", file=caches[0].path(*name))
        replies.append(found.reply)
    return tuple(replies)
