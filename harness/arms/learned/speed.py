"""How many new rows a second a fit answers, since free code has a cost too."""

from collections.abc import Sequence
from time import perf_counter
from typing import Any

from harness.arms.encoders.kept import unkept
from harness.arms.learner import Fitted, answer_in_batches
from harness.core.pack import Pack

_BATCH, _MOST_ROWS, _SECONDS = 32, 256, 1.0


def rows_per_second(fitted: Fitted, packs: Sequence[Pack[Any]]) -> float | None:
    """Time batches of these packs as if they were new: each text is encoded afresh."""
    done = 0
    with unkept():
        # The first row also loads the encoder, which a job does only once.
        answer_in_batches(fitted, packs[:1])
        packs, start = packs[1 : _MOST_ROWS + 1], perf_counter()
        while done < len(packs) and perf_counter() - start < _SECONDS:
            done += len(answer_in_batches(fitted, packs[done : done + _BATCH]))
    return float(f"{done / (perf_counter() - start):.2g}") if done else None
