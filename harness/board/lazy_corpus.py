"""A corpus, read one pack at a time, so that a page never waits for ten thousand parses."""

import json
import re
from collections.abc import KeysView
from contextlib import suppress
from functools import cached_property
from typing import Any

from harness.board.addresses import NotFound
from harness.core.errors import InputError
from harness.core.pack import KeyedPack
from harness.data.listing import Listing, list_packs
from harness.data.sources import Source, read_pack
from harness.project import Project
from harness.toolkit.decoding import decode

TRIED = "your text"


class LazyCorpus:
    def __init__(self, project: Project, name: str) -> None:
        self._project, self._name = project, name

    @cached_property
    def _listing(self) -> Listing:
        project, name = self._project, self._name
        if not project.packs_path(name).exists():
            return Listing()
        kit, key = project.kit(name), project.named_key(name)
        return list_packs(kit, project.dataset(name), key=key, hidden=kit.hidden_columns)

    @cached_property
    def _sources(self) -> dict[str, Source]:
        return {source.id: source for source in self._listing.scored}

    @cached_property
    def _labelled(self) -> dict[str, KeyedPack]:
        """Labels are laid over a whole corpus, so one that has any is read whole."""
        project, name = self._project, self._name
        packs = project.corpus(name).packs if project.label_files(name).paths else ()
        return {pack.id: pack for pack in packs}

    @property
    def errors(self) -> list[InputError]:
        """The rows of the packs or the key that cannot be read."""
        labelled = self._sources and self._labelled
        return [*self._project.corpus(self._name).errors] if labelled else self._listing.errors

    @cached_property
    def _trials(self) -> dict[tuple[str, str], KeyedPack]:
        return {(pack.id, pack.probe): pack for pack in self._project.probe_packs(self._name)}

    @property
    def ids(self) -> KeysView[str]:
        return self._sources.keys()

    def digest(self, id: str) -> str:
        """Empty for a pack that cannot be read."""
        with suppress(NotFound, InputError):
            return self.pack(id).digest
        return ""

    def pack(self, id: str, probe: str = "") -> KeyedPack:
        """The id is looked up, and never joined to a path."""
        if id not in self._sources:
            raise NotFound(f"The corpus of {self._name} has no pack {id!r}.")
        if not probe and id in self._labelled:
            return self._labelled[id]
        if not probe:
            return read_pack(
                self._project.kit(self._name), self._sources[id], self._sources[id].key
            )
        if (id, probe) not in self._trials:
            raise NotFound(f"The pack {id} has no trial with the wording {probe!r}.")
        return self._trials[id, probe]

    def pasted(self, text: str) -> KeyedPack:
        """Text from the form, read as a file or a table's row would be. It has no key."""
        text = decode(text.encode("utf-8", "replace"))
        if not text.strip():
            raise InputError("there is no text to answer")
        kit = self._project.kit(self._name)
        try:
            return kit.read(TRIED, text, doc=None if kit.parse else self._cells(text))
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"the parser raised {type(error).__name__}: {error}") from error

    def _cells(self, text: str) -> dict[str, Any] | None:
        """Where the corpus is a table, the row that this text spells."""
        sample = next((source.cells for source in self._sources.values()), None)
        if sample is None:
            return None
        names = [name for name in sample if name != "id"]
        if names == ["text"] or (len(names) == 1 and self._project.table(self._name).inputs):
            return {"id": TRIED, names[0]: text}
        before, *rest = re.split(rf"(?m)^({'|'.join(map(re.escape, names))}): ?", text)
        given = dict(zip(rest[::2], rest[1::2], strict=True))
        if before.strip() or sorted(rest[::2]) != sorted(names):
            raise InputError(f"write one 'name: value' line for each of {', '.join(names)}")
        return {"id": TRIED} | {n: _like(sample[n], n, given[n].rstrip("\n")) for n in names}


def _like(sample: Any, name: str, text: str) -> Any:
    """A jsonl row can hold numbers and lists, which its text shows as Python or JSON does."""
    if isinstance(sample, str):
        return text
    from ast import literal_eval

    for read in (json.loads, literal_eval):
        try:
            return read(text)
        except (ValueError, SyntaxError, TypeError, RecursionError):
            continue
    if sample is None:
        return text
    raise InputError(f"{name} must be a value like {sample!r}")
