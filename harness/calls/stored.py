"""What was paid for, in whichever of a project's caches it lies, and which server gave it.

A reply's key does not hold the address, so two servers that use one model id are kept apart here.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from harness.calls.cache import Reply, ReplyCache, read_file, request_key
from harness.calls.services import on_this_machine
from harness.calls.settings import Model
from harness.core.files import digest
from harness.core.flags import flag
from harness.core.pack import NO_TEXT
from harness.core.prompt import Part, Prompt
from harness.errors import InputError

# Where the answers of users' own code are kept, in place of a model's id.
OWN_FUNCTIONS = "own-functions"
OWN_PIPELINES = "own-pipelines"
_LOOPBACK = "local-"
_MEND = "give it another model id, or a setting of its own such as `seed = 1` or `extra_body`"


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


def address_digest(url: str) -> str:
    """What a reply keeps of an address, which may be private."""
    place = url.partition("?")[0].rstrip("/").removesuffix("/v1")
    return digest(place.replace("//localhost", "//127.0.0.1"), 8)


def server_of(model: Model) -> str:
    """What a reply keeps of its server."""
    url = model.base_url or ""
    return model.server_id or (_LOOPBACK if on_this_machine(url) else "") + address_digest(url)


def refuse_shared_replies(chosen: Sequence[Model], known: Iterable[Model]) -> None:
    """Raise if a chosen model would read the replies of one on another server.

    Another table counts even if it is not chosen: an earlier release's replies name no server.
    """
    tables = [model for model in known if model.sources.get("model") == "harness.toml"]
    prompt = Prompt(parts=(Part("pack", "", "user", fixed=False),))
    for one, other in product(chosen, [*chosen, *tables]):
        elsewhere = server_of(one) != server_of(other)
        if elsewhere and request_key(one, prompt) == request_key(other, prompt):
            raise InputError(
                f"the models {one.name} and {other.name} have the id {one.model} on two servers, "
                f"so they would share replies. To ask {other.name} for its own, {_MEND}"
            )


def refuse_another_servers(reply: Reply, model: Model) -> None:
    """Raise if the reply came from another server, where this id may mean another model."""
    # HARNESS_MODEL with no key names no server, as when CI replays what a private one gave.
    unnamed = model.from_variables and "base_url" not in model.stated and not model.api_key
    if not reply.server or unnamed or reply.server == (server := server_of(model)):
        return
    both_here = reply.server.startswith(_LOOPBACK) and server.startswith(_LOOPBACK)
    if both_here and reply.bought_as == model.name:
        return  # A server on this machine often comes back on another port.
    raise InputError(
        f"the id {model.model} is on two servers: its stored replies came from another address "
        f"than {model.name} has now. If the same model has moved, set "
        f'{model.where("server_id")} to "{reply.server}". If this is another one, {_MEND}'
    )
