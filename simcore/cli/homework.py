"""The commands for homework. Each imports its libraries only when it runs."""

import re

import click

from simcore.core.inputs import refusal
from simcore.teaching import catalogue
from simcore.teaching.command import FORMATS, write

MOST_IDS = 2000


@click.command()
@click.argument("lesson")
@click.option("--seed", metavar="S,S", required=True, help="The students' ids, as a comma list.")
@click.option("--format", "form", type=FORMATS, default="table")
def exercises(lesson: str, seed: str, form: str) -> None:
    """The key to a lesson's practice questions.

    LESSON is the last part of its page's address, or a lesson file.
    """
    from simcore.teaching.homework.ids import ID
    from simcore.teaching.homework.practice import answer_key

    students = list(dict.fromkeys(filter(None, map(ID, re.split("[,;\n]", seed)))))
    if not 1 <= len(students) <= MOST_IDS:
        raise refusal("seed", f"a list of 1 to {MOST_IDS:,} ids", seed)
    write(answer_key(catalogue.find(lesson), students), form)
