from typing import Any

import click

from simcore.teaching.command import MEASURES, given, report, study_options, together

process_options = together(
    click.option("--outcome-sd", metavar="S", help="The SD of the outcome's noise.  [default: 0.2]"),
    click.option("--confounded", metavar="true,false", help="Whether U causes Z.  [default: both]"),
    click.option("--strength", metavar="D", help="The coefficient of U on Z.  [default: 1]"),
    click.option("--worlds", metavar="random|fixed", help="New path coefficients for each dataset, or one fixed set."),
    click.option("--controls", metavar="Z,L,J,W", help="The controls in the regression, or none.  [default: all]"),
)


@click.command()
@study_options
@process_options
def table2(form: str, estimates: bool, **settings: Any) -> None:
    """The Table 2 fallacy, by least squares.

    The default is the published design: 500 datasets at n = 2500, 5000 and 10000, with 90% intervals.
    """
    from simcore.lessons.table2.study import Table2

    columns = ("confounded", "n", "term", *MEASURES, "expected_coverage", "miss_mean_abs_error")
    report(Table2(**given(settings)), form, estimates, columns)
