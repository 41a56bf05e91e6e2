"""Jobs of every kind and their finished fits, in runs.sqlite. docs/formats.md describes the format."""

import math
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, TypeVar, get_args

import numpy as np

from simcore.core.inputs import InputError, quote
from simcore.core.matrices import Array
from simcore.runtime.database import LAST_MOMENT, Damaged, Database, StorageError, has_types, unless_damaged
from simcore.runtime.folders import home
from simcore.runtime.jobs.request import Fit, Request, from_json

VERSION = 2
UPGRADES = ["ALTER TABLE fits RENAME COLUMN confounded TO condition"]
SCHEMA = """
CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY, request TEXT NOT NULL, state TEXT NOT NULL, message TEXT NOT NULL,
    created REAL NOT NULL, queued REAL NOT NULL, done INTEGER NOT NULL, seconds REAL NOT NULL);
CREATE TABLE IF NOT EXISTS fits (
    job TEXT REFERENCES jobs ON DELETE CASCADE, number INTEGER, condition INTEGER NOT NULL, n INTEGER NOT NULL,
    replicate INTEGER NOT NULL, results BLOB NOT NULL, PRIMARY KEY (job, number));
CREATE TABLE IF NOT EXISTS draws (
    job TEXT REFERENCES jobs ON DELETE CASCADE, number INTEGER, chains INTEGER NOT NULL, draws BLOB NOT NULL,
    PRIMARY KEY (job, number));
"""
MOST_WAITING = 5
MOST_DRAWS_KEPT = 50  # fits in each job

R = TypeVar("R", bound=Request)
State = Literal["queued", "running", "done", "cancelled", "failed"]
ACTIVE = "state IN ('queued', 'running')"


@dataclass(frozen=True)
class Job(Generic[R]):
    id: str
    request: R
    state: State
    message: str
    created: float
    done: int
    seconds: float  # spent running, over all its starts

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def rows(self) -> int:
        """In the table of every fit."""
        return self.done * self.request.rows_per_fit


JOB_FIELDS = "id, request, state, message, created, done, seconds"


def _job(*row: Any) -> Job | None:
    """From JOB_FIELDS, or None if they are damaged. The id is a digest of the request, and so checks it."""
    if not has_types(row, str, str, str, str, float, int, float):
        return None
    if (request := unless_damaged(from_json, row[1])) is None:
        return None
    job = Job(row[0], request, *row[2:])
    in_range = 0 <= job.done <= request.total and 0 <= job.created < LAST_MOMENT and 0 <= job.seconds < LAST_MOMENT
    return job if in_range and job.state in get_args(State) and job.id == request.id else None


def _jobs(db: sqlite3.Connection, clause: str, *values: str) -> list[Job]:
    return [job for row in db.execute(f"SELECT {JOB_FIELDS} FROM jobs {clause}", values) if (job := _job(*row))]


def _fits(db: sqlite3.Connection, request: Request, only: int | None = None) -> tuple[list[tuple], list[int]]:
    """The sound fits in order, as number, condition, n, replicate and results; and the rowids of the damaged."""
    size, numbers = 8 * math.prod(request.shape), range(request.total)
    which = "" if only is None else "AND number = :only"
    rows = db.execute(  # by position, which is the same in every version
        f"SELECT rowid, * FROM fits WHERE job = :job {which} ORDER BY number",
        {"job": request.id, "only": only},
    )
    sound, damaged = [], []
    for rowid, _, number, *key, results in rows:
        typed = has_types((number, results), int, bytes)
        if typed and number in numbers and tuple(key) == request.key(number) and len(results) == size:
            sound.append((number, *key, results))
        else:
            damaged.append(rowid)
    return sound, damaged


def _checked_job(db: sqlite3.Connection, job_id: str) -> Job | None:
    job = next(iter(_jobs(db, "WHERE id = ?", job_id)), None)
    if job is None or job.active:
        return job
    sound = {row[0] for row in _fits(db, job.request)[0]}
    lost = (job.request.total if job.state == "done" else job.done) - len(sound)
    if lost <= 0:
        return job
    first = min(set(range(job.request.total)) - sound) + 1
    message = (
        f"Stored fits are damaged, and left out: {lost:,} in all. The first one missing is fit {first:,}. "
        "Resuming fits them again."
    )
    return replace(job, state="failed", message=message, done=len(sound))


class Store:
    """A damaged row is left out of every list. Submitting its request again replaces it."""

    def __init__(self) -> None:
        self.database = Database(home() / "runs.sqlite", VERSION, SCHEMA, UPGRADES)

    def submit(self, request: Request) -> str:
        """Queue a job, or resume or join the one that the same request made. Returns its id."""
        with self.database.open(write=True) as db:
            job, now = _checked_job(db, request.id), time.time()
            if job and (job.active or job.state == "done"):
                return job.id
            if len(_jobs(db, f"WHERE {ACTIVE}")) >= MOST_WAITING:
                raise InputError(f"The queue is full, with {MOST_WAITING} jobs. Wait for one to finish, or cancel one.")
            job = job or Job(request.id, request, "queued", "", now, 0, 0)
            sound, damaged = _fits(db, job.request)
            db.executemany("DELETE FROM fits WHERE rowid = ?", [[rowid] for rowid in damaged])
            db.execute(
                "DELETE FROM draws WHERE job = :id AND number NOT IN (SELECT number FROM fits WHERE job = :id)",
                {"id": job.id},
            )
            db.execute(
                "INSERT INTO jobs VALUES (:id, :request, 'queued', '', :created, :now, :done, :seconds) "
                "ON CONFLICT DO UPDATE SET (request, state, message, created, queued, done, seconds) = "
                "(:request, 'queued', '', :created, :now, :done, :seconds)",
                vars(job) | {"request": job.request.to_json(), "now": now, "done": len(sound)},
            )
        return request.id

    def jobs(self) -> list[Job]:
        """The newest first."""
        with self.database.open() as db:
            return _jobs(db, "ORDER BY created DESC")

    def states(self) -> list[tuple[str, str]]:
        """Each job's id and state, unchecked: cheap enough for every viewer to ask every few seconds."""
        with self.database.open() as db:
            return db.execute("SELECT id, state FROM jobs ORDER BY id").fetchall()

    def waiting(self) -> list[Job]:
        """Queued and running jobs, in their turn."""
        with self.database.open() as db:
            return _jobs(db, f"WHERE {ACTIVE} ORDER BY queued")

    def job(self, job: str) -> Job | None:
        """Unlike the lists, this checks a stopped job's fits. If any is damaged, the job has failed and can resume."""
        with self.database.open() as db:
            return _checked_job(db, job)

    def damaged(self) -> list[Damaged]:
        """The jobs that cannot be read."""
        with self.database.open() as db:
            rows = db.execute(f"SELECT rowid, {JOB_FIELDS} FROM jobs")
            return [Damaged(f"Run {quote(row[0])}", "jobs", rowid) for rowid, *row in rows if not _job(*row)]

    def move(self, job: str, state: State, message: str = "") -> None:
        """Change the state of a job that is still active, so that a cancellation is never overwritten."""
        with self.database.open(write=True) as db:
            db.execute(f"UPDATE jobs SET state = ?, message = ? WHERE id = ? AND {ACTIVE}", [state, message, job])

    def delete(self, job: str) -> None:
        with self.database.open(write=True) as db:
            db.execute("DELETE FROM jobs WHERE id = ?", [job])

    def add(self, job: str, fits: Iterable[Fit], seconds: float) -> bool:
        """Store finished fits, each at most once. Returns whether the job is still wanted."""
        with self.database.open(write=True) as db:
            if not (found := db.execute(f"SELECT {ACTIVE} FROM jobs WHERE id = ?", [job]).fetchone()):
                return False
            added = 0
            for fit in fits:
                row = job, fit.number, fit.condition, fit.n, fit.replicate, fit.results.astype("<f8").tobytes()
                added += db.execute("INSERT OR IGNORE INTO fits VALUES (?, ?, ?, ?, ?, ?)", row).rowcount
                if fit.draws is not None:
                    db.execute(
                        "INSERT OR IGNORE INTO draws SELECT ?, ?, ?, ? "
                        "WHERE (SELECT count(*) FROM draws WHERE job = ?) < ?",
                        [job, fit.number, fit.draws.shape[1], fit.draws.astype("<f4").tobytes(), job, MOST_DRAWS_KEPT],
                    )
            db.execute("UPDATE jobs SET done = done + ?, seconds = seconds + ? WHERE id = ?", [added, seconds, job])
            # Cancelled and resumed between two writes, the job never stopped.
            db.execute("UPDATE jobs SET state = 'running' WHERE id = ? AND state = 'queued'", [job])
            return bool(found[0])

    def fits(self, job: Job, only: int | None = None) -> tuple[np.ndarray, Array]:
        """Number, condition, n and replicate (fits, 4), and results (fits, *the request's shape), in order."""
        with self.database.open() as db:
            rows, _ = _fits(db, job.request, only)
        results = np.frombuffer(b"".join(row[4] for row in rows), "<f8")
        keys = np.array([row[:4] for row in rows], int).reshape(-1, 4)
        return keys, results.reshape(len(rows), *job.request.shape)

    def numbers_with_draws(self, job: Job) -> list[int]:
        with self.database.open() as db:
            rows = db.execute("SELECT number FROM draws WHERE job = ? ORDER BY number", [job.id]).fetchall()
            return [number for (number,) in rows if type(number) is int and _fits(db, job.request, number)[0]]

    def draws(self, job: Job, number: int) -> Array:
        """(rows of the results, chains, draws)"""
        with self.database.open() as db:
            row = db.execute(
                "SELECT chains, draws FROM draws WHERE job = ? AND number = ?", [job.id, number]
            ).fetchone()
        if row is None:
            raise InputError("That fit's draws are no longer stored.")
        draws = unless_damaged(lambda: np.frombuffer(row[1], "<f4").reshape(job.request.shape[0], row[0], -1))
        if draws is None or not draws.size or not np.isfinite(draws).all():
            raise StorageError(
                f"The draws of fit {number + 1:,} are damaged in {self.database.path}. The run's results do not use "
                "them. To get them back, delete the run and start it again."
            )
        return draws.astype(float)
