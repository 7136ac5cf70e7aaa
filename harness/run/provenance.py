"""What stands behind a row, so that a later run can say what changed."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

from harness.calls.cache import Reply, reply_settings
from harness.core.arms import FunctionCall
from harness.core.files import digest
from harness.records.migrations import asked_by_key
from harness.records.rows import Call
from harness.run.cases import Case
from harness.run.replay import CaseReplies


@lru_cache(maxsize=1024)
def _short_digest(texts: tuple[str, ...]) -> str:
    return digest(texts, 8)


def provenance(case: Case, replies: CaseReplies) -> dict[str, Any]:
    """The row's prompt parts, settings and replies."""
    texts: dict[str, list[str]] = defaultdict(list)
    settings: dict[str, list[str]] = defaultdict(list)
    answered = {reply.key for reply in replies.replies}
    for request in replies.requests:
        if isinstance(request.planned, FunctionCall):
            texts["pack"] = [case.pack.blind.content]
            settings["version"] = [request.planned.version]
            if request.planned.code:
                settings["code"] = [request.planned.code]
        elif request.prompt and case.model:
            model, prompt = case.model, request.prompt
            # A reply to an earlier release's request stands on that wording and those settings.
            key = next((key for key in request.keys if key in answered), request.key)
            if key != request.key:
                model, prompt = asked_by_key(model, prompt, case.repeat)[key]
            for part in prompt.parts:
                texts[part.name].append(part.shown)
            for name, value in reply_settings(model, prompt).items():
                if value or value == 0:
                    settings[name].append(repr(value))

    def digests(by_name: dict[str, list[str]]) -> dict[str, str]:
        # A part has one digest however many times a pack's requests repeat it.
        return {name: _short_digest(tuple(dict.fromkeys(found))) for name, found in by_name.items()}

    return {
        "parts": digests(texts),
        "part_sizes": {name: sum(map(len, found)) for name, found in texts.items()},
        "settings": digests(settings),
        "calls": tuple(map(_call, replies.calls)),
    }


def _call(reply: Reply) -> Call:
    usage = reply.usage
    tokens = usage.fresh, usage.cached, usage.cache_write, usage.output, reply.max_tokens
    return Call(
        reply.key, reply.digest, reply.finish, *tokens, reply.latency_ms, reply.usd, reply.date
    )
