"""Lesson files on disk. Looking at a folder again costs one `stat` a file."""

import logging
import os
import re
import stat
import threading
import time
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache, cached

from simcore.core.inputs import InputError, quote
from simcore.teaching.lesson import Lesson
from simcore.teaching.lesson_file.reader import read_lesson

LARGEST_FILE, MOST_FILES, LONGEST_NAME = 100_000, 100, 60
COARSEST_CLOCK = 2  # seconds. A file that is newer could change again and keep its time
_PASSED_OVER = re.compile(r"[.~#_]|(readme|licen[cs]e|changelog)\.", re.IGNORECASE)

log = logging.getLogger(__name__)


class LessonFile(NamedTuple):
    label: str  # the file's own name
    name: str = ""  # empty if it can have no address
    lesson: Lesson | None = None
    cause: str = ""  # of there being no lesson

    def mistake(self) -> str:
        """With its file, line and cause, or empty. This can take seconds, so a page has a worker call it."""
        cause = self.cause
        if self.lesson:
            try:
                read_lesson(self.name, self.lesson.source, thorough=True)
                return ""
            except InputError as error:
                cause = str(error)
        return f"{self.label}, l{cause[1:]}" if cause.startswith("Line ") else f"{self.label}: {cause}"


from_text = lru_cache(maxsize=4 * MOST_FILES)(read_lesson)


def in_file(path: Path, reserved: Collection[str]) -> LessonFile:
    file = named(path, reserved)
    return _read(path, file) if file.name else file


def named(path: Path, reserved: Collection[str]) -> LessonFile:
    """A lesson's name is its file's letters and digits, in any alphabet, in lower case and with hyphens."""
    label = "".join(letter if letter.isprintable() else "?" for letter in path.name)
    stem = unicodedata.normalize("NFKC", path.stem).lower()
    name = "-".join("".join(x if unicodedata.category(x)[0] in "LMN" else " " for x in stem).split())
    if not 0 < len(name) <= LONGEST_NAME:
        return LessonFile(label, cause=f"A lesson is named after its file, which needs 1 to {LONGEST_NAME} letters.")
    if name in reserved:
        return LessonFile(label, cause=f"The name {quote(name)} is taken by another lesson or page. Rename the file.")
    return LessonFile(label, name)


def _read(path: Path, file: LessonFile) -> LessonFile:
    try:
        about = path.stat()
        if not stat.S_ISREG(about.st_mode):
            return file._replace(cause="This is not an ordinary file.")
        is_new = abs(time.time() - about.st_mtime) < COARSEST_CLOCK
        stamp = about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns
        return _in_bytes(file, (_content.__wrapped__ if is_new else _content)(path, stamp))
    except OSError as error:
        return file._replace(cause=f"It cannot be read: {error.strerror}.")


@lru_cache(maxsize=2 * MOST_FILES)
def _content(path: Path, stamp: object) -> bytes:
    with path.open("rb") as file:
        return file.read(LARGEST_FILE + 1)


@cached(LRUCache(2 * MOST_FILES), condition=threading.Condition())  # a class that reloads together reads it once
def _in_bytes(file: LessonFile, content: bytes) -> LessonFile:
    if len(content) > LARGEST_FILE:
        return file._replace(cause=f"A lesson file can have at most {LARGEST_FILE // 1000} kB.")
    try:
        return file._replace(lesson=from_text(file.name, content.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        return file._replace(cause=f"Line {line}: This is not UTF-8 text. Save it with the encoding UTF-8.")
    except InputError as error:
        return file._replace(cause=str(error))
    except Exception:  # one file must not take the other lessons down
        log.exception("%s is left out.", file.label)
        return file._replace(cause="Reading it hit a fault of ours. The log has the details.")


def is_served(name: str) -> bool:
    return name.lower().endswith(".md") and not _PASSED_OVER.match(name)


def in_folder(folder: Path, reserved: Collection[str]) -> list[LessonFile]:
    """Each of its own .md files, in the order of their names."""
    try:
        with os.scandir(folder) as listing:
            entries = [x for x in listing if is_served(x.name)]
    except OSError as error:
        return [LessonFile(folder.name, cause=f"This folder of lessons cannot be read: {error.strerror}.")]
    entries.sort(key=lambda entry: entry.name)
    found, files = [], dict[str, str]()
    for entry in entries[:MOST_FILES]:
        file = named(path := Path(entry.path), reserved)
        if not file.name:
            found.append(file)
        elif file.name in files:
            cause = f"{files[file.name]} has the name {quote(file.name)} too. Rename one."
            found.append(LessonFile(file.label, cause=cause))
        elif entry.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
            found.append(file._replace(cause="This is a link out of the folder, and is not followed."))
        else:
            found.append(_read(path, file))
        files.setdefault(file.name, file.label)
    if len(entries) > MOST_FILES:
        cause = f"A folder can have {MOST_FILES} lessons, so this file and those after it are left out."
        found.append(LessonFile(named(Path(entries[MOST_FILES].path), ()).label, cause=cause))
    return found
