"""Bounds on a prompt's tokens that need no tokenizer."""

import json
import re

from harness.core.prompt import Prompt

_TEMPLATE_TOKENS = 64
_MESSAGE_TOKENS = 16
# Some services explain a schema to the model in a prompt of their own, and bill for it.
_SCHEMA_TOKENS = 512
_WORD_OR_DIGITS = re.compile(r"[A-Za-z][A-Za-z']*|[0-9]{1,3}")


def most_in_message(text: str) -> int:
    """No token is shorter than a byte."""
    return len(text.encode("utf-8", "backslashreplace")) + _MESSAGE_TOKENS


def most_tokens(prompt: Prompt) -> int:
    schema = len(json.dumps(dict(prompt.schema))) + _SCHEMA_TOKENS if prompt.schema else 0
    return _TEMPLATE_TOKENS + schema + sum(most_in_message(part.text) for part in prompt.parts)


def fewest_tokens(prompt: Prompt) -> int:
    """The tokenizers in common use give a word, or three digits, at least one token."""
    return sum(len(_WORD_OR_DIGITS.findall(part.text)) for part in prompt.parts)
