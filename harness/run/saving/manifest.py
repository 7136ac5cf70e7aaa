"""The stored format of a saved folder: one JSON file, which holds a digest of every other."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import file_digest
from pathlib import Path
from typing import Any, Literal

from harness.core.files import digest, safe_name, write_atomic
from harness.core.routing import Gate
from harness.errors import InputError
from harness.records.formats import VERSION, check_format, load_record, read_stored
from harness.records.header import dump_info
from harness.run.input_columns import InputColumns
from harness.run.saving.card import Card

MANIFEST, CARD, WEIGHTS, ENCODER = "harness-saved.json", "README.md", "weights", "encoder"
_FORMAT = "saved folder"
_MEND = "copy the folder again, or save it again"


@dataclass(frozen=True, kw_only=True)
class Stage:
    """The arm, or one stage of a chain."""

    name: str
    # A learned floor; a `whole_arm`; an arm in the kit's module; a log or a person.
    kind: Literal["weights", "prompt", "code", "elsewhere"]
    paid: bool = False
    model: str = ""
    # For a prompt, the other arguments of `whole_arm`.
    parts: Mapping[str, str] = field(default_factory=dict)
    file: bool = False
    max_tokens: int = 0
    tag: str | None = None

    @property
    def weights(self) -> str:
        return f"{WEIGHTS}/{safe_name(self.name)}.npz"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How the kit's own rows were read, which is how new ones are."""

    # That of the data's file. For a folder of packs, ".pdf" if they are documents, and else empty.
    suffix: str = ""
    # A `Dataset`'s.
    options: Mapping[str, Any] = field(default_factory=dict)
    columns: InputColumns = field(default_factory=InputColumns)
    # Columns of logged answers, which no arm may see.
    hidden: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SavedModel:
    # As `[models.NAME]` would have them, with every default written out. Empty for the stub.
    settings: Mapping[str, Any] = field(default_factory=dict)
    # Those that were no default.
    stated: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SavedKit:
    """Either the `answer` type and what is graded of it, or the `module` that has the kit."""

    name: str
    about: str = ""
    answer: Mapping[str, Any] | None = None
    graded: tuple[str, ...] = ()
    module: str = ""
    # Digests of that module's answer type, and of its code that takes part in an answer.
    schema: str = ""
    code: str = ""


@dataclass(frozen=True, kw_only=True)
class Manifest:
    kit: SavedKit
    card: Card
    reading: Reading
    stages: tuple[Stage, ...]
    # For a chain: what each stage but the last passes on, and the stakes behind that.
    gates: tuple[Gate, ...] = ()
    stakes: Mapping[str, Any] | None = None
    models: Mapping[str, SavedModel] = field(default_factory=dict)
    # Its name on the hub, unless it came from a folder. The weights hold it to this digest.
    encoder: str = ""
    encoder_digest: str = ""
    # The SHA-256 of each of the folder's other files, but for the card.
    files: Mapping[str, str] = field(default_factory=dict)

    @property
    def has_encoder(self) -> bool:
        return any(name.startswith(f"{ENCODER}/") for name in self.files)

    @property
    def digest(self) -> str:
        """It changes with any weight, threshold, prompt or setting."""
        return digest(_as_json(self))


def _as_json(manifest: Manifest) -> Any:
    return json.loads(json.dumps(dump_info(manifest), default=dump_info))


def write_manifest(manifest: Manifest, folder: Path) -> Manifest:
    """Write it beside the files that it is to vouch for."""
    found = sorted(path for path in folder.rglob("*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): _sha256(path) for path in found}
    manifest = replace(manifest, files=files)
    stored = {"format": _FORMAT, "version": VERSION, "digest": manifest.digest}
    write_atomic(folder / MANIFEST, json.dumps(stored | _as_json(manifest), indent=1) + "\n")
    return manifest


def read_manifest(folder: Path) -> Manifest:
    file = folder / MANIFEST
    try:
        stored = json.loads(read_stored(file))
        check_format(stored, _FORMAT, file)
        del stored["format"], stored["version"]
        if stored.pop("digest", None) != digest(stored):
            raise InputError(f"was changed after it was saved; {_MEND}", file=file)
        return load_record(Manifest, stored)
    except ValueError as error:
        raise InputError(f"is damaged ({error}); {_MEND}", file=file) from None


def check_files(manifest: Manifest, folder: Path) -> None:
    for name, expected in manifest.files.items():
        if not (file := folder / name).is_file():
            raise InputError(f"is missing; {_MEND}", file=file)
        if _sha256(file) != expected:
            raise InputError(
                f"is not the file that was saved: its digest differs; {_MEND}", file=file
            )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
