"""The options and output that every study's command shares."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from simcore.studies.study import Progress, Study

MEASURES = ("replicates", "failed", "coverage", "bias", "empirical_sd", "model_se", "rmse")


def together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Several options as one decorator."""
    return lambda function: reduce(lambda decorated, option: option(decorated), reversed(options), function)


def _one_list(context: click.Context, option: click.Parameter, values: Sequence[str]) -> str | None:
    return ";".join(values) if values else None


# Values stay text here: the study's own rules read them, as they do for links and in Python.
FORMATS = click.Choice(["table", "csv", "json"], case_sensitive=False)
study_options = together(
    click.option("--n", metavar="N,N", multiple=True, callback=_one_list, help="Sample sizes, as a comma list."),
    click.option("--replicates", metavar="R", help="Datasets in each cell."),
    click.option("--seed", metavar="S", help="The same seed gives the same numbers.  [default: 1]"),
    click.option("--level", metavar="L", help="The intervals' level, such as 0.9."),
    click.option("--format", "form", type=FORMATS, default="table", help="CSV and JSON have every column."),
    click.option("--estimates", is_flag=True, help="One row a replicate, in place of the summary."),
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed. The rest keep the study's defaults."""
    return {name: value for name, value in options.items() if value is not None}


@contextmanager
def progress_bar(label: str, wanted: bool = True) -> Iterator[Progress]:
    hidden = not (wanted and sys.stderr.isatty())
    with click.progressbar(length=1000, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield lambda share: bar.update(round(1000 * share) - bar.pos)
        bar.update(1000 - bar.pos)


def report(study: Study, form: str, estimates: bool, columns: Sequence[str]) -> None:
    """Run a study and print it. `columns` are those of the summary that the aligned table has room for."""
    with progress_bar("Simulating", study.slow) as progress:
        table = study.estimates(progress) if estimates else study.summary_arrow(progress)
    write(table, form, None if estimates else columns)


def write(table: pd.DataFrame | pa.Table, form: str, columns: Sequence[str] | None = None) -> None:
    from simcore.core import export

    writers = {"csv": export.as_csv(table), "json": export.as_json(table), "table": export.as_text(table, columns)}
    sys.stdout.writelines(writers[form])
    sys.stdout.flush()
    if form == "table" and columns:
        click.echo("Monte Carlo standard errors are in brackets. --format csv has every column.", err=True)
