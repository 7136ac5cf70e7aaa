"""The ledger's SQLite file: where it lies, and its tables."""

import sqlite3
from pathlib import Path

from filelock import FileLock

from harness.core.state_dir import state_dir
from harness.errors import InputError

VERSION = 1
_SCHEMA = (
    "CREATE TABLE runs (id INTEGER PRIMARY KEY, project TEXT NOT NULL, alive INTEGER NOT NULL)",
    "CREATE TABLE claims (project TEXT, key TEXT, run INTEGER, PRIMARY KEY (project, key))",
    # usd is NULL where the price is unknown. While `assumed`, it is the upper bound.
    """CREATE TABLE attempts (
        id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, at TEXT NOT NULL,
        model TEXT NOT NULL, key TEXT NOT NULL, free INTEGER NOT NULL, usd REAL,
        assumed INTEGER NOT NULL DEFAULT 1, outcome TEXT NOT NULL DEFAULT 'open')""",
    "CREATE INDEX attempts_by_run ON attempts (run)",
    "CREATE INDEX attempts_by_time ON attempts (at)",
    f"PRAGMA user_version = {VERSION}",
)
# Running totals, so that a reservation need not add up every attempt. Triggers keep them, which
# lets a release that knows nothing of them share the file. Whole picodollars do not drift.
_PICO = "CAST(round(coalesce({0}.usd, 0) * 1e12) AS INTEGER)"
_COUNT = f"""INSERT INTO totals SELECT {{0}}.run, substr({{0}}.at, 1, 10), {{0}}.free, {{1}},
        {{1}} * {_PICO}, {{1}} * {_PICO} * ({{0}}.outcome = 'open') {{2}} WHERE true
    ON CONFLICT (run, day, free) DO UPDATE SET calls = calls + excluded.calls,
        spent = spent + excluded.spent, under_way = under_way + excluded.under_way"""
_ADD, _TAKE_AWAY = _COUNT.format("new", 1, ""), _COUNT.format("old", -1, "")
_TOTALS = (
    "CREATE TABLE totals (run, day, free, calls, spent, under_way, PRIMARY KEY (run, day, free))",
    "CREATE INDEX totals_by_day ON totals (day)",
    _COUNT.format("attempts", 1, "FROM attempts"),
    f"CREATE TRIGGER reserved AFTER INSERT ON attempts BEGIN {_ADD}; END",
    f"CREATE TRIGGER settled AFTER UPDATE ON attempts BEGIN {_TAKE_AWAY}; {_ADD}; END",
    f"CREATE TRIGGER cancelled AFTER DELETE ON attempts BEGIN {_TAKE_AWAY}; END",
)


def ledger_path() -> Path:
    return state_dir() / "ledger.sqlite3"


def open_ledger() -> sqlite3.Connection:
    path = ledger_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    # SQLite does not wait its turn to change the journal mode, so set-up has a lock of its own.
    with FileLock(path.with_suffix(".lock")):
        db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        try:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise InputError(f"is in format {version}; upgrade pytest-floors", file=path)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            if version == 0:
                db.executescript(f"BEGIN; {'; '.join(_SCHEMA)}; COMMIT")
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'totals'").fetchall():
                db.executescript(f"BEGIN IMMEDIATE; {'; '.join(_TOTALS)}; COMMIT")
        except BaseException as error:
            db.close()
            if type(error) is sqlite3.DatabaseError:
                cause = f"damaged ledger ({error}); move it away to start counting afresh"
                raise InputError(cause, file=path) from None
            raise
    return db
