"""An assignment: a sheet for each student on a class list, in one file that has no answers."""

import base64
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import count
from pathlib import Path

from markupsafe import Markup

from simcore.render.html import asset, component, document, macros
from simcore.teaching.homework import ids, key_file, sheet
from simcore.teaching.homework.answers import Key
from simcore.teaching.homework.class_list import read_class_list
from simcore.teaching.homework.question import Question
from simcore.teaching.homework.secret import Secret, given, kept, secret_file
from simcore.teaching.lesson import Lesson
from simcore.teaching.wording import counted

PROBES = 10  # sheets of nobody's, which stand for the questions in the code, so that it does not depend on the class
CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
TEMPLATE = macros("render/templates/assignment.html")
STYLES = ("lesson", "questions", "assignment")


def questions_for(lesson: Lesson, secret: Secret, student: str) -> list[Question]:
    return _sheet(lesson, secret, ids.bare(student))


def _sheet(lesson: Lesson, secret: Secret, whose: str | int) -> list[Question]:
    exercises = enumerate(sheet.exercises_of(lesson))
    return [sheet.made(each, secret.of("question", lesson.name, whose, place)) for place, each in exercises]


def code_of(lesson: Lesson, secret: Secret, edition: int = 0) -> str:
    probes = [question for probe in range(PROBES) for question in _sheet(lesson, secret, probe)]
    digest = secret.of("code", edition, [(each.prompt, key_file.as_json(each.key)) for each in probes])
    return "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in digest[:8])


def publish(lesson: Lesson, class_list: Path, secret: str | None) -> tuple[str, str]:
    """The assignment's HTML, and a note for the lecturer. It stores the key."""
    sheet.exercises_of(lesson)
    listed, chosen = read_class_list(class_list), given(secret)
    students = listed.students
    hidden = kept(lesson.name) if chosen is None else Secret(chosen, lesson.name)
    sheets = {ids.bare(student.id): questions_for(lesson, hidden, student.id) for student in students}
    keys = {student: [question.key for question in questions] for student, questions in sheets.items()}
    code, earlier = _free_code(lesson, hidden, keys)
    html = _page(lesson, code, sheets)
    titles, now = [each.title for each in lesson.exercises], f"{datetime.now():%Y-%m-%d %H:%M}"
    path = key_file.KeyFile(lesson.name, code, hidden.mark, now, titles, students, earlier | keys).save()

    span = " to ".join(dict.fromkeys([students[0].id, students[-1].id]))
    note = [f"Assignment {code}: {counted(len(titles), 'question')} for {counted(len(students), 'student')} ({span})."]
    note += listed.notes
    note.append(f"Its key is {path}. Marking needs it, and students must not see it.")
    if chosen is None:
        note.append(f"Its secret is in {secret_file()}.")
    if others := len(earlier.keys() - keys.keys()):
        note.append(f"The key also keeps the answers of {counted(others, 'student')} from an earlier list.")
    if len(key_file.stored(lesson.name)) > 1:
        note.append("This lesson has other assignments, with other questions. To mark a form's CSV, give --key.")
    return html, "\n".join(map(ids.printable, note))


def _free_code(lesson: Lesson, secret: Secret, keys: Mapping[str, list[Key]]) -> tuple[str, dict[str, list[Key]]]:
    """The code, and the sheets that are stored under it. An edit that no probe met must still not replace any."""
    editions = count()
    while True:
        code = code_of(lesson, secret, next(editions))
        path = key_file.place_of(lesson.name, code)
        earlier = key_file.load(path).sheets if path.exists() else {}
        pairs = (pair for each in earlier.keys() & keys.keys() for pair in zip(earlier[each], keys[each], strict=True))
        if all(key_file.as_json(old) == key_file.as_json(new) for old, new in pairs):
            return code, earlier


def _page(lesson: Lesson, code: str, sheets: Mapping[str, Sequence[Question]]) -> str:
    """Sheets are in the order of their ids' hashes, which hides the class list's."""
    by_hash = {f"{ids.digest(f'{student} {code} {lesson.name}'):x}": own for student, own in sheets.items()}
    order = sorted(by_hash)
    variants = ([sheet.asked(by_hash[each][place]) for each in order] for place in range(len(lesson.exercises)))
    data = base64.b64encode(sheet.packed(lesson, variants, code=code, students=order)).decode()
    style = Markup("".join(asset(f"render/web/{name}.css") for name in STYLES))
    script = TEMPLATE.start(Markup(component("render/web/questions.js")), data)
    return str(document(f"{lesson.title}: assignment", TEMPLATE.body(lesson.title, code), style, script))
