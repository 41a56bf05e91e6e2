from typing import Any, BinaryIO

import click

from simcore.cli.studies import given, report, study_options

COLUMNS = ["n", "term", "verdict", "limit", "total_effect", "direct_effect", "replicates", "failed", "bias", "coverage"]


@click.command()
@click.argument("file", type=click.File("rb"))
@study_options
@click.option("--against", metavar="total|direct", help="The effect that counts as the truth.  [default: total]")
def dag(file: BinaryIO, form: str, estimates: bool, **settings: Any) -> None:
    """A verdict on every row of a graph's regression.

    FILE holds dagitty text, or is - for standard input. The default is 1000 datasets at n = 1000, with 95% intervals.
    """
    from simcore.graphs.source import LARGEST_FILE, decode
    from simcore.lessons.verdicts import graph_notes
    from simcore.studies.own_graph import OwnGraph

    study = OwnGraph(decode(file.read(LARGEST_FILE + 1), file.name), **given(settings))
    report(study, form, estimates, [*COLUMNS, "expected_coverage", "half_coverage_n", "minimal_sets"])
    if form == "table":
        click.echo("\n".join(graph_notes(study)), err=True)
