"""The commands for homework. Each imports its libraries only when it runs."""

import re
from pathlib import Path

import click

from simcore.core.inputs import refusal
from simcore.teaching import catalogue
from simcore.teaching.command import FORMATS, write

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("lesson")
@click.option("--seed", metavar="S,S", required=True, help="The students' ids, as a comma list.")
@click.option("--format", "form", type=FORMATS, default="table")
def exercises(lesson: str, seed: str, form: str) -> None:
    """The key to a lesson's practice questions.

    LESSON is the last part of its page's address, or a lesson file.
    """
    from simcore.teaching.homework.class_list import MOST_STUDENTS
    from simcore.teaching.homework.ids import ID
    from simcore.teaching.homework.practice import answer_key

    students = list(dict.fromkeys(filter(None, map(ID, re.split("[,;\n]", seed)))))
    if not 1 <= len(students) <= MOST_STUDENTS:
        raise refusal("seed", f"a list of 1 to {MOST_STUDENTS:,} ids", seed)
    write(answer_key(catalogue.one_at(lesson), students), form)


@click.command()
@click.argument("lesson")
@click.argument("responses", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--class", "class_list", metavar="LIST", type=FILE, help="The class list.  [default: the assignment's]")
@click.option("--secret", metavar="S", help="The secret that it was published with, if you chose one.")
@click.option("--key", metavar="FILE", type=FILE, help="The assignment's key, which `publish --class` stored.")
@click.option("--practice", is_flag=True, help="Mark against the practice sheets.")
@click.option("--format", "form", type=FORMATS, default="table")
def mark(
    lesson: str,
    responses: tuple[Path, ...],
    class_list: Path | None,
    secret: str | None,
    key: Path | None,
    practice: bool,
    form: str,
) -> None:
    """Turn students' answers into a gradebook.

    RESPONSES are hand-in files, folders of them, or a form's CSV. Standard error says what they were marked against,
    how the class did, and who is missing, repeated or unknown.
    """
    from simcore.teaching.homework import marking

    gradebook, report = marking.mark(lesson, responses, class_list, key, secret, practice)
    write(gradebook, form)
    click.echo(report, err=True)
