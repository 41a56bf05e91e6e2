"""Rounds and students' draws, in room.sqlite. docs/formats.md describes the format."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass

from simcore.database import Database
from simcore.folders import home
from simcore.inputs import InputError, Text
from simcore.room.rounds import SEATS, Design, Result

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
    design: Design
    opened: float
    revealed: bool


@dataclass(frozen=True)
class Draw:
    number: int
    nickname: str
    expects_hit: bool
    result: Result


def _digest(seat: str) -> str:
    """A seat's name admits its owner, so only a digest is stored."""
    return hashlib.sha256(seat.encode(errors="replace")).hexdigest()


class Room:
    def __init__(self) -> None:
        self.database = Database(home() / "room.sqlite", VERSION, SCHEMA)

    def open(self, design: Design) -> None:
        with self.database.open(write=True) as db:
            db.execute("INSERT INTO rounds VALUES (NULL, ?, ?, 0)", [json.dumps(asdict(design)), time.time()])

    def reveal(self, round_id: int) -> None:
        with self.database.open(write=True) as db:
            db.execute("UPDATE rounds SET revealed = 1 WHERE id = ?", [round_id])

    def delete(self, round_id: int) -> None:
        with self.database.open(write=True) as db:
            db.execute("DELETE FROM rounds WHERE id = ?", [round_id])

    def rounds(self, most: int = -1) -> list[Round]:
        """The newest first."""
        with self.database.open() as db:
            rows = db.execute("SELECT * FROM rounds ORDER BY id DESC LIMIT ?", [most])
            return [Round(row[0], Design(**json.loads(row[1])), row[2], bool(row[3])) for row in rows]

    def current(self) -> Round | None:
        return next(iter(self.rounds(1)), None)

    def draw(self, round_: Round, seat: str, nickname: str, expects_hit: bool) -> None:
        """Give a seat its dataset. A second call changes nothing."""
        if not seat:
            raise InputError("This browser must accept cookies, so that a reload keeps your place.")
        nickname = NICKNAME(nickname)
        with self.database.open(write=True) as db:
            if db.execute("SELECT 1 FROM draws WHERE round = ? AND seat = ?", [round_.id, _digest(seat)]).fetchone():
                return
            if db.execute("SELECT id, revealed FROM rounds ORDER BY id DESC").fetchone() != (round_.id, 0):
                raise InputError("That round has closed.")
            (number,) = db.execute("SELECT count(*) + 1 FROM draws WHERE round = ?", [round_.id]).fetchone()
            if number > SEATS:
                raise InputError(f"This round is full, with {SEATS:,} draws.")
            row = round_.id, _digest(seat), number, nickname, expects_hit, json.dumps(round_.design.result(number))
            db.execute("INSERT INTO draws VALUES (?, ?, ?, ?, ?, ?)", row)

    def draws(self, round_id: int, seat: str | None = None) -> list[Draw]:
        """In order of arrival: everyone's, or one seat's."""
        with self.database.open() as db:
            rows = db.execute(
                "SELECT number, nickname, expects_hit, result FROM draws WHERE round = :round "
                "AND (:seat IS NULL OR seat = :seat) ORDER BY number",
                {"round": round_id, "seat": None if seat is None else _digest(seat)},
            )
            return [Draw(row[0], row[1], bool(row[2]), json.loads(row[3])) for row in rows]

    @property
    def address(self) -> str:
        """The join link that the host last confirmed."""
        with self.database.open() as db:
            return (db.execute("SELECT value FROM settings WHERE name = 'address'").fetchone() or [""])[0]

    def set_address(self, link: str) -> None:
        with self.database.open(write=True) as db:
            db.execute("INSERT OR REPLACE INTO settings VALUES ('address', ?)", [link])
