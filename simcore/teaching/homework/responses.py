"""What students handed in: files saved from an assignment, and the rows of a form's CSV."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from simcore.core.inputs import InputError, quote
from simcore.teaching.homework.ids import folded
from simcore.teaching.homework.spreadsheet import content_of

FORMAT, VERSION = "nuisance-lab hand-in", 1  # as render/web/questions.js writes them
LARGEST_HAND_IN = 100 * 2**10
MOST_FILES = 20_000
CODE = re.compile("[A-Z0-9]{8}")


@dataclass(frozen=True)
class Response:
    id: str
    answers: list[str]  # as typed, and empty where there is none
    place: str  # its file, or its file and line
    code: str = ""  # a form's rows have none
    saved: str = ""  # when, as its file says


@dataclass
class Gathered:
    hand_ins: list[Response] = field(default_factory=list)  # in the order in which they were saved
    forms: list[tuple[str, bytes]] = field(default_factory=list)  # each one's name and content
    skipped: list[str] = field(default_factory=list)  # each file's name, with why


def gather(paths: Sequence[Path]) -> Gathered:
    """A file that is named may be a form's. In a folder only hand-ins count, since students choose what is there."""
    found, seen = Gathered(), set()
    for path, name, in_folder in _files(paths):
        if path.resolve() in seen:
            continue
        seen.add(path.resolve())
        content = b"" if in_folder else content_of(path)
        if in_folder or folded(content[:20].decode("ascii", "ignore").replace("\0", "")).startswith("{"):
            try:
                found.hand_ins.append(_hand_in(content or content_of(path, LARGEST_HAND_IN), name))
            except InputError as error:
                found.skipped.append(f"{name} ({str(error).removesuffix('.')})")
        else:
            found.forms.append((name, content))
    found.hand_ins.sort(key=lambda each: each.saved)
    if not found.hand_ins and not found.forms:
        skipped = f" Skipped: {found.skipped[0]!r}." if found.skipped else ""
        raise InputError(f"There is no hand-in file there. Name a form's CSV itself, and not its folder.{skipped}")
    return found


def _files(paths: Sequence[Path]) -> Iterator[tuple[Path, str, bool]]:
    for path in paths:
        if not path.is_dir():
            yield path, str(path) if len(paths) > 1 else path.name, False
            continue
        inside = sorted(islice(path.rglob("*"), MOST_FILES + 1))
        if len(inside) > MOST_FILES:
            raise InputError(f"{quote(str(path))} holds over {MOST_FILES:,} files and folders, which is the limit.")
        for each in inside:
            if each.is_file() and not each.name.startswith(("._", ".DS_Store")):
                yield each, each.relative_to(path).as_posix(), True


def _hand_in(content: bytes, name: str) -> Response:
    try:
        whole = json.loads(content)
    except (ValueError, RecursionError):
        whole = {"format": FORMAT} if FORMAT.encode() in content[:100] else None
    match whole:
        case {"format": str(kind), **rest} if kind == FORMAT:
            match rest:
                case {"version": int(version)} if version > VERSION:
                    raise InputError("a hand-in of a later format: upgrade Nuisance Lab")
                case {"id": str(student), "code": str(code), "saved": str(saved), "answers": list(answers)}:
                    if CODE.fullmatch(code) and all(isinstance(answer, str) for answer in answers):
                        return Response(student, answers, name, code, saved)
            raise InputError("a damaged hand-in")
    raise InputError("not a hand-in")
