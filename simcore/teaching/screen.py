"""A lesson's first screen, for every position of its live controls. The dashboard and the handout both render it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from markupsafe import Markup

from simcore.core.export import arrow, as_bytes
from simcore.render.curves import MEASURES, Legend, coverage_spec, measure_spec
from simcore.render.html import PARTS
from simcore.render.intervals import DRAWN, interval_data, intervals_spec
from simcore.render.vega import SERIES, Spec, pack
from simcore.runtime.cache import cached
from simcore.studies.performance import Cell
from simcore.studies.study import Columns, Progress, Study, joined, no_progress
from simcore.teaching import markup
from simcore.teaching.coverage import Score
from simcore.teaching.guide import by_link
from simcore.teaching.lesson import Lesson
from simcore.teaching.live import LiveHtml
from simcore.teaching.wording import FEW, MISSING

MOST_PANELS = 6


@dataclass(frozen=True)
class Screen:
    """Plain data, so that it can be kept on disk. The charts' data and the summary are Arrow streams."""

    slider_label: str
    stops: tuple[float, ...]
    live: tuple[str, ...]  # the controls' settings, the slider's first
    panels: tuple[str, ...]  # values of the study's last key
    names: tuple[str, ...]  # the same, as they are written
    has_theory: bool
    scores: LiveHtml
    picture: LiveHtml | None
    conclusion: LiveHtml
    intervals: bytes
    ticks: bytes
    curves: bytes
    table: bytes

    def summary(self) -> pd.DataFrame:
        return _unpacked(self.table).copy(deep=False)

    def intervals_chart(self) -> tuple[Spec, dict[str, bytes]]:
        return intervals_spec(len(self.panels), self.live), {"intervals": self.intervals, "ticks": self.ticks}

    def curves_chart(self) -> tuple[Spec, dict[str, bytes]]:
        span = self.stops[0], self.stops[-1]
        return coverage_spec(self.names, span, self.live, self.slider_label), {"curves": self.curves}

    def measure_chart(self, name: str, level: float, legend: Legend = "bottom") -> tuple[Spec, dict[str, bytes]]:
        """For one of its lesson's `curves`."""
        span, measure = (self.stops[0], self.stops[-1]), MEASURES[name]
        measure = measure._replace(guide=level) if name == "coverage" else measure
        return measure_spec(measure, self.names, span, self.live, self.slider_label, legend), {"curves": self.curves}

    def measure_charts(self, names: Sequence[str], level: float) -> list[tuple[Spec, dict[str, bytes]]]:
        """For a row, in which the first has the legend."""
        return [self.measure_chart(name, level, "none" if i else "top-right") for i, name in enumerate(names)]

    @property
    def curves_legend(self) -> str:
        return f"Points: simulated.{' Lines: theory.' if self.has_theory else ''} Dashed: the promised level."

    def stored(self) -> pa.Table:
        """One row, with a column of bytes for each field."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return pa.table({name: [_encoded(value)] for name, value in values.items()})

    @classmethod
    def from_stored(cls, table: pa.Table) -> Self:
        (row,) = table.to_pylist()
        return cls(**{name: _decoded(value) for name, value in row.items()})


@lru_cache(maxsize=4)
def _unpacked(stream: bytes) -> pd.DataFrame:
    table = pa.ipc.open_stream(stream).read_all()
    lists = {each.name: table[each.name].to_pylist() for each in table.schema if pa.types.is_list(each.type)}
    return table.to_pandas(use_threads=False).assign(**lists)


def _encoded(value: object) -> object:
    if isinstance(value, LiveHtml):
        return {"html": value.encoded}
    return value if isinstance(value, bytes) else json.dumps(value)


def _decoded(value: Any) -> Any:
    if isinstance(value, dict):
        return LiveHtml(value["html"])
    value = json.loads(value) if isinstance(value, str) else value
    return tuple(value) if isinstance(value, list) else value


def first_screen(lesson: Lesson, study: Study, panels: Sequence[str] = (), progress: Progress = no_progress) -> Screen:
    """`study` is from `lesson.study_for`. `panels` are those to draw, by default as many as fit."""
    label = f"screen {lesson.name} {hashlib.sha256(lesson.source.encode()).hexdigest()} {tuple(panels)}"
    return Screen.from_stored(cached(study, lambda: _simulated(lesson, study, panels, progress).stored(), label))


def _simulated(lesson: Lesson, study: Study, panels: Sequence[str], progress: Progress) -> Screen:
    measures, firsts = study.measures_and_first(DRAWN, progress)
    summary = joined(measures, _theory(replace(study, seed=0, replicates=1)), study.KEYS)  # type: ignore[type-var]
    ticked = {box.setting: summary[box.key] == box.values[1] for box in lesson.boxes if box.key}
    columns = {"expected_coverage": np.full(len(summary["n"]), np.nan)} | summary | ticked
    panels = tuple(panels or lesson.panels or study.panels)[:MOST_PANELS]
    chosen = np.isin(columns[lesson.panel], panels)
    place = [panels.index(panel) for panel in columns[lesson.panel][chosen]]
    names, cells = tuple(map(lesson.named, panels)), Cell.all_of(columns)
    for cell in cells:
        cell.name = lesson.named(getattr(cell, lesson.panel))
        cell.reading = lesson.slider.reading(getattr(cell, lesson.slider.setting))
        cell.everywhere = cells
    drawn = [cell for cell, wanted in zip(cells, chosen, strict=True) if wanted]

    def scores(cells: list[Cell]) -> Markup:
        """A panel that has no cell at this position keeps its place."""
        cards = {
            panel: (Score(name, False), "unsure", MISSING, "left out", "")
            for panel, name in zip(panels, names, strict=True)
        }
        for cell in cells:
            score = lesson.score(cell, study)
            cards[getattr(cell, lesson.panel)] = (score, *markup.figure(score, cell))
        return PARTS.scores(cards.values())

    def conclusion(cells: list[Cell]) -> Markup:
        return markup.conclusion(*lesson.conclude(cells, study))

    measured = ("coverage", "coverage_low", "coverage_high", "expected_coverage")
    curves = {name: columns[name][chosen] for name in (*lesson.live, *measured, *lesson.curves)}
    curves |= {"series": np.array(names)[place], "level": np.full(len(place), study.level)}
    firsts = replace(firsts, keys={**firsts.keys, **ticked}).select(chosen)
    zoom = lesson.slider.setting if lesson.slider.falling else "n"
    return Screen(
        slider_label=lesson.settings[lesson.slider.setting].label,
        stops=lesson.slider.ordered(getattr(study, lesson.slider.setting)),
        live=lesson.live,
        panels=panels,
        names=names,
        has_theory=not np.isnan(columns["expected_coverage"]).all(),
        scores=LiveHtml.grouping(drawn, lesson.live, scores),
        picture=lesson.picture(study, cells) if lesson.picture else None,
        conclusion=LiveHtml.grouping(cells, lesson.live, conclusion),
        **interval_data(firsts, place, lesson.live, shared_scale=lesson.panel == "estimator", zoom=zoom),
        curves=pack(curves, keys=lesson.live),
        table=as_bytes(arrow(study.abridged(summary))),
    )


@lru_cache(maxsize=16)
def _theory(study: Study) -> Columns:
    return study.theory()


def answer_to(lesson: Lesson, link: str, screen: Screen) -> tuple[str, str]:
    """The right option of the step that a link calls this, and its meaning, from the figures that are on screen."""
    step = by_link(lesson.guide)[link]
    summary = screen.summary()
    cells = lesson.cells(summary, lesson.defaults | step.settings(revealed=True))
    if (fitted := cells.replicates.min()) < FEW:
        return "", f"There are too few fitted datasets ({fitted}) to answer this. Reset the replicates."
    return step.answer(summary if step.everywhere else cells)


def thumbnail(lesson: Lesson) -> Markup:
    """The lesson's opening screen in miniature, with every box ticked unless it is a file's."""
    if lesson.source and lesson.picture:  # a file's picture needs no simulation, so no file can hold up the cards
        study = lesson.narrowed(lesson.study_for(lesson.opening), lesson.opening)
        return PARTS.inert(lesson.picture(study, []).at(lesson.opening))
    values = lesson.opening | {box.setting: True for box in lesson.boxes}
    screen = first_screen(lesson, lesson.study_for(values))
    if lesson.picture_on_card and screen.picture:
        return PARTS.inert(screen.picture.at(values))
    summary, slider = screen.summary(), lesson.slider.setting
    cells = pd.concat(lesson.cells(summary, values | {slider: stop}) for stop in screen.stops).dropna(subset="coverage")
    x = cells[slider].map(dict(zip(screen.stops, np.linspace(0, 200, len(screen.stops)), strict=True)))
    points = pd.Series([f"{x:.0f},{100 - 100 * y:.1f}" for x, y in zip(x, cells.coverage, strict=True)], cells.index)
    lines = [(SERIES[i], " ".join(points[points.index == panel])) for i, panel in enumerate(screen.panels)]
    return PARTS.thumbnail(lines, round(100 - 100 * values["level"]))
