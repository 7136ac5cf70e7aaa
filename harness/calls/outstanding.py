"""The batches that are outstanding: a file for each, from before it is sent until it is collected.

The files lie beside the replies, so they go wherever the project goes.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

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
    # The cache that has its record, and gets its replies.
    folder: Path = Field(Path(), exclude=True)

    @property
    def path(self) -> Path:
        return self.folder / f"batch-{self.name}.json"

    def save(self) -> None:
        write_atomic(self.path, self.model_dump_json() + "\n", durable=True)

    def model_among(self, models: Iterable[Model]) -> Model | None:
        """The model that it was sent to. No key ever goes to an address that only a file names."""
        mine = (self.model, self.provider, self.base_url)
        return next((m for m in models if (m.model, m.provider, m.base_url) == mine), None)


def outstanding(caches: Sequence[ReplyCache]) -> list[Batch]:
    """Other runs write the records too, so this lists the folders each time."""
    batches = []
    for path in (path for cache in caches for path in sorted(cache.root.glob("batch-*.json"))):
        try:
            status = path.stat()
            batches.append(_read(path, status.st_mtime_ns, status.st_size))
        except FileNotFoundError:
            continue
        except (ValueError, OSError):
            raise InputError(
                "is no record of a batch that this version can read; restore it, upgrade "
                "pytest-floors, or delete it to buy its requests again",
                file=path,
            ) from None
    return batches


def batched_keys(caches: Sequence[ReplyCache]) -> set[str]:
    return {key for batch in outstanding(caches) for key in batch.requests}


@lru_cache(maxsize=256)  # A record may be megabytes, and is looked at before every call.
def _read(path: Path, *_stamp: int) -> Batch:
    batch = Batch.model_validate_json(path.read_bytes())
    batch.folder = path.parent
    if batch.path != path:
        raise ValueError("the record of another batch")
    return batch
