import click

from simcore.core import inputs
from simcore.teaching.command import FORMATS, write


@click.command()
@click.argument("lesson", type=click.Choice(["table2", "double-robust", "your-graph"], case_sensitive=False))
@click.option("--seed", metavar="S,S", required=True, help="The students' seeds, as a comma list.")
@click.option("--format", "form", type=FORMATS, default="table")
def exercises(lesson: str, seed: str, form: str) -> None:
    """The instructor's key to a lesson's exercises."""
    from simcore.teaching.exercises import answer_key

    write(answer_key(lesson, inputs.Several("seed", inputs.SEED, most=1000)(seed)), form)
