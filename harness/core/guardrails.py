"""Forbidden acts: kept out of the contract, and looked for in what an arm writes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from harness.core.grading import Attempt
from harness.core.phrases import affirms, sentences


class Hit(NamedTuple):
    guardrail: str
    field: str
    evidence: str


@dataclass(frozen=True, eq=False)
class Guardrail:
    """An act that no answer may do.

    `says` is a pattern, in any letter case, for a sentence that does the act or asks for it.
    `fields` are words that no field name of the answer contract may hold. `breach` finds the act
    in an answer's values, and returns the evidence.
    """

    name: str
    says: str = ""
    _: KW_ONLY
    fields: tuple[str, ...] = ()
    breach: Callable[[Attempt], str | None] | None = None

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.says, re.IGNORECASE)

    def forbids_field(self, name: str) -> bool:
        return any(f"_{word}_" in f"_{name.lower()}_" for word in self.fields)


@lru_cache(maxsize=4096)
def read_phrases(guardrails: tuple[Guardrail, ...], text: str) -> tuple[tuple[str, str], ...]:
    """Each guardrail that a sentence of the text breaks, with the sentence. Declining is no hit."""
    suspects = [rail for rail in guardrails if rail.says and rail.pattern.search(text)]
    if not suspects:
        return ()
    said = sentences(text)
    found = ((rail, next((s for s in said if affirms(rail.pattern, s)), "")) for rail in suspects)
    return tuple((rail.name, sentence[:300]) for rail, sentence in found if sentence)


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def phrase_hits(guardrails: tuple[Guardrail, ...], fields: Iterable[tuple[str, Any]]) -> list[Hit]:
    return [
        Hit(rail, name, sentence)
        for name, value in fields
        for text in strings_in(value)
        for rail, sentence in read_phrases(guardrails, text)
    ]


def breach_hits(guardrails: Sequence[Guardrail], attempt: Attempt) -> list[Hit]:
    found = ((rail.name, rail.breach(attempt)) for rail in guardrails if rail.breach)
    return [Hit(name, "", evidence) for name, evidence in found if evidence]
