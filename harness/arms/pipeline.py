"""An arm that is the user's own code, with whatever calls it makes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from harness.core.arms import FunctionCall, PaidFunction
from harness.core.pack import Pack


@dataclass(frozen=True)
class Pipeline(PaidFunction):
    """Your own sync or async function. Its model calls are stored, priced and capped.

    It runs once for each pack, in the buying phase, and its answer is replayed until `version`
    changes. It then runs again, and pays only for the calls that are new.

    >>> def triage(pack):
    ...     from openai import OpenAI
    ...     said = OpenAI().responses.create(model="gpt-6-luna", input=pack.text)
    ...     return {"urgent": "urgent" in said.output_text}
    >>> Pipeline("today", triage, version="1", role="incumbent").paid
    True
    """

    def plan(self, pack: Pack[Any]) -> Sequence[FunctionCall]:
        return [replace(call, recorded=True) for call in super().plan(pack)]
