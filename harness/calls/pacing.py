"""When a model's next call may start: by its limits, and the waits that its server asks for."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from threading import RLock

from harness.calls.settings import Model

# A second more than a minute, as calls do not all take equally long to reach the server.
MINUTE = 61.0
_DURATION = re.compile(r"(\d+(?:\.\d+)?)(ms|h|m|s)")
# Gemini's RetryInfo, or the same in words.
_DELAY = re.compile(r"(?:retry_?delay\W+|(?:retry|try again) in )((?:[\d.]+(?:ms|[hms]))+)\b")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class Pacer:
    """Spreads calls evenly, because services also enforce a minute's limit by the second."""

    def __init__(self) -> None:
        self._quiet_until = 0.0
        # When each call of the last minute started, and its tokens.
        self._sent: list[tuple[float, int]] = []
        # Purchases in several threads may share it.
        self._lock = RLock()

    def hold(self, seconds: float) -> None:
        with self._lock:
            self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)

    def start(self, model: Model, tokens: int) -> float:
        """Count a call of so many tokens as started and give 0, or else the seconds to wait."""
        with self._lock:
            now, turn, limit = time.monotonic(), self._quiet_until, model.tokens_per_minute
            self._sent = [(at, count) for at, count in self._sent if at > now - MINUTE]
            if self._sent and limit and sum(count for _, count in self._sent) + tokens > limit:
                turn = max(turn, self._sent[0][0] + MINUTE)
            if turn > now:
                return turn - now
            if model.requests_per_minute:
                self.hold(MINUTE / model.requests_per_minute)
            if limit:
                self.hold(MINUTE * min(tokens / limit, 1))
                self._sent.append((now, tokens))
            return 0.0


def wait_asked_for(headers: Mapping[str, str], body: str) -> float:
    """The seconds that the server asks for: as milliseconds, seconds or a date, or in the body."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if 0 < (seconds := float(headers[name]) * scale) < math.inf:
                return seconds
    with suppress(KeyError, ValueError):
        until = parsedate_to_datetime(headers["retry-after"])
        until = until.replace(tzinfo=until.tzinfo or UTC)
        return max((until - datetime.now(UTC)).total_seconds(), 0.0)
    return max(map(_seconds, _DELAY.findall(body.lower())), default=0.0)


def _seconds(duration: str) -> float:
    return sum(float(n) * _SECONDS[unit] for n, unit in _DURATION.findall(duration))
