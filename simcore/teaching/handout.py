"""What a visitor takes away from a study: figures, a handout, and the lines that reproduce its numbers."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
from markupsafe import Markup

import simcore
from simcore.core.settings import as_typed
from simcore.graphs.diagram import Diagram
from simcore.graphs.writer import write_graph
from simcore.render.curves import MEASURES
from simcore.render.figure import Figure
from simcore.render.html import asset, macros
from simcore.studies.performance import Cell
from simcore.studies.study import Study
from simcore.teaching import coverage, markup
from simcore.teaching.lesson import Lesson, Values, said
from simcore.teaching.screen import Screen
from simcore.teaching.wording import counted, level_percent, listed

PRINTED = ("replicates", "coverage", "bias", "empirical_sd", "rmse")  # pandas would hide most of the whole summary
REPRODUCES = "Either of these reproduces the numbers exactly."
SCRIPT = "The study spelled out in base R, with random numbers of its own"
TEMPLATE = macros("render/templates/handout.html")


@dataclass(frozen=True)
class Takeaway:
    title: str
    aim: str
    process: str
    estimand: str
    methods: str
    study: Any
    subcommand: str
    conclusion: Markup
    table: Markup
    figures: Sequence[Figure]
    picture: Markup = Markup()
    script: Callable[[], str] | None = None  # the study in base R
    estimates: Callable[[], pd.DataFrame] | None = None  # with the next two, for a study that is not run as it stands
    estimate_rows: int = 0
    run: str = "study"
    stated: Sequence[str] = ("n", "replicates", "seed")  # even at their defaults

    def settings(self) -> dict[str, Any]:
        """Those that a reader needs: the size, the seed, and whatever is not at its default."""

        def is_default(name: str, default: object) -> bool:
            if default == ():  # which stands for a list that the study works out
                return replace(self.study, **{name: ()}) == self.study
            return getattr(self.study, name) == default

        settings = self.study.settings().items()
        names = [name for name, each in settings if name in self.stated or not is_default(name, each.default)]
        return {name: getattr(self.study, name) for name in names}

    def python(self) -> str:
        def literal(value: object) -> str:
            if isinstance(value, Diagram):
                return "(\n" + "".join(f"        {line!r}\n" for line in write_graph(value).splitlines(True)) + "    )"
            return repr(list(value) if isinstance(value, tuple) else value)

        kind = type(self.study)
        module = "simcore" if kind.__name__ in simcore.__all__ else kind.__module__
        arguments = "".join(f"    {name}={literal(value)},\n" for name, value in self.settings().items())
        return (
            f"import {module}\n\nstudy = {module}.{kind.__name__}(\n{arguments})\nsummary = {self.run}.summary()\n"
            f"columns = {[*kind.KEYS, *PRINTED]}\nprint(summary[columns].to_string(index=False))"
        )

    def command(self) -> str:
        """For a POSIX shell. A graph goes in through standard input."""
        words, piped = ["nuisance-lab", self.subcommand], ""
        for name, value in self.settings().items():
            if isinstance(value, Diagram):
                piped = f"printf %s {shlex.quote(write_graph(value))} | "
            else:
                words += [f"--{name.replace('_', '-')}", shlex.quote(as_typed(value))]
        return piped + " ".join(words)

    def handout(self) -> str:
        """One HTML file that needs nothing else."""
        style = Markup(asset("render/web/lesson.css") + asset("render/web/handout.css"))
        results = (self.conclusion + self.table).replace(markup.COVERAGE_LINK, "Coverage")  # there is no glossary
        return TEMPLATE.handout(self, style, results, [Markup(figure.svg()) for figure in self.figures])


def extent(study: Study) -> str:
    """The sentence that ends an account of the methods."""
    sizes = listed(f"{n:,}" for n in study.n)
    return (
        f"The intervals are at {level_percent(study.level)}, on {counted(study.replicates, 'dataset')} of n = {sizes}."
    )


def of_screen(lesson: Lesson, study: Study, screen: Screen, values: Values) -> Takeaway:
    """The screen as it stands at these values of the live controls, for a reader who was not there."""
    here, summary, where = lesson.narrowed(study, values), screen.summary(), lesson.where(study, values)
    cells = lesson.cells(summary, values)
    quoted = {
        panel: "no interval" if panel in study.WITHOUT_INTERVAL else f"{coverage.quoted(cell)} coverage"
        for panel, cell in zip(cells.index, Cell.all_of(cells), strict=True)
    }
    headings = [
        f"{name}: {quoted.get(panel, 'left out')}" for name, panel in zip(screen.names, screen.panels, strict=True)
    ]
    along = f"against {screen.slider_label.lower()}"
    curves = [
        Figure(f"{MEASURES[measure].title} {along}", where, *screen.measure_chart(measure, study.level), values)
        for measure in lesson.curves
    ] or [Figure(f"Coverage {along}", f"{where}. {screen.curves_legend}", *screen.curves_chart(), values)]
    taken = Takeaway(
        lesson.title,
        lesson.question,
        said(lesson.process, here),
        said(lesson.estimand, here),
        f"{said(lesson.methods, here)} {extent(here)}",
        here,
        lesson.name,
        screen.conclusion.at(values),
        numbers(lesson, study, screen, values),
        [Figure("Intervals against the truth", where, *screen.intervals_chart(), values, headings), *curves],
        screen.picture.at(values) if screen.picture else Markup(),
        partial(_script, lesson, here, values) if lesson.script else None,
    )
    return lesson.take_away(taken, summary, values) if lesson.take_away else taken


def _script(lesson: Lesson, study: Study, values: Values) -> str:
    """A worker process can be sent this, where it could not be sent the lesson's own function."""
    assert lesson.script
    return lesson.script(study, values)


def numbers(lesson: Lesson, study: Study, screen: Screen, values: Values) -> Markup:
    """The screen's figures as a table, at these values of the live controls."""
    cells = lesson.cells(screen.summary(), values)
    columns = {lesson.panel.capitalize(): list(map(lesson.named, cells.index))}
    columns |= markup.measures(cells, [name for name in lesson.measures if name in cells])
    return markup.table(columns, f"At {lesson.where(study, values)}, ± Monte Carlo standard error")
