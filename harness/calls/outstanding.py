"""The batches that are outstanding: a file for each, from before it is sent until it is collected.

The files lie beside the replies, so they go wherever the project goes.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from harness.calls.cache import ReplyCache
from harness.calls.settings import Model
from harness.core.files import write_atomic
from harness.errors import InputError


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

    @property
    def file_name(self) -> str:
        return f"batch-{self.name}.json"

    def model_among(self, models: Iterable[Model]) -> Model | None:
        """The model that it was sent to. No key ever goes to an address that only a file names."""
        mine = (self.model, self.provider, self.base_url)
        return next((m for m in models if (m.model, m.provider, m.base_url) == mine), None)


class Outstanding:
    """The batches' records. Other runs write them too, so each question reads the folder again."""

    def __init__(self, caches: Sequence[ReplyCache]) -> None:
        self._caches = caches
        self._homes: dict[str, ReplyCache] = {}
        self._read: dict[Path, tuple[tuple[int, int], Batch]] = {}

    def home(self, batch: Batch) -> ReplyCache:
        """The cache that has its record, and gets its replies. That of a new batch is the first."""
        return self._homes.get(batch.name, self._caches[0])

    def path(self, batch: Batch) -> Path:
        return self.home(batch).root / batch.file_name

    def save(self, batch: Batch) -> None:
        write_atomic(self.path(batch), batch.model_dump_json() + "\n", durable=True)

    def remove(self, batch: Batch) -> None:
        self.path(batch).unlink(missing_ok=True)

    def all(self) -> list[Batch]:
        batches = []
        for cache in self._caches:
            for batch in filter(None, map(self._load, sorted(cache.root.glob("batch-*.json")))):
                self._homes[batch.name] = cache
                batches.append(batch)
        return batches

    def request_keys(self) -> set[str]:
        return {key for batch in self.all() for key in batch.requests}

    def holds(self, key: str) -> bool:
        return any(key in batch.requests for batch in self.all())

    def _load(self, path: Path) -> Batch | None:
        try:
            status = path.stat()
            stamp = status.st_mtime_ns, status.st_size
            if path not in self._read or self._read[path][0] != stamp:
                self._read[path] = stamp, Batch.model_validate_json(path.read_bytes())
            if (batch := self._read[path][1]).file_name == path.name:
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
