"""Stan jobs and their finished fits, in runs.sqlite. docs/formats.md describes the format."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from simcore.database import Database
from simcore.exact.requests import Request
from simcore.folders import home
from simcore.inputs import InputError
from simcore.matrices import Array

VERSION = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY, request TEXT NOT NULL, state TEXT NOT NULL, message TEXT NOT NULL,
    created REAL NOT NULL, queued REAL NOT NULL, done INTEGER NOT NULL, seconds REAL NOT NULL);
CREATE TABLE IF NOT EXISTS fits (
    job TEXT REFERENCES jobs ON DELETE CASCADE, number INTEGER, confounded INTEGER NOT NULL, n INTEGER NOT NULL,
    replicate INTEGER NOT NULL, results BLOB NOT NULL, PRIMARY KEY (job, number));
CREATE TABLE IF NOT EXISTS draws (
    job TEXT REFERENCES jobs ON DELETE CASCADE, number INTEGER, chains INTEGER NOT NULL, draws BLOB NOT NULL,
    PRIMARY KEY (job, number));
"""
COLUMNS = (
    *("truth", "estimate", "se", "lower", "upper", "ols_estimate", "ols_se", "ols_lower", "ols_upper"),
    *("rhat", "ess", "divergences", "treedepth_hits", "rank"),
)
RANKS = 200  # a rank is one of 0…199: how many of 199 draws lie below the truth
MOST_WAITING = 5
MOST_DRAWS_KEPT = 50  # for each job: the first fit of each cell, and flagged fits

State = Literal["queued", "running", "done", "cancelled", "failed"]
ACTIVE = "state IN ('queued', 'running')"


def flagged(results: Array) -> np.ndarray:
    """Whether fits (..., parameters, COLUMNS) fail the usual checks of the sampler."""
    rhat, ess, divergences, hits = (
        results[..., COLUMNS.index(name)] for name in ("rhat", "ess", "divergences", "treedepth_hits")
    )
    healthy = ((rhat <= 1.01) & (ess >= 400) & (divergences == 0) & (hits == 0)).all(axis=-1)
    return ~healthy & np.isfinite(results[..., 0, COLUMNS.index("estimate")])


@dataclass(frozen=True)
class Fit:
    number: int
    confounded: bool
    n: int
    replicate: int
    results: Array  # (parameters, COLUMNS); only the truth, for a dataset that could not be fitted
    draws: Array | None = None  # (parameters, chains, draws)


@dataclass(frozen=True)
class Job:
    id: str
    request: Request
    state: State
    message: str
    created: float
    done: int
    seconds: float  # spent running, over all its starts

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


class Store:
    def __init__(self) -> None:
        self.database = Database(home() / "runs.sqlite", VERSION, SCHEMA)

    def submit(self, request: Request) -> str:
        """Queue a job, or resume or join the one that the same request made. Returns its id."""
        with self.database.open(write=True) as db:
            if db.execute(f"SELECT 1 FROM jobs WHERE id = ? AND ({ACTIVE} OR state = 'done')", [request.id]).fetchone():
                return request.id
            if db.execute(f"SELECT count(*) FROM jobs WHERE {ACTIVE}").fetchone()[0] >= MOST_WAITING:
                raise InputError(f"The queue is full, with {MOST_WAITING} jobs. Wait for one to finish, or cancel one.")
            db.execute(
                "INSERT INTO jobs VALUES (:id, :request, 'queued', '', :now, :now, 0, 0) "
                "ON CONFLICT DO UPDATE SET state = 'queued', message = '', queued = :now",
                {"id": request.id, "request": request.to_json(), "now": time.time()},
            )
        return request.id

    def jobs(self) -> list[Job]:
        """The newest first."""
        return self._jobs("ORDER BY created DESC")

    def waiting(self) -> list[Job]:
        """Queued and running jobs, in their turn."""
        return self._jobs(f"WHERE {ACTIVE} ORDER BY queued")

    def job(self, job: str) -> Job | None:
        return next(iter(self._jobs("WHERE id = ?", job)), None)

    def _jobs(self, clause: str, *values: str) -> list[Job]:
        with self.database.open() as db:
            rows = db.execute(f"SELECT id, request, state, message, created, done, seconds FROM jobs {clause}", values)
            return [Job(row[0], Request.from_json(row[1]), *row[2:]) for row in rows]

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
                row = job, fit.number, fit.confounded, fit.n, fit.replicate, fit.results.astype("<f8").tobytes()
                added += db.execute("INSERT OR IGNORE INTO fits VALUES (?, ?, ?, ?, ?, ?)", row).rowcount
                if fit.draws is not None and (fit.replicate == 1 or flagged(fit.results)):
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
        """Number, condition, n and replicate (fits, 4), and results (fits, parameters, COLUMNS), in order."""
        with self.database.open() as db:
            query = (
                "SELECT number, confounded, n, replicate, results FROM fits WHERE job = ? AND number BETWEEN ? AND ?"
            )
            span = (0, job.request.total) if only is None else (only, only)
            rows = db.execute(f"{query} ORDER BY number", [job.id, *span]).fetchall()
        results = np.frombuffer(b"".join(row[4] for row in rows), "<f8")
        keys = np.array([row[:4] for row in rows], int).reshape(-1, 4)
        return keys, results.reshape(len(rows), len(job.request.parameters), len(COLUMNS))

    def numbers_with_draws(self, job: Job) -> list[int]:
        with self.database.open() as db:
            return [row[0] for row in db.execute("SELECT number FROM draws WHERE job = ? ORDER BY number", [job.id])]

    def draws(self, job: Job, number: int) -> Array:
        """(parameters, chains, draws)"""
        with self.database.open() as db:
            row = db.execute(
                "SELECT chains, draws FROM draws WHERE job = ? AND number = ?", [job.id, number]
            ).fetchone()
        if row is None:
            raise InputError("That fit's draws are no longer stored.")
        return np.frombuffer(row[1], "<f4").reshape(len(job.request.parameters), row[0], -1).astype(float)
