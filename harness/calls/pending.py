"""The kinds of request that there are to buy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from harness.calls.cache import Reply, ReplyCache, request_key
from harness.calls.prices import most_usd
from harness.calls.services import BATCH_SERVICES
from harness.calls.settings import Model
from harness.calls.tokens import most_tokens
from harness.core.prompt import Prompt


@dataclass(frozen=True)
class PendingCall:
    model: Model
    prompt: Prompt
    repeat: int = 0
    # A new reply goes under the first, and a reply under any of them serves.
    keys: tuple[str, ...] = ()

    is_pipeline = False

    def __post_init__(self) -> None:
        if not self.keys:
            key = request_key(self.model, self.prompt, self.repeat)
            object.__setattr__(self, "keys", (key,))

    @property
    def key(self) -> str:
        return self.keys[0]

    def outgrows(self, reply: Reply) -> bool:
        """Whether an earlier release's reply was cut off at a lower ceiling than this one's."""
        return reply.finish == "length" and reply.max_tokens < self.max_tokens

    @property
    def model_id(self) -> str:
        return self.model.model

    @property
    def max_tokens(self) -> int:
        return self.prompt.max_tokens + self.model.extra_output_tokens

    @property
    def batchable(self) -> bool:
        return self.model.service in BATCH_SERVICES and not self.model.local

    @cached_property
    def max_usd(self) -> float | None:
        return most_usd(most_tokens(self.prompt, self.model), self.max_tokens, self.model)


@dataclass(frozen=True)
class PendingFunction:
    """A call of a user's own paid function, whose price and tokens the harness cannot know."""

    model_id: str
    # A new answer goes under the first. Earlier releases used the others.
    keys: tuple[str, ...]
    call: Callable[[], str]
    # Failures in a row are counted for each name.
    name: str = ""
    # A pipeline's calls are priced and capped as it makes them.
    is_pipeline: bool = False
    repeat: int = 0

    max_usd = None

    @property
    def key(self) -> str:
        return self.keys[0]


@dataclass(frozen=True)
class BatchedCall:
    """What a batch's record keeps of a call, which is enough to store and price its reply."""

    model: Model
    key: str
    max_tokens: int
    max_usd: float | None
    # The cache that its batch was sent for.
    home: ReplyCache

    @property
    def model_id(self) -> str:
        return self.model.model


Pending = PendingCall | PendingFunction
