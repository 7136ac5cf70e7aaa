"""Pinned files in, and plain tables out."""

import csv
import json
import os
from pathlib import Path
from urllib.parse import quote

import pooch

from harness import InputError

SITE = "https://raw.githubusercontent.com"
CACHE = pooch.os_cache("pytest-floors")
# Names a folder to read in place of the site, laid out as OWNER/REPO/COMMIT/PATH.
VARIABLE = "HARNESS_EXAMPLE_DATA"
OUT = Path(__file__).parents[1] / "out"


def place_of(name: str) -> Path:
    return Path(os.environ.get(VARIABLE) or CACHE) / name


def fetch(name: str, sha256: str) -> Path:
    """A file with this digest. It is downloaded once, and kept only if it is whole."""
    path = place_of(name)
    if os.environ.get(VARIABLE):
        if not path.is_file():
            raise InputError(f"no such file; check {VARIABLE}, or unset it to download", file=path)
        if pooch.file_hash(path) != sha256:
            raise InputError(f"this is not the pinned file, whose SHA-256 is {sha256}", file=path)
        return path
    url = f"{SITE}/{quote(name)}"
    try:
        return Path(pooch.retrieve(url, sha256, path.name, path.parent))
    except (OSError, ValueError) as error:
        mend = f"Try again, or set {VARIABLE} to a folder with a copy."
        raise InputError(f"could not download {url}: {error}\n{mend}") from None


def read_csv(path: Path) -> list[dict]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_table(path: Path, rows: list[dict], prefix: str = "test") -> None:
    """A .csv or .jsonl file. Each row's id is its number, so the same row has it in every table."""
    rows = [{"id": f"{prefix}-{number:05}", **row} for number, row in enumerate(rows, 1)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
