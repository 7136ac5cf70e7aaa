"""The columns that a kit's arms learned from, kept beside the fits for when the data is gone."""

import json
from pathlib import Path
from typing import NamedTuple

from harness.core.files import safe_name, write_atomic
from harness.errors import InputError
from harness.project import Project
from harness.project.project import OWN


class InputColumns(NamedTuple):
    names: tuple[str, ...] = ()
    # Those that every row had. Without one, a trained floor would still answer, and badly.
    required: tuple[str, ...] = ()


def save_input_columns(project: Project, kit: str) -> None:
    corpus = project.corpus(kit)
    rows = [pack.doc for pack in corpus.packs if type(pack.doc) is dict]
    required = [name for name in corpus.inputs if rows and all(name in row for row in rows)]
    text = json.dumps({"names": corpus.inputs, "required": required}) + "\n"
    file = _file(project, kit)
    if not file.is_file() or file.read_text("utf-8") != text:
        write_atomic(file, text)


def load_input_columns(project: Project, kit: str) -> InputColumns:
    if not (file := _file(project, kit)).is_file():
        return InputColumns()
    try:
        stored = json.loads(file.read_bytes())
        return InputColumns(tuple(stored["names"]), tuple(stored["required"]))
    except (ValueError, KeyError, TypeError):
        raise InputError("is damaged; copy it again, or put the data back", file=file) from None


def _file(project: Project, kit: str) -> Path:
    return project.root / OWN / "fits" / safe_name(kit) / "inputs.json"
