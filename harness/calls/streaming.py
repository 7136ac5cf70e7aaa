"""What a server has said so far in one call, read from the events of either wire shape."""

import math
from dataclasses import dataclass, field
from typing import Any

from harness.calls.cache import Usage
from harness.core.replies import CUT_OFF

_FINISHES = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "eos": "stop",
    **dict.fromkeys(CUT_OFF, "length"),
    "content_filter": "refusal",
}
BROKEN_FINISHES = frozenset(
    {"error", "abort", "aborted", "insufficient_system_resource", "schema_enforcement_failed"}
)
_BILLED_APART = ("compaction", "advisor_message")
# What reading an answer raises if it is not in the shape that was expected.
MALFORMED = (ValueError, TypeError, AttributeError, LookupError, RecursionError)

# A loop must fill all of the last 4,096 characters, exactly, before the reply is given up.
_LOOP_SPAN = 4096
_LONGEST_LOOP = 256
_MOST_CHARACTERS_A_TOKEN = 32


@dataclass
class StreamedReply:
    pieces: list[str] = field(default_factory=list)
    # Of everything that the model wrote, its reasoning too.
    characters: int = 0
    finish: str | None = None
    usage: Usage | None = None
    # What it says of its own bill: who answered, at which tier, and for how many dollars.
    model: str = ""
    tier: dict[str, str] = field(default_factory=dict)
    usd: float | None = None
    # Steps that the server took and `usage` leaves out, each with its model if that is another.
    steps: list[tuple[str, Usage]] = field(default_factory=list)
    done: bool = False
    latency_ms: int = 0
    _refused: bool = False
    _counts: dict[str, Any] = field(default_factory=dict)
    _checked_at: int = 0

    @property
    def text(self) -> str:
        """The reply so far. A character whose halves came in two events is joined again."""
        joined = "".join(self.pieces)
        return joined.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")

    def read(self, provider: str, event: dict[str, Any]) -> None:
        if provider == "anthropic":
            self.read_anthropic(event)
        else:
            self.read_openai(event)

    def read_openai(self, event: dict[str, Any]) -> None:
        self._note_seller(event, "service_tier", event.get("service_tier"))
        if choices := event.get("choices"):
            choice = choices[0]
            delta = choice.get("delta") or choice.get("message") or {}
            self._add(delta.get("content"))
            self._add(delta.get("refusal"))
            self._refused |= bool(delta.get("refusal"))
            self.characters += len(delta.get("reasoning_content") or delta.get("reasoning") or "")
            self._end(choice.get("finish_reason"))
        if counts := event.get("usage"):
            details = counts.get("prompt_tokens_details") or {}
            cached = details.get("cached_tokens") or counts.get("prompt_cache_hit_tokens") or 0
            written = details.get("cache_write_tokens") or 0
            fresh = (counts.get("prompt_tokens") or 0) - cached - written
            self.usage = _usage(fresh, cached, written, _output_tokens(counts)) or self.usage
            self.usd = _stated_cost(counts)

    def read_anthropic(self, event: dict[str, Any]) -> None:
        kind = event.get("type")
        if kind == "message_start":
            self._counts = dict(event["message"].get("usage") or {}, output_tokens=None)
            self._note_seller(event["message"], "speed", self._counts.get("speed"))
        elif kind in ("content_block_start", "content_block_delta"):
            block = event.get("delta") or event["content_block"]
            self._add(block.get("text"))
            self.characters += len(block.get("thinking") or "")
        elif kind in ("message_delta", "message"):
            for block in event.get("content") or ():
                self._add(block.get("text"))
            self._end(event.get("delta", event).get("stop_reason"))
            # Counts are cumulative, and one that is null keeps its earlier value.
            self._counts |= {k: v for k, v in (event.get("usage") or {}).items() if v is not None}
            self._note_seller(event, "speed", self._counts.get("speed"))
            self.usage = _anthropic_usage(self._counts) or self.usage
            self.steps = [
                (step.get("model") or "", usage)
                for step in self._counts.get("iterations") or ()
                if step.get("type") in _BILLED_APART and (usage := _anthropic_usage(step))
            ]
        elif kind == "message_stop":
            self.done = True

    def runaway(self, max_tokens: int) -> str | None:
        """Why the reply should be stopped now, if it should."""
        if self.finish or self.characters < max(_LOOP_SPAN, self._checked_at + _LONGEST_LOOP):
            return None
        self._checked_at = self.characters
        if self.characters > max_tokens * _MOST_CHARACTERS_A_TOKEN:
            return f"it ran far past its ceiling of {max_tokens:,} tokens"
        self.pieces = ["".join(self.pieces)]
        tail = self.pieces[0][-_LOOP_SPAN:]
        period = tail.find(tail[:-_LONGEST_LOOP], 1)
        if len(tail) == _LOOP_SPAN and period > 0 and tail[period:] == tail[:-period]:
            return f"it repeated {tail[:period][:40]!r} for {_LOOP_SPAN:,} characters"
        return None

    def _add(self, text: Any) -> None:
        if isinstance(text, str):
            self.pieces.append(text)
            self.characters += len(text)
        elif isinstance(text, list):
            for part in text:
                if isinstance(part, str):
                    self._add(part)
                elif part.get("type", "text") in ("text", "output_text", "refusal"):
                    self._add(part.get("text") or part.get("refusal"))
                    self._refused |= bool(part.get("refusal"))
                else:  # Reasoning, which is paid for and is no answer.
                    self.characters += 1
        elif text is not None:
            raise TypeError("the content is not text")

    def _end(self, reason: Any) -> None:
        if reason:
            # Gemini names the filter after a colon.
            name = str(reason).partition(":")[0]
            self.finish = "refusal" if self._refused else _FINISHES.get(name, name)

    def _note_seller(self, event: dict[str, Any], tier_field: str, tier: Any) -> None:
        self.model = str(event.get("model") or self.model)
        if tier and tier != "auto":  # That one is a request, and names no rate.
            self.tier[tier_field] = str(tier)


def _usage(*counts: Any) -> Usage | None:
    # No prompt is empty, so a server that counts no input has not counted.
    counted = all(type(count) is int and count >= 0 for count in counts) and any(counts[:3])
    return Usage(*counts) if counted else None


def _anthropic_usage(counts: dict[str, Any]) -> Usage | None:
    return _usage(
        counts.get("input_tokens"),
        counts.get("cache_read_input_tokens") or 0,
        counts.get("cache_creation_input_tokens") or 0,
        counts.get("output_tokens"),
    )


def _stated_cost(counts: dict[str, Any]) -> float | None:
    """OpenRouter's charge. With the user's own key, the upstream bills its part separately."""
    parts = [counts.get("cost")]
    if counts.get("is_byok"):
        parts.append((counts.get("cost_details") or {}).get("upstream_inference_cost"))
    amounts = [part for part in parts if isinstance(part, int | float) and 0 <= part < math.inf]
    return sum(amounts) if amounts == parts else None


def _output_tokens(counts: dict[str, Any]) -> Any:
    """The output with its reasoning, which some servers count apart, or only in the total."""
    written = counts.get("completion_tokens")
    if total := counts.get("total_tokens"):
        return max(written or 0, total - (counts.get("prompt_tokens") or 0))
    reasoning = (counts.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0
    return written + reasoning if written is not None and reasoning > written else written
