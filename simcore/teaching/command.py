"""A study's command, made from its settings. Its libraries are loaded only when it runs or gives its help."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from inspect import getdoc
from typing import TYPE_CHECKING, Any

import click

from simcore.core import inputs
from simcore.core.settings import Setting, as_typed

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from simcore.studies.study import Progress, Study

FORMATS = click.Choice(["table", "csv", "json"], case_sensitive=False)


class StudyCommand(click.Command):
    """Has an option for each of a study's settings, after any of its own.

    `run` gets its own options, `form`, `estimates`, and the settings that were typed. Its docstring is the help.
    """

    def __init__(
        self,
        name: str,
        study: Callable[[], type[Study]],
        help: str = "",
        run: Callable[..., None] | None = None,
        own: Sequence[click.Parameter] = (),
        without: Collection[str] = (),
    ) -> None:
        super().__init__(name, params=list(own), help=help or getdoc(run))
        self.study, self.run, self.without = study, run or self._report, without

    @cached_property
    def _options(self) -> list[click.Parameter]:
        settings = self.study().settings()
        return [
            *(_option(name, setting) for name, setting in settings.items() if name not in self.without),
            click.Option(["--format", "form"], type=FORMATS, default="table", help="CSV and JSON have every column."),
            click.Option(["--estimates"], is_flag=True, help="One row a replicate, in place of the summary."),
        ]

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self.params, *self._options, *filter(None, [self.get_help_option(ctx)])]

    def invoke(self, ctx: click.Context) -> None:
        """Values stay text here: the study's own rules read them, as they do for links and in Python."""
        given = dict(ctx.params)
        for name in self.study().settings():
            if typed := given.pop(name, None):
                given[name] = ";".join(typed) if name == "n" else typed[-1]
        self.run(**given)

    def _report(self, form: str, estimates: bool, **settings: Any) -> None:
        report(self.study()(**settings), form, estimates)


def _option(name: str, setting: Setting) -> click.Option:
    default = f"  [default: {as_typed(setting.default).removesuffix('.0')}]" if setting.default != () else ""
    about = setting.help or f"{setting.label or name.capitalize()}."
    return click.Option(
        [f"--{name.replace('_', '-')}"], metavar=_metavar(name, setting.rule), multiple=True, help=about + default
    )


def _metavar(name: str, rule: object) -> str:
    if isinstance(rule, inputs.Several):
        return f"{_metavar(name, rule.each)},..."
    if isinstance(rule, inputs.Choice):
        return "|".join(map(str, rule.options))
    return "true|false" if isinstance(rule, inputs.Flag) else name[0].upper()


@contextmanager
def progress_bar(label: str, wanted: bool = True) -> Iterator[Progress]:
    hidden = not (wanted and sys.stderr.isatty())
    with click.progressbar(length=1000, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield lambda share: bar.update(round(1000 * share) - bar.pos)
        bar.update(1000 - bar.pos)


def report(study: Study, form: str, estimates: bool) -> None:
    """Run a study and print it."""
    with progress_bar("Simulating", study.slow) as progress:
        table = study.estimates(progress) if estimates else study.summary_arrow(progress)
    write(table, form, None if estimates else study.main_columns)


def write(table: pd.DataFrame | pa.Table, form: str, columns: Sequence[str] | None = None) -> None:
    """`columns` are those that the aligned table has room for."""
    from simcore.core import export

    writers = {"csv": export.as_csv(table), "json": export.as_json(table), "table": export.as_text(table, columns)}
    sys.stdout.writelines(writers[form])
    sys.stdout.flush()
    if form == "table" and columns:
        click.echo("Monte Carlo standard errors are in brackets. --format csv has every column.", err=True)
