"""The lecturer's secret, on which an assignment's questions depend."""

import hashlib
import hmac
import json
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from simcore.core.inputs import InputError
from simcore.runtime.folders import home

VARIABLE = "NUISANCE_LAB_SECRET"
SHORTEST = 12
ROUNDS = 200_000  # a student can test a guess against the file, so each should be slow
RUNS = ("01234567890", "abcdefghijklmnopqrstuvwxyz", "qwertyuiop", "asdfghjkl")
OBVIOUS = "|".join(
    ["password", "secret", "nuisance", "homework", "assignment", "changeme", "letmein", r"20\d\d", r"[\s_-]"]
    + [run[start : start + 3] for run in RUNS for start in range(len(run) - 2)]
)


class Secret:
    """It gives numbers that nobody can foresee without it, and different ones for each lesson."""

    def __init__(self, text: str, lesson: str, source: str = "The secret") -> None:
        text = text.strip()
        unforeseen = re.sub(OBVIOUS, "", text.lower().replace(lesson, ""))
        if len(text) < SHORTEST or len(set(unforeseen)) < 5:
            raise InputError(
                f"{source} is too easy to guess. Use {SHORTEST} or more characters, such as four unrelated words, "
                "or give no secret to get a random one."
            )
        self._key = hashlib.pbkdf2_hmac("sha256", text.encode(errors="replace"), lesson.encode(), ROUNDS)

    def of(self, *parts: object) -> bytes:
        return hmac.digest(self._key, json.dumps(parts).encode(), "sha256")

    @property
    def mark(self) -> str:
        """Tells which stored keys came from it."""
        return self.of("mark").hex()[:16]


def secret_file() -> Path:
    return home() / "assignments" / "secret.txt"


def given(option: str | None) -> str | None:
    return (os.environ.get(VARIABLE) or None) if option is None else option


def kept(lesson: str) -> Secret:
    """The random one in the run-time folder, which is made the first time."""
    path = secret_file()
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError), os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(f"{secrets.token_hex(16)}\n".encode())
    return Secret(path.read_text("utf-8", "replace"), lesson, f"The secret in {path}")
