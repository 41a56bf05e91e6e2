"""The Table 2 lesson's first screen."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from simcore.charts.graph import graph_svg
from simcore.charts.intervals import interval_data
from simcore.graphs.diagram import Diagram, Role
from simcore.lessons import markup
from simcore.lessons.live import LiveHtml, coverage_data, live_html, sweep
from simcore.lessons.wording import level_percent, listed, percent
from simcore.studies.study import Progress, no_progress
from simcore.studies.table2 import OUTCOME, TREATMENT, Table2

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
        conclusion=live_html(cells, BY, lambda cells: markup.conclusion(*conclude(cells, study.level))),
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


def conclude(cells: list[Any], level: float) -> tuple[str, str, str]:
    """Headline, detail and footnote for one n and condition. Theory says which terms are biased; chance cannot."""
    first = cells[0]
    footnote = markup.about_coverage(level, first, "X never varied")
    if not first.replicates:
        return "No dataset could be fitted.", "Raise the sample size or the number of replicates.", footnote

    sound = [cell for cell in cells if cell.limit_abs_error == 0]
    failing = [cell for cell in cells if markup.biased_and_short(cell, level)]
    lurking = [cell for cell in cells if cell.limit_abs_error > 0 and not markup.biased_and_short(cell, level)]
    headline = f"Trust only the row{'s' * (len(sound) > 1)} for {_names(sound)}." if sound else "Trust no row."
    parts = []
    if sound:
        parts.append(f"At n = {first.n:,} {'its' if len(sound) == 1 else 'their'} coverage is {_coverages(sound)}.")
        if lucky := [cell for cell in sound if not cell.coverage_low <= level <= cell.coverage_high]:
            footnote += f" For {_names(lucky)}, the gap from {level_percent(level)} is this seed's luck."
    if failing:
        parts.append(
            f"{_names(failing)} {_be(len(failing))} biased, with coverage of only {_coverages(failing)}: "
            "more data narrows the intervals around the wrong value."
        )
    if lurking:
        parts.append(f"{_names(lurking)} {_be(len(lurking))} biased{' too' * bool(failing)}, but it does not show yet.")
    return headline, " ".join(parts), footnote


def _names(cells: list[Any]) -> str:
    return listed(cell.term for cell in cells)


def _coverages(cells: list[Any]) -> str:
    return listed(percent(cell.coverage) for cell in cells)


def _be(count: int) -> str:
    return "is" if count == 1 else "are"
