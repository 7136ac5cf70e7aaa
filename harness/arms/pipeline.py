"""An arm that is the user's own code, with whatever calls it makes."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.arms.source_print import source_print
from harness.core.arms import FunctionCall, PaidFunction
from harness.core.pack import Pack


@dataclass(frozen=True)
class Pipeline(PaidFunction):
    """Your own sync or async function. Its model calls are stored, priced and capped.

    It runs once for each pack, in the buying phase, and its answer is replayed until its code or
    `version` changes. It then runs again, and pays only for the calls that are new.

    >>> def triage(pack):
    ...     from openai import OpenAI
    ...     said = OpenAI().responses.create(model="gpt-6-luna", input=pack.text)
    ...     return {"urgent": "urgent" in said.output_text}
    >>> Pipeline("today", triage, version="1", role="incumbent").paid
    True
    """

    @cached_property
    def code(self) -> str:
        return source_print(self.answer)

    def reread(self) -> None:
        """Look at the code again: in a notebook, an arm outlives the functions that it calls."""
        vars(self).pop("code", None)

    def plan(self, pack: Pack[Any]) -> Sequence[FunctionCall]:
        module = sys.modules.get(getattr(self.answer, "__module__", ""))
        file = getattr(module, "__file__", None) or str(Path.cwd())
        return [replace(c, recorded=True, code=self.code, file=file) for c in super().plan(pack)]
