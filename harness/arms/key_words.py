"""Hold a log's answers against the key: are they in its words, and are they the log's own?"""

import json
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from harness.errors import InputError
from harness.values.blanks import is_missing
from harness.values.containers import ListOf
from harness.values.misfits import quoted
from harness.values.options import FROM_AN_ARM
from harness.values.scalars import Choice
from harness.values.text import folded
from harness.values.tree import ANYTHING, ValueType
from harness.words import first_few

# A column's cells, by pack id.
Column = Mapping[str, Any]
_NAMED_AS_ANSWERS = re.compile(r"pred(?:$|_|ict)|guess|(?:answer|output|response|completion)$")
_MOST_SHOWN = 12
# With fewer rows to a value, a field that lists no choices is free text.
_ROWS_A_WORD = 3
_ROWS_TO_TELL = 5
# In a longer list, a word that is no label is a slip of the system's, and is graded as one.
_FEW_LABELS = 20
# A log's copy of the key may be from before a few labels were corrected.
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class KeyWords:
    """The words that the key uses for one field, and the user's `map` from others to them."""

    kind: ValueType
    key: Column
    map: Mapping[Any, Any]

    @cached_property
    def meanings(self) -> dict[Any, Any]:
        """The part of the map that is about this field."""
        return {given: label for given, label in self.map.items() if self._is_known(label)}

    def translated(self, value: Any) -> Any:
        if not self.meanings or is_missing(value):
            return value
        words = [self._meaning(word) for word in self._words(value)]
        return words if self._is_list else words[0]

    def check_words(self, answers: Column) -> None:
        """Stop where a score would measure the answers' wording, and not whether they are right."""
        has_labels = self._word.choices or 0 < len(self._used) * _ROWS_A_WORD <= self._used.total()
        if self._word.has_parts or (self._word.is_text and not has_labels):
            return
        said = [(id, word) for id, value in answers.items() for word in self._words(value)]
        outside = [(id, word) for id, word in said if not self._is_known(word)]
        # For each other word, the labels that the key has where the log says it.
        beside: dict[str, Counter[str]] = defaultdict(Counter)
        for id, word in outside:
            beside[str(word)].update(map(self._spelling, self._words(self.key.get(id))))
        unsaid = self._used.keys() - {self._spelling(word) for _, word in said}
        renamed = len(self._used) <= _FEW_LABELS and any(
            self._stands_for(labels, unsaid) for labels in beside.values()
        )
        if 2 * len(outside) <= len(said) and not renamed:
            return
        share = f"{len(outside):,} of {len(said):,}"
        if not has_labels or self._word.is_date:
            example = quoted(outside[0][1])
            raise InputError(
                f"{share} cannot be read as {self._word.description}, such as {example}"
            )
        words = Counter(str(word) for _, word in outside).most_common(_MOST_SHOWN)
        likely = {w: max(beside[w], key=beside[w].__getitem__, default="LABEL") for w, _ in words}
        flags = " ".join(f"--map {shlex.quote(f'{w}={label}')}" for w, label in likely.items())
        raise InputError(
            f"{share} are not in the key's words ({first_few(sorted(self._used), 6)}). "
            f"Say what each means. This is a guess, to check: {flags} "
            f"(on a Recorded arm, map={json.dumps(likely, ensure_ascii=False)})"
        )

    def rivals(self, named: Column, others: Mapping[str, Column]) -> list[str]:
        """The columns that may hold a log's answers, while the one named so holds the key."""
        agreement, found = self._agreement(named), []
        for name, cells in others.items():
            values = {str(cell) for cell in cells.values() if not is_missing(cell)}
            share, titled = self._agreement(cells), bool(_NAMED_AS_ANSWERS.search(name))
            if len(values) < 2 - titled or share >= agreement:
                continue
            in_other_words = agreement == 1 and len(values) <= min(len(self._used), len(cells) / 2)
            if agreement >= _NEARLY_ALL:
                if titled or share >= 0.5 or in_other_words:
                    found.append(name)
            elif titled and share >= 0.5:
                found.append(name)
        return found

    def _agreement(self, cells: Column) -> float:
        def spelled(value: Any) -> list[str]:
            return sorted(map(self._spelling, self._words(value)))

        ids = [id for id in self.key if not is_missing(cells.get(id))]
        same = sum(
            spelled(self.key[id]) in (spelled(cells[id]), spelled(self.translated(cells[id])))
            for id in ids
        )
        return same / len(ids) if ids else 0

    def _stands_for(self, beside: Counter[str], unsaid: Iterable[str]) -> bool:
        """Whether a word goes with a label that the log never says, as "not spam" with "ham"."""
        return any(
            beside[label] >= _ROWS_TO_TELL
            and 2 * beside[label] > max(beside.total(), self._used[label])
            for label in unsaid
        )

    @cached_property
    def _is_list(self) -> bool:
        return any(isinstance(member, ListOf) for member in self.kind.members)

    @cached_property
    def _word(self) -> ValueType:
        return self.kind.item() if self._is_list else self.kind

    @cached_property
    def _used(self) -> Counter[str]:
        return Counter(self._spelling(w) for value in self.key.values() for w in self._words(value))

    @cached_property
    def _given(self) -> Choice:
        return Choice(tuple(self.meanings))

    def _words(self, value: Any) -> list[Any]:
        if is_missing(value):
            return []
        if self._is_list:
            # The field's own reading comes first, as it knows the labels that have a comma.
            for kind in (self.kind, ListOf(ANYTHING)):
                with suppress(InputError):
                    return kind.coerce(value, FROM_AN_ARM) or []
        return [value]

    def _meaning(self, word: Any) -> Any:
        try:
            return self.meanings[self._given.coerce(word, FROM_AN_ARM)]
        except (InputError, KeyError):
            return word

    def _spelling(self, word: Any) -> str:
        with suppress(InputError):
            word = self._word.coerce(word, FROM_AN_ARM)
        if isinstance(word, bool):
            return "yes" if word else "no"
        return folded(word) if self._word.is_text else str(word)

    def _is_known(self, word: Any) -> bool:
        if self._word.is_text:
            return self._spelling(word) in self._used
        return self._word.fits(word, FROM_AN_ARM)
