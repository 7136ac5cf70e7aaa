"""Whether the default encoder, which knows only English, suits a job's text."""

import re
from collections.abc import Sequence

from harness.arms.encoders.encoder import Encoder
from harness.arms.encoders.files import SHA256
from harness.arms.encoders.runtimes import OnnxRuntime
from harness.core.files import digest
from harness.core.notices import Notice, note

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The least share of words that its vocabulary has whole, in English text.
_ENGLISH = 0.6


def language_notices(encoder: Encoder, texts: Sequence[str]) -> list[Notice]:
    if encoder.digest != digest(SHA256):
        return []
    words = [word for text in texts for word in re.findall(r"\b[^\W\d_]{3,}\b", text[:500])]
    if not words or not isinstance(runtime := encoder.runtime(), OnnxRuntime):
        return []
    one_token = len(runtime.tokens("the"))
    known = sum(word.isascii() and len(runtime.tokens(word)) == one_token for word in words)
    if known / len(words) >= _ENGLISH:
        return []
    text = (
        "This text does not look like English, which is all that the default encoder knows. "
        f"The floor may do better with the `encoders` extra and `--encoder {MULTILINGUAL}`."
    )
    return [note("not-english", text, encoder=MULTILINGUAL)]
