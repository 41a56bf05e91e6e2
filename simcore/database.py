"""SQLite files for what users store: versioned, safe to share between processes, and never evicted."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path


class StorageError(OSError):
    """Stored data could not be read or written. The message is fit to show."""


@dataclass(frozen=True)
class Database:
    path: Path
    version: int
    schema: str

    @contextmanager
    def open(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction. Reading a file that does not exist yet finds empty tables, and does not create it."""
        try:
            if write:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            source = self.path if write or self.path.exists() else ":memory:"
            with closing(sqlite3.connect(source, timeout=30)) as connection:
                self._prepare(connection)
                with connection:
                    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield connection
        except (sqlite3.Error, OSError) as error:
            raise StorageError(f"Could not {'write to' if write else 'read'} {self.path}: {error}.") from error

    def _prepare(self, connection: sqlite3.Connection) -> None:
        (found,) = connection.execute("PRAGMA user_version").fetchone()
        if found > self.version:
            raise sqlite3.DataError(
                f"it has format {found}, from a newer Nuisance Lab, and this one reads {self.version}"
            )
        if found == 0:
            with suppress(sqlite3.OperationalError):  # someone else is creating it too, and will do this
                connection.execute("PRAGMA journal_mode = WAL")  # readers then never wait for a low-priority writer
            connection.executescript(f"BEGIN IMMEDIATE; {self.schema} PRAGMA user_version = {self.version}; COMMIT;")
        connection.execute("PRAGMA foreign_keys = ON")
