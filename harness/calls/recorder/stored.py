"""What is kept of a pipeline: an answer for each pack, which names the replies behind it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from harness.calls.cache import Reply, ReplyCache
from harness.calls.settings import Model
from harness.core.errors import InputError

# Where the answers are kept, in place of a model's id.
OWN_PIPELINES = "own-pipelines"


@dataclass(frozen=True)
class Recording:
    """What the recorder needs to know of the project."""

    models: Sequence[Model] = ()
    # Whether there is a cap on dollars.
    capped: bool = False
    # Other caches. A reply in one is copied, and not paid for again.
    elsewhere: Sequence[ReplyCache] = ()


def listed(replies: Iterable[Reply]) -> str:
    return "\n".join(f"{reply.key} {reply.model}" for reply in replies)


def call_names(answer: Reply) -> list[tuple[str, str]]:
    """The model's id and the key of each of an answer's calls."""
    return [(line.partition(" ")[2], line.partition(" ")[0]) for line in answer.calls.splitlines()]


def calls_of(answer: Reply, caches: Sequence[ReplyCache]) -> tuple[Reply, ...]:
    found = []
    for name in call_names(answer):
        if not (reply := next(filter(None, (cache.get(*name) for cache in caches)), None)):
            mend = f"restore it, or delete {OWN_PIPELINES}/{answer.key}.json and buy it again"
            raise InputError(f"a pipeline's reply is missing; {mend}", file=caches[0].path(*name))
        found.append(reply)
    return tuple(found)
