"""The Table 2 lesson's first screen."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pandas as pd

from simcore.graphs.diagram import Diagram, Role
from simcore.graphs.paths import Path
from simcore.graphs.verdicts import Dag
from simcore.lessons.table2.study import OUTCOME, TREATMENT, Table2
from simcore.render.graph import graph_svg
from simcore.render.intervals import interval_data
from simcore.studies.study import Progress, no_progress
from simcore.teaching import coverage, markup
from simcore.teaching.screen import LiveHtml, coverage_data, live_html, sweep
from simcore.teaching.wording import level_percent, listed, percent

BY = ("confounded", "n")
LAYOUT = {
    "U": (0, 0),
    "V": (0, 205),
    "W": (145, 34),
    "L": (70, 134),
    "Z": (165, 95),
    "J": (150, 190),
    "X": (270, 157),
    "Y": (385, 115),
}


@dataclass(frozen=True)
class FirstScreen:
    summary: pd.DataFrame
    scores: LiveHtml
    intervals: dict[str, bytes]
    graph: LiveHtml
    curves: bytes
    conclusion: LiveHtml


def first_screen(study: Table2, progress: Progress = no_progress) -> FirstScreen:
    columns, cells, shown = sweep(study, progress)
    return FirstScreen(
        pd.DataFrame(columns),
        scores=live_html(cells, BY, lambda cells: markup.term_scores(cells, study.level, _role)),
        intervals=interval_data(shown, list(map(study.terms.index, shown.keys["term"])), BY),
        graph=live_html(cells, ("confounded",), lambda cells: _graph(study, cells[0].confounded)),
        curves=coverage_data(cells, lambda cell: cell.term, study.level, ["confounded"]),
        conclusion=live_html(cells, BY, lambda cells: markup.conclusion(*conclude(cells, study))),
    )


def _role(cell: Any) -> str:
    return "treatment" if cell.term == TREATMENT else "control"


def diagram(study: Table2, confounded: bool, term: str = TREATMENT) -> Diagram:
    """The study's graph, as a picture about `term`."""
    roles: dict[str, Role] = {**dict.fromkeys(study.terms, "adjusted"), term: "exposure", OUTCOME: "outcome"}
    return Diagram.of(study.regression(confounded).model, roles, LAYOUT)


def _graph(study: Table2, confounded: bool) -> str:
    description = f"The causal graph. Hidden U causes W, L{', Z' * confounded} and Y. Hidden V causes J, L and Y."
    return graph_svg(diagram(study, confounded), description, [(TREATMENT, OUTCOME)], [("U", "Z")])


def open_path(study: Table2, confounded: bool, term: str) -> Path | None:
    """Arrows whose coefficient is zero carry no bias, so the path avoids them."""
    return _open_paths(study, confounded)[term]


@lru_cache(maxsize=8)
def _open_paths(study: Table2, confounded: bool) -> dict[str, Path | None]:
    arrows = study.regression(confounded).model.arrows
    dag = Dag((arrow.source, arrow.target) for arrow in arrows if arrow.coefficient or arrow.spread)
    return {term: dag.verdict(term, OUTCOME, study.terms).path for term in study.terms}


def conclude(cells: list[Any], study: Table2) -> tuple[str, str, str]:
    """Headline, detail and footnote for one n and condition.

    The graph says which rows are identified, and theory which are biased. Chance can say neither.
    """
    treatment, level = cells[0], study.level
    footnote = coverage.footnote(level, treatment, "the row's direct effect", "X never varied")
    if not treatment.replicates:
        return "No dataset could be fitted.", "Raise the sample size or the number of replicates.", footnote

    identified = [cell for cell in cells if not open_path(study, cell.confounded, cell.term)]
    cancelled = [cell for cell in cells if cell not in identified and cell.limit_abs_error == 0]
    biased = [cell for cell in cells if cell not in identified and cell.limit_abs_error > 0]
    failing = [cell for cell in biased if coverage.spoiled_by_bias(cell, level)]
    lurking = [cell for cell in biased if cell not in failing]

    headline = "Only X's row gives a total effect." if treatment in identified else "No row gives a total effect."
    parts = [f"{cell.term}'s row gives only a direct effect." for cell in identified if cell is not treatment]
    if coverage.too_few(treatment):
        parts.append(coverage.not_enough(treatment))
    elif identified:
        parts.append(f"{coverage.setting(treatment)} coverage is {_coverages(identified)}.")
        if lucky := [cell for cell in identified if not cell.coverage_low <= level <= cell.coverage_high]:
            footnote += f" For {_names(lucky)}, the gap from {level_percent(level)} is this seed's luck."
    if failing:
        parts.append(f"{_names(failing)} {_be(failing)} biased: more data narrows the intervals around wrong values.")
    if lurking:
        unseen = "" if coverage.too_few(treatment) else ", but here that is lost in the noise"
        parts.append(f"{_names(lurking)} {_be(lurking)} biased{unseen}.")
    if cancelled:
        parts.append(f"For {_names(cancelled)}, open paths happen to cancel in this one world.")
    return headline, " ".join(parts), footnote


def _names(cells: list[Any]) -> str:
    return listed(cell.term for cell in cells)


def _coverages(cells: list[Any]) -> str:
    return listed(f"{percent(cell.coverage)} for {cell.term}'s row" for cell in cells)


def _be(cells: list[Any]) -> str:
    return "is" if len(cells) == 1 else "are"
