"""Prompts that do not fit. Hosted services refuse them, but Ollama cuts them and says nothing.

No count made here matches every tokenizer. So a prompt is refused beforehand only if it cannot
fit, and is otherwise judged afterwards, by the server's own count.
"""

from harness.calls.cache import Usage
from harness.calls.prices import context_window
from harness.calls.settings import Model
from harness.calls.tokens import fewest_tokens, most_in_message
from harness.core.documents import PDF
from harness.core.prompt import Prompt
from harness.errors import InputError

_ADVICE = "shorten the prompt, or give the server a longer context"
# Below this, a low count is a server that counts badly: no context window is so small.
_SMALLEST_WINDOW = 1000
SEND_TEXT = "send the text alone (`--send text`), or choose another model"
_REFUSED_TYPES = {"azure": (PDF,), "llama-cpp": (PDF,), "ollama": (PDF, "image/gif")}


def cannot_fit(model: Model, prompt: Prompt) -> str | None:
    if model.context_tokens and (fewest := fewest_tokens(prompt)) >= model.context_tokens:
        return (
            f"the prompt has at least {fewest:,} tokens, and would be truncated to "
            f"context_tokens = {model.context_tokens:,}; {_ADVICE}"
        )
    return _file_refused(model, prompt) if prompt.documents else None


def _file_refused(model: Model, prompt: Prompt) -> str | None:
    """What the service would turn down, found without the upload."""
    files = prompt.documents
    for file in files:
        if model.provider == "openai" and file.media_type in _REFUSED_TYPES.get(model.service, ()):
            return f"{file.path}: {model.service} takes no {file.media_type}; {SEND_TEXT}"
    # What each limit is on, how much of that there is, and the limit.
    sizes = [("bytes", sum(file.size for file in files), 50_000_000)]
    if model.provider == "anthropic":
        images = [file for file in files if file.media_type != PDF]
        is_small = 0 < (context_window(model) or 0) <= 200_000
        sizes = [
            ("bytes", sizes[0][1], 24_000_000),
            ("pages", sum(len(file.pages) for file in files), 100 if is_small else 600),
            *(("bytes in an image", image.size, 7_500_000) for image in images),
            *(("pixels a side", max(image.pages[0]), 8000) for image in images),
        ]
    for unit, size, most in sizes:
        if size > most:
            names = ", ".join(str(file.path) for file in files)
            return f"{names}: too large for {model.name}, at {size:,} {unit}; the limit is {most:,}"
    try:
        for file in files:
            file.data()
    except InputError as error:
        return str(error)
    return None


def was_cut(prompt: Prompt, usage: Usage, window: int | None) -> str | None:
    """Say so if the server's counts show a cut prompt, which leaves the reply no room."""
    if window and usage.input + usage.output > window:
        return (
            f"the prompt was truncated: its {usage.input:,} tokens and the reply's "
            f"{usage.output:,} overflow the context of {window:,}; {_ADVICE}"
        )
    if _SMALLEST_WINDOW <= usage.input < (fewest := fewest_tokens(prompt)):
        return (
            f"the prompt was truncated: the server read {usage.input:,} tokens "
            f"of at least {fewest:,}; {_ADVICE}"
        )
    return None


def may_have_lost_a_message(prompt: Prompt, usage: Usage, window: int) -> bool:
    """Whether Ollama may have dropped an early message: there is no room for one more."""
    early = [message for message in prompt.messages()[:-1] if message["role"] != "system"]
    return any(usage.input + most_in_message(message["content"]) > window for message in early)
