"""SQLite files for what users store: versioned, safe to share between processes, and never evicted."""

import errno
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
LEAST_FREE = 20 * 2**20  # bytes. With less, a failure is put down to the disk
LAST_MOMENT = 2**34  # seconds since 1970: later than any real clock, and a date that every system can print

FREE_SPACE = "The disk is full or failing. Free some space on it and try again: what is already stored is kept."
MOVE_ASIDE = (
    "The file is damaged. Stop Nuisance Lab, and move the file to another folder with any -wal and -shm files beside "
    "it. Then restore a backup, or start again to get an empty one."
)
ALLOW_WRITING = "Make the file and its folder writable, or set NUISANCE_LAB_HOME to a folder that is."
CLOSE_OTHERS = "Close any other program that has the file open, and try again."
UPGRADE = "Upgrade Nuisance Lab, or set NUISANCE_LAB_HOME to another folder."
SQLITE_REMEDIES = {
    sqlite3.SQLITE_FULL: FREE_SPACE,
    sqlite3.SQLITE_IOERR: FREE_SPACE,
    sqlite3.SQLITE_CORRUPT: MOVE_ASIDE,
    sqlite3.SQLITE_NOTADB: MOVE_ASIDE,
    sqlite3.SQLITE_ERROR: MOVE_ASIDE,  # a table or column is missing
    sqlite3.SQLITE_CONSTRAINT: MOVE_ASIDE,
    sqlite3.SQLITE_CANTOPEN: ALLOW_WRITING,
    sqlite3.SQLITE_READONLY: ALLOW_WRITING,
    sqlite3.SQLITE_PERM: ALLOW_WRITING,
    sqlite3.SQLITE_BUSY: CLOSE_OTHERS,
    sqlite3.SQLITE_LOCKED: CLOSE_OTHERS,
}


class StorageError(OSError):
    """Stored data could not be read or written. The message gives the remedy, and is fit to show."""


class _NewerFormat(sqlite3.DataError):
    pass


def _remedy(error: sqlite3.Error | OSError) -> str:
    if isinstance(error, _NewerFormat):
        return UPGRADE
    if isinstance(error, OSError):
        return FREE_SPACE if error.errno in (errno.ENOSPC, errno.EDQUOT) else ALLOW_WRITING
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return SQLITE_REMEDIES.get(primary_code, "")


def full_disk(folder: Path) -> str:
    """The cause and remedy of a failure to write in this folder, if its disk is full. Otherwise empty."""
    with suppress(OSError):
        if shutil.disk_usage(folder).free < LEAST_FREE:
            return f"The disk that holds {folder} is full. Free some space on it."
    return ""


@dataclass(frozen=True)
class Damaged:
    """A stored row that cannot be read."""

    name: str  # such as "Round 3"
    table: str
    rowid: int


def has_types(values: Sequence[object], *types: type) -> bool:
    """SQLite and JSON hold any type in any place, so what comes from them is checked."""
    return tuple(map(type, values)) == types


def unless_damaged(read: Callable[..., T], *row: Any) -> T | None:
    """`read(*row)`, or None if the row's text is not what was stored there."""
    try:
        return read(*row)
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


@dataclass(frozen=True)
class Database:
    path: Path
    version: int
    schema: str
    upgrades: Sequence[str] = ()  # one statement from each version to the next, from 1. Reads must work without them

    @contextmanager
    def open(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction. Reading a file that does not exist yet finds empty tables, and does not create it."""
        try:
            if write:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            source = self.path if write or self.path.exists() else ":memory:"
            with closing(sqlite3.connect(source, timeout=30)) as connection:
                connection.text_factory = lambda text: text.decode(errors="replace")  # or one bad byte fails a query
                self._prepare(connection)
                with connection:
                    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    if write:
                        self._upgrade(connection)
                    yield connection
        except (sqlite3.Error, OSError) as error:
            action = "write to" if write else "read"
            raise StorageError(f"Could not {action} {self.path}: {error}. {_remedy(error)}".strip()) from error

    def discard(self, row: Damaged) -> None:
        with self.open(write=True) as db:
            db.execute(f"DELETE FROM {row.table} WHERE rowid = ?", [row.rowid])

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        """Only with a write, and in its transaction: an older file that is merely read stays as it is."""
        (found,) = connection.execute("PRAGMA user_version").fetchone()
        if found < self.version:
            for statement in self.upgrades[found - 1 :]:
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {self.version}")

    def _prepare(self, connection: sqlite3.Connection) -> None:
        (found,) = connection.execute("PRAGMA user_version").fetchone()
        if found > self.version:
            raise _NewerFormat(f"it has format {found}, from a newer Nuisance Lab, and this one reads {self.version}")
        if found == 0:
            with suppress(sqlite3.OperationalError):  # someone else is creating it too, and will do this
                connection.execute("PRAGMA journal_mode = WAL")  # readers then never wait for a low-priority writer
            connection.executescript(f"BEGIN IMMEDIATE; {self.schema} PRAGMA user_version = {self.version}; COMMIT;")
        connection.execute("PRAGMA foreign_keys = ON")
