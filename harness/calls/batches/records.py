"""The batches that are outstanding: a file for each, from before it is sent until it is collected.

The files lie beside the replies, so they go wherever the project goes.
"""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from harness.calls.settings import Model
from harness.core.errors import InputError
from harness.core.files import write_atomic


class Batch(BaseModel):
    model_config = ConfigDict(defer_build=True)

    version: Literal[1] = 1
    name: str
    model: str
    provider: str
    base_url: str
    created: datetime
    # The service's name for it. Without one, it may or may not have arrived.
    id: str | None = None
    # By key: each request's ceiling, and the most that it can cost.
    requests: dict[str, tuple[int, float | None]]

    def model_among(self, models: Iterable[Model]) -> Model | None:
        """The address in a file is only compared with the settings. No key is ever sent to it."""
        mine = (self.model, self.provider, self.base_url)
        return next((m for m in models if (m.model, m.provider, m.base_url) == mine), None)


class Outstanding:
    """Other runs write these files too, so each question looks at the folder again."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._read: dict[Path, tuple[tuple[int, int], Batch]] = {}

    def path(self, batch: Batch) -> Path:
        return self._root / f"batch-{batch.name}.json"

    def save(self, batch: Batch) -> None:
        write_atomic(self.path(batch), batch.model_dump_json() + "\n", durable=True)

    def remove(self, batch: Batch) -> None:
        self.path(batch).unlink(missing_ok=True)

    def all(self) -> list[Batch]:
        found = (self._load(path) for path in sorted(self._root.glob("batch-*.json")))
        return [batch for batch in found if batch]

    def holds(self, key: str) -> bool:
        return any(key in batch.requests for batch in self.all())

    def _load(self, path: Path) -> Batch | None:
        try:
            status = path.stat()
            stamp = status.st_mtime_ns, status.st_size
            if path not in self._read or self._read[path][0] != stamp:
                self._read[path] = stamp, Batch.model_validate_json(path.read_bytes())
            if self.path(batch := self._read[path][1]) == path:
                return batch
        except FileNotFoundError:
            return None
        except (ValidationError, OSError):
            pass
        raise InputError(
            "is no record of a batch that this version can read; restore it, upgrade "
            "pytest-floors, or delete it to buy its requests again",
            file=path,
        )
