"""The columns that a kit's arms learned from, kept beside the fits for when the data is gone."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from harness.core.files import safe_name, write_atomic
from harness.data.corpus import Corpus
from harness.errors import InputError
from harness.project import Project
from harness.project.project import OWN
from harness.values.spellings import Spelling, spelling_of


class InputColumns(NamedTuple):
    names: tuple[str, ...] = ()
    # Those that every row had. Without one, a trained floor would still answer, and badly.
    required: tuple[str, ...] = ()
    spellings: Mapping[str, Spelling] = {}


def input_columns(corpus: Corpus) -> InputColumns:
    rows = [pack.doc for pack in corpus.packs if type(pack.doc) is dict]
    required = [name for name in corpus.inputs if rows and all(name in row for row in rows)]
    found = {name: spelling_of([row.get(name) for row in rows]) for name in corpus.inputs}
    spellings = {name: spelling for name, spelling in found.items() if spelling}
    return InputColumns(corpus.inputs, tuple(required), spellings)


def save_input_columns(project: Project, kit: str) -> None:
    text = json.dumps(input_columns(project.corpus(kit))._asdict()) + "\n"
    file = _file(project, kit)
    if not file.is_file() or file.read_text("utf-8") != text:
        write_atomic(file, text)


def load_input_columns(project: Project, kit: str) -> InputColumns:
    if not (file := _file(project, kit)).is_file():
        return InputColumns()
    try:
        stored = json.loads(file.read_bytes())
        spellings = {name: Spelling(*parts) for name, parts in stored.get("spellings", {}).items()}
        return InputColumns(tuple(stored["names"]), tuple(stored["required"]), spellings)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError("is damaged; copy it again, or put the data back", file=file) from None


def _file(project: Project, kit: str) -> Path:
    return project.root / OWN / "fits" / safe_name(kit) / "inputs.json"
