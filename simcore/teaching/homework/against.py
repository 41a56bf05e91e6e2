"""Decides which questions some responses are marked against."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from simcore.core.inputs import InputError, quote
from simcore.teaching import catalogue
from simcore.teaching.homework import assignment, ids, key_file, practice
from simcore.teaching.homework.answers import Key
from simcore.teaching.homework.class_list import ClassList
from simcore.teaching.homework.responses import Response
from simcore.teaching.homework.secret import Secret, given, kept, secret_file
from simcore.teaching.lesson import Lesson


@dataclass(frozen=True)
class Against:
    """An assignment, or the practice sheets."""

    name: str
    option: str  # how to ask for it
    titles: Sequence[str]
    keys_of: Callable[[str], Sequence[Key] | None]  # for an id
    code: str = ""
    students: ClassList | None = None
    why: str = ""


def choose(place: str, hand_ins: Sequence[Response], key: Path | None, secret: str | None, practising: bool) -> Against:
    """`place` is the lesson, as the command was given it."""
    if practising and (key or secret is not None):
        raise InputError("--practice cannot go with --key or --secret.")
    codes = [code for code, _ in Counter(each.code for each in hand_ins).most_common()]
    if practising:
        chosen = _practice(catalogue.one_at(place))
    elif key:
        stored = key_file.load(key)
        if stored.lesson not in (place, Path(place).stem) and stored.lesson != _name_of(place):
            raise InputError(f"That key is for the lesson {quote(stored.lesson)}, and not {quote(place)}.")
        chosen = _stored(stored, key)
    elif codes:
        chosen = replace(_by_code(place, codes, given(secret)), why=", which the hand-in files name")
    else:
        chosen = _for_a_form(place, given(secret))
    if codes and chosen.code not in codes:
        raise InputError(f"The hand-in files are for assignment {codes[0]}, and not for {chosen.name}.")
    return chosen


def rivals(place: str, chosen: Against) -> Iterator[Against]:
    """What else a form's answers might be to. Whatever cannot be loaded is left out."""
    if chosen.code:
        with suppress(InputError):
            yield _practice(catalogue.one_at(place))
    with suppress(InputError):
        for path in key_file.stored(_name_of(place)):
            if path.stem != chosen.code:
                with suppress(InputError):
                    yield _stored(key_file.load(path), path)


def _name_of(place: str) -> str:
    """A stored assignment can be marked even if its lesson's file is gone, or now has a mistake."""
    try:
        return catalogue.one_at(place).name
    except InputError:
        if re.fullmatch(r"[a-z0-9-]{1,100}", name := Path(place).stem) and key_file.stored(name):
            return name
        raise


def _by_code(place: str, codes: Sequence[str], secret: str | None) -> Against:
    """The commonest code, so that one student's wrong file holds up nobody else's mark."""
    name = _name_of(place)
    for code in codes:
        if (path := key_file.place_of(name, code)).exists():
            return _stored(key_file.load(path), path)
        if code == codes[0] and (secret is not None or secret_file().exists()):
            made = _made_again(catalogue.one_at(place), kept(name) if secret is None else Secret(secret, name))
            if made.code in codes:
                return made
    raise InputError(
        f"The hand-in files are for assignment {codes[0]}, and {name} has no stored key with that code. Check the "
        "lesson. Then give the key with --key, or else its --secret and the lesson as it was when it was published."
    )


def _for_a_form(place: str, secret: str | None) -> Against:
    name = _name_of(place)
    found = {path: key_file.load(path) for path in key_file.stored(name)}
    if secret is not None:
        hidden = Secret(secret, name)
        found = {path: each for path, each in found.items() if each.secret_mark == hidden.mark}
        if not found:
            return _made_again(catalogue.one_at(place), hidden)
    if not found:
        return replace(_practice(catalogue.one_at(place)), why=", as no assignment of it is stored")
    if len(found) > 1:
        lines = [
            f"--key {path}  (published {each.published}, for {len(each.students)})" for path, each in found.items()
        ]
        listed = "".join(f"\n  {ids.printable(line)}" for line in lines)
        raise InputError(f"{name} has several assignments. Give --practice, or one of these:{listed}")
    ((path, only),) = found.items()
    return _stored(only, path)


def _stored(stored: key_file.KeyFile, path: Path) -> Against:
    name = f"assignment {stored.code} of {stored.lesson} (published {stored.published}, key {path})"
    students = ClassList(stored.students)
    return Against(
        name, f"--key {path}", stored.titles, lambda id: stored.sheets.get(ids.bare(id)), stored.code, students
    )


def _made_again(lesson: Lesson, secret: Secret) -> Against:
    code = assignment.code_of(lesson, secret)
    name = f"assignment {code} of {lesson.name} (made again from the secret and the lesson as it is now)"
    keys_of = cache(lambda id: [each.key for each in assignment.questions_for(lesson, secret, id)])
    return Against(name, "--secret", [each.title for each in lesson.exercises], keys_of, code)


def _practice(lesson: Lesson) -> Against:
    sheet_of, titles = practice.sheets(lesson), [each.title for each in lesson.exercises]
    return Against(
        f"the practice sheets of {lesson.name}", "--practice", titles, lambda id: [q.key for q in sheet_of(id)]
    )
