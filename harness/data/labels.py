"""Labels given on the board: append-only files that are laid over a corpus's key."""

import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from harness.core.files import digest
from harness.core.grading import Field
from harness.core.kit import Kit
from harness.core.pack import Answer, KeyedPack
from harness.data.keys import type_keys
from harness.data.rows import TableRow
from harness.errors import InputError
from harness.values.validators import has_own_rules

Why = Literal["disagreement", "sample", "random", "review"]


@dataclass(frozen=True, kw_only=True)
class Label:
    """A line of a label file. With no answer it is a skip, unless it `undoes` another line."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex[:10])
    at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="microseconds"))
    pack: str
    # The pack's `seen` digest: a label holds only for the document that was read.
    seen: str
    why: Why
    answer: Mapping[str, Any] | None = None
    # What the user's own key said, and this label was chosen over.
    over: Mapping[str, Any] | None = None
    undoes: str | None = None


_LABEL = TypeAdapter(Label)


def seen(pack: KeyedPack) -> str:
    """A digest of what a labeller reads: the pack without its key."""
    return digest([pack.blind.content, None], 12)


def label_fields(kit: Kit) -> list[str]:
    """The fields that a label gives. Empty where the key is not shaped like an answer."""
    names = [graded.column for graded in kit.graded]
    plain = not (kit.key or kit.given) and kit.answer.model_fields.keys() >= {*names}
    return list(dict.fromkeys(names)) if plain else []


def read_label(kit: Kit, given: Answer, names: Sequence[str], *, as_cells: bool) -> Answer:
    """These fields of an arm's answer, or of typed cells, which are read as a key file's are."""
    values = {name: given[name] for name in names if name in given}
    row = TableRow(0, values, 0, separator="," if as_cells else "")
    if errors := type_keys(kit, [row], None, []):
        raise InputError(errors[0].cause)
    if blank := [name for name in names if name not in row.values]:
        raise InputError(f"{blank[0]} needs a value")
    # An arm's answer has been through the answer type's validators, which must not run twice.
    typed = given if has_own_rules(kit.answer) and not as_cells else row.values
    return {name: typed[name] for name in names}


def spellings(kit: Kit, answer: Answer) -> dict[str, str]:
    """A digest of each graded field, the same for answers that any key would grade alike."""

    def spelled(graded: Field) -> Any:
        if graded.by_type:
            return graded.name in answer and [graded.spelling(answer[graded.name], graded.kind)]
        # A grader of the kit's own may read any field that is not free text.
        return {n: v for n, v in answer.items() if n == graded.name or n not in kit.free_text}

    return {graded.name: digest(spelled(graded), 8) for graded in kit.graded}


def distinct_answers(kit: Kit, answers: Iterable[Answer]) -> list[Answer]:
    """One of each set of answers that any key would grade alike."""
    return list({digest(spellings(kit, answer)): answer for answer in answers}.values())


class LabelFiles:
    """A folder in which no two writers, and no two branches, add to one file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = Lock()
        self._own: tuple[Path, int] | None = None

    @property
    def paths(self) -> list[Path]:
        return sorted(self.folder.glob("*.jsonl"))

    def add(self, label: Label) -> None:
        line = json.dumps({name: part for name, part in vars(label).items() if part is not None})
        with self._lock:
            path, size = self._own or (self.folder, -1)
            # A file that is not as this writer left it has been through a checkout.
            if not path.is_file() or path.stat().st_size != size:
                path = self.folder / f"{label.at[:10]}-{label.id}.jsonl"
            self.folder.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                file.write(f"{line}\n".encode())
                file.flush()
                os.fsync(file.fileno())
                self._own = path, file.tell()

    def placed(self) -> list[tuple[Label, Path, int]]:
        """The labels and skips that stand, the oldest first, each with its file and line."""
        lines = self._by_id()
        undone = {label.undoes for label, *_ in lines.values()}
        standing = (f for id, f in lines.items() if id not in undone and not f[0].undoes)
        return sorted(standing, key=lambda found: (found[0].at, found[0].id))

    def read(self) -> list[Label]:
        return [label for label, *_ in self.placed()]

    def find(self, id: str) -> Label | None:
        """A label or a skip, even if it has been undone."""
        found = self._by_id().get(id)
        return found[0] if found else None

    def _by_id(self) -> dict[str, tuple[Label, Path, int]]:
        return {found[0].id: found for path in self.paths for found in _lines(path)}


def _lines(path: Path) -> Iterator[tuple[Label, Path, int]]:
    lines = path.read_bytes().split(b"\n")
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield _parsed(line), path, number
        except ValueError as error:
            # A last line with no end is a write that is under way, or that was never confirmed.
            if number < len(lines) or isinstance(error, ValidationError):
                cause = "damaged label; mend or delete it"
                raise InputError(cause, file=path, line=number) from None


# The board reads every line again for each label.
@lru_cache(50_000)
def _parsed(line: bytes) -> Label:
    return _LABEL.validate_python(json.loads(line))
