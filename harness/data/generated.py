"""A generated corpus on disk: its packs, its key, and the manifest that vouches for them."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.core.files import digest, write_atomic
from harness.core.kit import Kit
from harness.errors import InputError

KEY = "gold.jsonl"
MANIFEST = "manifest.json"
VERSION = 1


def build_corpus(kit: Kit, seed: int | None = None, count: int | None = None) -> dict[str, str]:
    """Every file of a generated corpus, by name."""
    if kit.generator is None:
        raise InputError(f"the kit {kit.name} has no generator")
    seed = kit.generator.seed if seed is None else seed
    count = kit.generator.count if count is None else count
    files, rows = {}, []
    for text, row in kit.generator.build(seed, count):
        files[f"{row['id']}.txt"] = text
        rows.append(json.dumps(row) + "\n")
    files[KEY] = "".join(rows)
    manifest = {"format": "corpus", "version": VERSION, "kit": kit.name, "seed": seed}
    manifest |= {"count": count, "digest": digest(files, 32)}
    return {**files, MANIFEST: json.dumps(manifest, indent=1) + "\n"}


@dataclass(frozen=True)
class Manifest:
    seed: int
    count: int
    digest: str


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    if not path.is_file():
        return None
    try:
        data = json.loads(path.read_bytes())
        if data["version"] != VERSION:
            raise InputError("this corpus needs a newer pytest-floors", file=path)
        return Manifest(data["seed"], data["count"], data["digest"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"damaged manifest: {error}", file=path) from None


def _on_disk(folder: Path) -> dict[str, str]:
    paths = (*folder.glob("*.txt"), *folder.glob(KEY))
    return {p.name: p.read_bytes().decode(errors="replace").replace("\r\n", "\n") for p in paths}


def differences(folder: Path, files: Mapping[str, str]) -> Iterator[str]:
    """The names of the packs or key that are not as in `files`."""
    found = _on_disk(folder)
    for name in sorted({*found, *files} - {MANIFEST}):
        if found.get(name) != files.get(name):
            yield name


def write_corpus(folder: Path, files: Mapping[str, str]) -> None:
    """Replace a generated corpus. Packs or a key that a person wrote or edited are never lost."""
    found, manifest = _on_disk(folder), read_manifest(folder)
    untouched = manifest is not None and manifest.digest == digest(found, 32)
    at_risk = sorted(name for name, text in found.items() if files.get(name) != text)
    if at_risk and not untouched:
        cause = f"{at_risk[0]} may have been written or edited by hand, so nothing was replaced"
        raise InputError(f"{cause}; remove the folder, or give another with --out", file=folder)
    for name, text in files.items():
        if found.get(name) != text:
            write_atomic(folder / name, text)
    for name in found.keys() - files.keys():
        (folder / name).unlink()
