"""When the next call to one model may start. All of a run's workers share this."""

import time
from collections import deque

from harness.calls.settings import Model

# A second more than a minute, as calls do not all take equally long to reach the server.
MINUTE = 61.0


class Pacer:
    """Spreads calls evenly, because services also enforce a minute's limit by the second."""

    def __init__(self) -> None:
        self._quiet_until = 0.0
        self._sent: deque[tuple[float, int]] = deque()
        self._tokens = 0

    def hold(self, seconds: float) -> None:
        self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)

    def wait(self, model: Model, tokens: int) -> float:
        """The seconds until a call of so many tokens may start, as far as is known now."""
        now = time.monotonic()
        while self._sent and self._sent[0][0] <= now - MINUTE:
            self._tokens -= self._sent.popleft()[1]
        start = self._quiet_until
        limit = model.tokens_per_minute
        if self._sent and limit and self._tokens + tokens > limit:
            start = max(start, self._sent[0][0] + MINUTE)
        return start - now

    def start(self, model: Model, tokens: int) -> None:
        if model.requests_per_minute:
            self.hold(MINUTE / model.requests_per_minute)
        if model.tokens_per_minute:
            self.hold(MINUTE * min(tokens / model.tokens_per_minute, 1))
            self._sent.append((time.monotonic(), tokens))
            self._tokens += tokens
