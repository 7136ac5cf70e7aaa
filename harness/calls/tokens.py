"""Bounds on a prompt's tokens that need no tokenizer."""

import json
import re
from functools import lru_cache
from math import ceil

from harness.calls.settings import Model
from harness.core.documents import PDF, Document
from harness.core.prompt import Prompt

_TEMPLATE_TOKENS = 64
_MESSAGE_TOKENS = 16
# Some services explain a schema to the model in a prompt of their own, and bill for it.
_SCHEMA_TOKENS = 512
# Anthropic shrinks a picture to this many. Others' small pictures, in tiles, come to less.
_PICTURE_TOKENS = 4784
# This model counts 2,833 a picture and 5,667 for each of up to eight tiles.
_DEAR_TILES, _DEAR_TOKENS = "gpt-4o-mini", 48_169
# A service may read more from a page than its text layer holds.
_PAGE_TOKENS = 3000
_WORD_OR_DIGITS = re.compile(r"[A-Za-z][A-Za-z']*|[0-9]{1,3}")


def most_in_message(text: str) -> int:
    """The most tokens in a message. No token is shorter than a byte."""
    return len(text.encode("utf-8", "backslashreplace")) + _MESSAGE_TOKENS


def most_in_file(document: Document, model: Model) -> int:
    """The most tokens in a file. A service reads a PDF as its text and a picture of each page."""
    pages, is_pdf = document.pages, document.media_type == PDF
    if model.provider == "anthropic":
        # It chooses the size at which it draws a page.
        patches = (_PICTURE_TOKENS if is_pdf else ceil(w / 28) * ceil(h / 28) for w, h in pages)
        pictures = sum(min(count, _PICTURE_TOKENS) for count in patches)
    elif _DEAR_TILES in model.model:
        pictures = _DEAR_TOKENS * len(pages)
    else:
        patches = (min(ceil(w / 32) * ceil(h / 32), 30_000) for w, h in pages)
        pictures = sum(_PICTURE_TOKENS + ceil(1.2 * count) for count in patches)
    unseen_text = _PAGE_TOKENS * len(pages) if is_pdf else 0
    return pictures + most_in_message(document.text) + unseen_text


def most_tokens(prompt: Prompt, model: Model) -> int:
    files = sum(most_in_file(document, model) for document in prompt.documents)
    schema = len(json.dumps(dict(prompt.schema))) + _SCHEMA_TOKENS if prompt.schema else 0
    texts = sum(most_in_message(part.text) for part in prompt.parts)
    return _TEMPLATE_TOKENS + schema + texts + files


def fewest_tokens(prompt: Prompt) -> int:
    """The fewest tokens in a prompt: common tokenizers give one to a word, or to three digits."""
    return sum(_fewest(part.text) for part in prompt.parts)


@lru_cache(maxsize=256)  # The fixed parts come again in every prompt.
def _fewest(text: str) -> int:
    return len(_WORD_OR_DIGITS.findall(text))
