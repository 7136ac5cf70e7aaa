"""The vectors that this machine has made, in one SQLite file for each encoder. No text is kept."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from contextvars import ContextVar
from hashlib import blake2b

from harness.core.state_dir import state_dir

# Past this many, the oldest go.
MOST_VECTORS = 250_000
KEEPING = ContextVar("keeping", default=True)


@contextmanager
def unkept() -> Iterator[None]:
    """Inside, this thread encodes every text afresh, and leaves nothing on the disk."""
    token = KEEPING.set(False)
    try:
        yield
    finally:
        KEEPING.reset(token)


def read_vectors(encoder: str, texts: Iterable[str]) -> dict[str, bytes]:
    found = {}
    try:
        with _database(encoder) as database:
            for text in texts:
                rows = database.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)])
                if row := rows.fetchone():
                    found[text] = row[0]
    except (OSError, sqlite3.Error):
        pass  # What cannot be read is encoded again, which costs only time.
    return found


def keep_vectors(encoder: str, vectors: Mapping[str, bytes]) -> None:
    rows = [(_key(text), vector) for text, vector in vectors.items()]
    try:
        with _database(encoder) as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            oldest = "rowid <= (SELECT max(rowid) FROM vectors) - ?"
            database.execute(f"DELETE FROM vectors WHERE {oldest}", [MOST_VECTORS])
    except (OSError, sqlite3.Error):
        pass  # A full or read-only disk changes no answer.


@contextmanager
def _database(encoder: str) -> Iterator[sqlite3.Connection]:
    path = state_dir() / "vectors" / f"{encoder}.sqlite"
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
            yield database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            path.unlink(missing_ok=True)
        raise


def _key(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
