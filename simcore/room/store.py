"""Rounds and students' draws, in room.sqlite. docs/formats.md describes the format."""

import hashlib
import json
import sqlite3
import time
from dataclasses import dataclass
from typing import Any

from simcore.core.inputs import InputError, Text, quote
from simcore.room.rounds import SEATS, Plan, Result
from simcore.runtime.database import Damaged, Database, has_types, unless_damaged
from simcore.runtime.folders import home

VERSION = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS rounds (
    id INTEGER PRIMARY KEY AUTOINCREMENT, design TEXT NOT NULL, opened REAL NOT NULL, revealed INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS draws (
    round INTEGER REFERENCES rounds ON DELETE CASCADE, seat TEXT, number INTEGER NOT NULL, nickname TEXT NOT NULL,
    expects_hit INTEGER NOT NULL, result TEXT NOT NULL, PRIMARY KEY (round, seat), UNIQUE (round, number));
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
"""
NICKNAME = Text("A nickname", 20)


@dataclass(frozen=True)
class Round:
    id: int
    plan: Plan
    opened: float
    revealed: bool


@dataclass(frozen=True)
class Draw:
    number: int
    nickname: str
    expects_hit: bool
    result: Result


def _digest(seat: str) -> str:
    """Anyone who knew a seat's name could act as its owner, so only a digest is stored."""
    return hashlib.sha256(seat.encode(errors="replace")).hexdigest()


def _round(*row: Any) -> Round | None:
    """From a row of `rounds`, or None if it is damaged."""
    if not has_types(row, int, str, float, int):
        return None
    plan = unless_damaged(Plan.from_json, row[1])
    return Round(row[0], plan, row[2], bool(row[3])) if plan else None


def _rounds(db: sqlite3.Connection, clause: str, *values: object) -> list[Round]:
    rows = db.execute(f"SELECT id, design, opened, revealed FROM rounds {clause}", values)
    return [round_ for row in rows if (round_ := _round(*row))]


def _last_opened(db: sqlite3.Connection) -> int:
    """SQLite keeps the highest id that it has given, so this counts deleted rounds too."""
    ids = "SELECT id FROM rounds UNION SELECT CAST(seq AS INTEGER) FROM sqlite_sequence WHERE name = 'rounds'"
    return db.execute(f"SELECT coalesce(max(id), 0) FROM ({ids})").fetchone()[0]


def _current(db: sqlite3.Connection) -> Round | None:
    return next(iter(_rounds(db, "WHERE id = ?", _last_opened(db))), None)


def _draws(db: sqlite3.Connection, round_: Round, seat: str | None = None) -> tuple[list[Draw], list[Damaged]]:
    """The sound and the damaged, in order of arrival: everyone's, or one seat's."""

    def read(*row: Any) -> Draw | None:
        sound = has_types(row, int, str, int, str) and 1 <= row[0] <= SEATS
        return Draw(row[0], row[1], bool(row[2]), round_.plan.result_from_json(row[3])) if sound else None

    rows = db.execute(
        "SELECT rowid, number, nickname, expects_hit, result FROM draws WHERE round = :round "
        "AND (:seat IS NULL OR seat = :seat) ORDER BY number",
        {"round": round_.id, "seat": None if seat is None else _digest(seat)},
    )
    draws, damaged = [], []
    for rowid, *row in rows:
        if draw := unless_damaged(read, *row):
            draws.append(draw)
        else:
            damaged.append(Damaged(f"Draw {quote(row[0])} of round {round_.id}", "draws", rowid))
    return draws, damaged


class Room:
    """Only the last round to be opened takes draws, until it is revealed. A damaged row is left out of every list."""

    def __init__(self) -> None:
        self.database = Database(home() / "room.sqlite", VERSION, SCHEMA)

    def open(self, plan: Plan, after: int | None = None) -> None:
        """`after` is `last_opened` as the host saw it. With it, a click that is repeated or out of date is refused."""
        with self.database.open(write=True) as db:
            if after is not None:
                last, current = _last_opened(db), _current(db)
                if last != after:
                    raise InputError(f"Round {last} had just been opened, so no other was.")
                if current and not current.revealed and plan.repeats(current.plan) and not _draws(db, current)[0]:
                    raise InputError(f"Round {last} is already open with these settings.")
            db.execute("INSERT INTO rounds VALUES (NULL, ?, ?, 0)", [plan.as_json(), time.time()])

    def reveal(self, *round_ids: int) -> None:
        with self.database.open(write=True) as db:
            db.executemany("UPDATE rounds SET revealed = 1 WHERE id = ?", [[round_id] for round_id in round_ids])

    def delete(self, round_id: int) -> None:
        with self.database.open(write=True) as db:
            db.execute("DELETE FROM rounds WHERE id = ?", [round_id])

    def rounds(self, most: int = -1) -> list[Round]:
        """The newest first."""
        with self.database.open() as db:
            return _rounds(db, "ORDER BY id DESC LIMIT ?", most)

    def last_opened(self) -> int:
        """That round's id, even if it has been deleted. 0 before the first."""
        with self.database.open() as db:
            return _last_opened(db)

    def current(self) -> Round | None:
        """The last round to be opened, unless it has been deleted."""
        with self.database.open() as db:
            return _current(db)

    def stamp(self) -> object:
        """A value that is quick to get, and changes whenever a round is opened, revealed or deleted."""
        with self.database.open() as db:
            return _last_opened(db), db.execute("SELECT id, revealed FROM rounds").fetchall()

    def draw(self, round_: Round, seat: str, nickname: str, expects_hit: bool) -> None:
        """Give a seat its dataset. A second call changes nothing."""
        if not seat:
            raise InputError("This browser must accept cookies, so that a reload keeps your place.")
        nickname = NICKNAME(nickname)
        with self.database.open(write=True) as db:
            own, damaged = _draws(db, round_, seat)
            if own:
                return
            if damaged:
                raise InputError(f"{damaged[0].name} is yours, and is damaged. Once the host deletes it, draw again.")
            if not (current := _current(db)) or current.id != round_.id or current.revealed:
                raise InputError("That round has closed.")
            taken = {row[0] for row in db.execute("SELECT number FROM draws WHERE round = ?", [round_.id])}
            number = next((free for free in range(1, SEATS + 1) if free not in taken), None)
            if number is None:
                raise InputError(f"This round is full, with {SEATS:,} draws.")
            row = round_.id, _digest(seat), number, nickname, expects_hit, json.dumps(round_.plan.result(number))
            db.execute("INSERT INTO draws VALUES (?, ?, ?, ?, ?, ?)", row)

    def draws(self, round_id: int, seat: str | None = None) -> list[Draw]:
        """In order of arrival: everyone's, or one seat's."""
        with self.database.open() as db:
            return [draw for round_ in _rounds(db, "WHERE id = ?", round_id) for draw in _draws(db, round_, seat)[0]]

    def played(self, seat: str) -> list[tuple[Round, Draw]]:
        """Each round in which a seat has drawn, the newest first."""
        with self.database.open() as db:
            rounds = _rounds(db, "WHERE id IN (SELECT round FROM draws WHERE seat = ?) ORDER BY id DESC", _digest(seat))
            return [(round_, draw) for round_ in rounds for draw in _draws(db, round_, seat)[0]]

    def damaged(self) -> list[Damaged]:
        """The rounds and draws that cannot be read."""
        with self.database.open() as db:
            found = []
            for row in db.execute("SELECT id, design, opened, revealed FROM rounds").fetchall():
                round_ = _round(*row)
                found += _draws(db, round_)[1] if round_ else [Damaged(f"Round {row[0]}", "rounds", row[0])]
            return found

    @property
    def address(self) -> str:
        """The join link that the host last confirmed."""
        with self.database.open() as db:
            row = db.execute("SELECT CAST(value AS TEXT) FROM settings WHERE name = 'address'").fetchone()
            return row[0] if row else ""

    def set_address(self, link: str) -> None:
        with self.database.open(write=True) as db:
            db.execute("INSERT OR REPLACE INTO settings VALUES ('address', ?)", [link])
