from typing import Any, BinaryIO

import click

import simcore
from simcore.core.inputs import InputError
from simcore.teaching.command import StudyCommand, report


def dag(
    file: BinaryIO,
    exposure: str | None,
    outcome: str | None,
    adjust: tuple[str, ...],
    form: str,
    estimates: bool,
    **settings: Any,
) -> None:
    """A verdict on every row of a graph's regression.

    FILE holds dagitty, Graphviz or GML text, or a script with a graph in it, or is - for standard input. A role given
    as an option replaces the file's.
    """
    from simcore.graphs.reader import read_graph
    from simcore.graphs.source import LARGEST_FILE, decode
    from simcore.teaching.verdicts import graph_notes

    diagram = read_graph(decode(file.read(LARGEST_FILE + 1), file.name), exposure, outcome, adjust or None)
    if role := diagram.open_role:
        try:
            diagram.the(role)
        except InputError as error:
            raise InputError(f"{error} You can name it with --{role}.") from None
    study = simcore.OwnGraph(diagram, **settings)
    report(study, form, estimates)
    for note in graph_notes(study):
        click.echo(note, err=True)


OWN = [
    click.Argument(["file"], type=click.File("rb")),
    click.Option(["--exposure"], metavar="A", help="The variable whose effect you want."),
    click.Option(["--outcome"], metavar="B", help="The variable that it may affect."),
    click.Option(["--adjust"], metavar="C,D", multiple=True, help="The variables to adjust for, or none."),
]
COMMANDS = [StudyCommand("dag", lambda: simcore.OwnGraph, run=dag, own=OWN, without=["graph"])]
