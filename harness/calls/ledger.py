"""One machine's record of every attempt at a call, which simultaneous runs share.

An attempt is reserved at its upper bound before it is sent, and settled when it ends. One that is
never settled stays counted. A run is alive while it holds its lock file, which the system lets go
of however the run dies.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from threading import RLock

from filelock import FileLock, Timeout

from harness.calls.budget import DEFAULT_CALLS, DEFAULT_USD, Budget, cap_reached
from harness.calls.cache import ReplyCache
from harness.calls.outstanding import Batch
from harness.calls.settings import Limits
from harness.core.notices import Notice, warning
from harness.core.state_dir import state_dir
from harness.errors import InputError

VERSION = 1
_ROUNDING = 1e-9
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
# This process's threads queue here, since SQLite and lock files wait by sleeping.
_TURN = RLock()


def ledger_path() -> Path:
    return state_dir() / "ledger.sqlite3"


def _open() -> sqlite3.Connection:
    path = ledger_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    # SQLite does not wait its turn to change the journal mode, so set-up has a lock of its own.
    with _TURN, FileLock(path.with_suffix(".lock")):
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
            # A predictor makes a run for each request.
            db.execute("CREATE INDEX IF NOT EXISTS living_runs ON runs (alive) WHERE alive")
        except BaseException as error:
            db.close()
            if type(error) is sqlite3.DatabaseError:
                cause = f"damaged ledger ({error}); move it away to start counting afresh"
                raise InputError(cause, file=path) from None
            raise
    return db


@dataclass
class _Shared:
    """One connection for this process's runs while they overlap, as opening it is slow."""

    db: sqlite3.Connection
    name: tuple[int, ...]
    # These live, and need no probing.
    runs: set[int] = field(default_factory=set)


_shared: dict[tuple[int, ...], _Shared] = {}


def _shared_name() -> tuple[int, ...]:
    """A fork needs a connection of its own, and so does a file that has been replaced."""
    status = ledger_path().stat()
    return os.getpid(), status.st_dev, status.st_ino


def _share() -> _Shared:
    with suppress(FileNotFoundError, KeyError):
        return _shared[_shared_name()]
    return _Shared(_open(), _shared_name())


class CapReached(Exception):
    def __init__(self, notice: Notice) -> None:
        super().__init__(notice.text)
        self.notice = notice


def ledger_trouble(error: Exception) -> Notice:
    text = f"Cannot write the ledger {ledger_path()} ({error}), and nothing is bought unrecorded. "
    text += "Free some space, or set HARNESS_STATE_DIR, and run again."
    return warning("ledger_unwritable", text)


class Ledger:
    """One run's hold on the ledger."""

    def __init__(self, cache_root: Path, limits: Limits, budget: Budget | None = None) -> None:
        """What the `budget` has spent before this run counts towards `max_usd` and `max_calls`."""
        self.limits, self.budget = limits, budget or Budget()
        # Of each call that this run has made. They go into the budget when it ends.
        self.costs: list[float | None] = []
        self._project = _project_name(cache_root)
        with self.budget.lock, _TURN:
            self._shared = _share()
            self._db = self._shared.db
            self._begin()
            self._shared.runs.add(self._run)
            _shared[self._shared.name] = self._shared

    def _begin(self) -> None:
        with self._transaction():
            self._before = replace(self.budget)
            peers = ", ".join(map(str, self._bury_dead_runs(but=None)))
            new = "INSERT INTO runs (project, alive) VALUES (?, 1)"
            self._run = self._db.execute(new, [self._project]).lastrowid or 0
            self._overlapping = f"(run >= {self._run} OR run IN ({peers}))"
            self._lock = _run_lock(self._run)
            self._lock.acquire()

    def close(self) -> None:
        with self.budget.lock, _TURN:
            self.budget.add(self.costs)
            with suppress(sqlite3.Error, OSError), self._transaction():
                self._lock.release()
                self._bury(self._run)
            self._lock.release()
            self._shared.runs.remove(self._run)
            if not self._shared.runs:
                del _shared[self._shared.name]
                self._db.close()

    def claim(self, key: str) -> bool:
        """Take the sole right to buy a reply. False if a living run has it."""
        take = "INSERT OR IGNORE INTO claims VALUES (?, ?, ?)"
        row = (self._project, key, self._run)
        with self._transaction():
            if self._db.execute(take, row).rowcount:
                return True
            self._bury_dead_runs(but=self._run)
            return bool(self._db.execute(take, row).rowcount)

    def release(self, key: str) -> None:
        self._write("DELETE FROM claims WHERE project = ? AND key = ?", (self._project, key))

    def let_go(self) -> None:
        """Release every claim of this run, and forget what it reserved and did not send."""
        with self._transaction():
            self._let_go(self._run)

    def reserve(
        self, model_id: str, key: str, max_usd: float | None, outcome: str = "open"
    ) -> int | None:
        """An attempt's number, or None if it may fit once the calls under way have settled.

        One that is "unsent" is forgotten when its run ends, unless a batch has taken it.
        """
        now = _now()
        with self._transaction():
            if self._fits(max_usd, today=now[:10]):
                return self._add(now, model_id, key, max_usd, outcome)
            self._bury_dead_runs(but=self._run)
            return None

    def hold_batch(self, batch: Batch) -> dict[str, int]:
        """The attempts of a batch's unsettled requests, which now count for this run and day.

        The ledger lacks those that another machine sent, and they are added whatever the caps.
        """
        outcome, now = f"batch {batch.name}", _now()
        home = ReplyCache(batch.folder)
        with self._transaction():
            held = "SELECT key, id FROM attempts WHERE outcome = ? OR (outcome, run) = (?, ?)"
            found = dict(self._db.execute(held, (outcome, "unsent", self._run)).fetchall())
            attempts = {key: found[key] for key in batch.requests if key in found}
            self._db.executemany(
                "UPDATE attempts SET run = ?, at = ?, outcome = ? WHERE id = ?",
                [(self._run, now, outcome, attempt) for attempt in attempts.values()],
            )
            for key, (_, usd) in batch.requests.items():
                if key not in attempts and not home.get(batch.model, key):
                    attempts[key] = self._add(now, batch.model, key, usd, outcome)
        return attempts

    def settle(self, attempt: int, outcome: str, usd: float | None) -> None:
        """Close an attempt. With no price, what was reserved stays counted."""
        self._write(
            "UPDATE attempts SET outcome = ?, usd = coalesce(?, usd), assumed = ? WHERE id = ?",
            (outcome, usd, usd is None, attempt),
        )

    def cancel(self, attempt: int) -> None:
        """Forget an attempt that never left this machine."""
        self._write("DELETE FROM attempts WHERE id = ?", (attempt,))

    def _write(self, statement: str, values: tuple[object, ...]) -> None:
        with _TURN:
            self._db.execute(statement, values)

    def _add(self, at: str, model_id: str, key: str, usd: float | None, outcome: str) -> int:
        columns = "run, at, model, key, free, usd, outcome"
        row = (self._run, at, model_id, key, usd == 0, usd, outcome)
        added = self._db.execute(f"INSERT INTO attempts ({columns}) VALUES (?,?,?,?,?,?,?)", row)
        return added.lastrowid or 0

    def _unpriced_calls(self) -> int:
        count = f"SELECT count(*) FROM attempts WHERE {self._overlapping} AND usd IS NULL"
        return self._before.unpriced_calls + int(self._db.execute(count).fetchone()[0])

    def _fits(self, bound: float | None, today: str) -> bool:
        default, usd = self.limits.is_unset, bound or 0.0
        if default and bound is None and self._unpriced_calls() >= DEFAULT_CALLS:
            raise CapReached(cap_reached("max_calls", DEFAULT_CALLS, default=True))
        limits = Limits(max_usd=DEFAULT_USD) if default else self.limits
        overlapping = f"{self._overlapping} AND (project = ? OR NOT free)"
        scopes = (
            ("max", limits.max_calls, limits.max_usd, overlapping, self._project),
            ("daily", limits.daily_calls, limits.daily_usd, "day >= ?", today),
        )
        fits = True
        for scope, max_calls, max_usd, where, value in scopes:
            if max_calls is None and max_usd is None:
                continue
            calls, spent, under_way, others = self._db.execute(
                "SELECT total(calls), total(spent) / 1e12, total(under_way) / 1e12, "
                f"total(calls * (run != ?)) FROM totals JOIN runs ON id = run WHERE {where}",
                (self._run, value),
            ).fetchone()
            if scope == "max":
                calls, spent = calls + self._before.calls, spent + self._before.usd
            if max_calls is not None and calls >= max_calls:
                raise CapReached(cap_reached(f"{scope}_calls", max_calls, shared=others > 0))
            if max_usd is None or bound == 0:
                continue
            if spent - under_way + usd > max_usd + _ROUNDING:
                why = cap_reached(f"{scope}_usd", max_usd, usd, shared=others > 0, default=default)
                raise CapReached(why)
            fits = fits and spent + usd <= max_usd + _ROUNDING
        return fits

    def _bury_dead_runs(self, *, but: int | None) -> list[int]:
        """Free the claims of runs that were killed, and return the runs that live."""
        living = []
        others = self._db.execute("SELECT id FROM runs WHERE alive AND id IS NOT ?", [but])
        for (run,) in others.fetchall():
            if run in self._shared.runs or _is_alive(run):
                living.append(run)
            else:
                self._bury(run)
        return living

    def _let_go(self, run: int) -> None:
        self._db.execute("DELETE FROM claims WHERE run = ?", [run])
        self._db.execute("DELETE FROM attempts WHERE run = ? AND outcome = 'unsent'", [run])

    def _bury(self, run: int) -> None:
        self._db.execute("UPDATE runs SET alive = 0 WHERE id = ?", [run])
        self._let_go(run)
        self._db.execute(
            "UPDATE attempts SET outcome = 'abandoned' WHERE run = ? AND outcome = 'open'", [run]
        )
        _lock_file(run).unlink(missing_ok=True)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with _TURN:
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield


def _now() -> str:
    return datetime.now(UTC).isoformat("T", "seconds")


def _lock_file(run: int) -> Path:
    return state_dir() / f"run-{run}.lock"


def _run_lock(run: int) -> FileLock:
    return FileLock(_lock_file(run), thread_local=False)


def _is_alive(run: int) -> bool:
    try:
        with _run_lock(run).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _project_name(cache_root: Path) -> str:
    return cache_root.resolve().as_uri()


@dataclass(frozen=True)
class Spend:
    """`usd` includes `assumed_usd`, the upper bounds of calls that never reported their usage."""

    model: str
    calls: int
    usd: float
    assumed_usd: float
    unpriced_calls: int


def spend(cache_root: Path | None = None, *, since: str = "") -> list[Spend]:
    """Spend by model, for one project or the whole machine, from an ISO date on."""
    if not ledger_path().exists():
        return []
    try:
        with closing(_open()) as db:
            rows = db.execute(
                "SELECT model, count(*), total(usd), total(usd * assumed), sum(usd IS NULL) "
                "FROM attempts JOIN runs ON runs.id = run "
                "WHERE at >= ? AND project = coalesce(?, project) GROUP BY model ORDER BY model",
                (since, cache_root and _project_name(cache_root)),
            ).fetchall()
    except (sqlite3.Error, OSError) as error:
        raise InputError(f"cannot be read: {error}", file=ledger_path()) from None
    return [Spend(*row) for row in rows]
