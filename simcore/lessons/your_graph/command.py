from typing import Any, BinaryIO

import click

from simcore.core.inputs import InputError
from simcore.teaching.command import given, report, study_options

COLUMNS = ["n", "term", "verdict", "limit", "total_effect", "direct_effect", "replicates", "failed", "bias", "coverage"]


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--exposure", metavar="A", help="The variable whose effect you want.")
@click.option("--outcome", metavar="B", help="The variable that it may affect.")
@click.option("--adjust", metavar="C,D", multiple=True, help="The variables to adjust for, or none.")
@study_options
@click.option("--against", metavar="total|direct", help="The effect that counts as the truth.  [default: total]")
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
    as an option replaces the file's. The default is 1000 datasets at n = 1000, with 95% intervals.
    """
    from simcore.graphs.reader import read_graph
    from simcore.graphs.source import LARGEST_FILE, decode
    from simcore.lessons.your_graph.study import OwnGraph
    from simcore.lessons.your_graph.verdicts import graph_notes

    diagram = read_graph(decode(file.read(LARGEST_FILE + 1), file.name), exposure, outcome, adjust or None)
    if role := diagram.open_role:
        try:
            diagram.the(role)
        except InputError as error:
            raise InputError(f"{error} You can name it with --{role}.") from None
    study = OwnGraph(diagram, **given(settings))
    report(study, form, estimates, [*COLUMNS, "expected_coverage", "half_coverage_n", "minimal_sets"])
    for note in graph_notes(study):
        click.echo(note, err=True)
