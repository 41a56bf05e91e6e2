"""The words and the picture on the Table 2 lesson's screen."""

from functools import lru_cache

from markupsafe import Markup

from simcore.graphs.diagram import Diagram, Role
from simcore.graphs.paths import Path
from simcore.graphs.verdicts import Dag
from simcore.lessons.table2.study import OUTCOME, TREATMENT, Table2
from simcore.render.graph import graph_svg
from simcore.render.html import PARTS
from simcore.studies.performance import Cell
from simcore.teaching import coverage
from simcore.teaching.coverage import Conclusion, Score
from simcore.teaching.live import LiveHtml
from simcore.teaching.wording import level_percent, listed, percent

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


def score(cell: Cell, study: Table2) -> Score:
    role = "treatment" if cell.term == TREATMENT else "control"
    return Score(cell.term, coverage.spoiled_by_bias(cell, study.level), role)


def diagram(study: Table2, confounded: bool, term: str = TREATMENT) -> Diagram:
    """The study's graph, as a picture about `term`."""
    roles: dict[str, Role] = {**dict.fromkeys(study.terms, "adjusted"), term: "exposure", OUTCOME: "outcome"}
    return Diagram.of(study.regression(confounded).model, roles, LAYOUT)


def picture(study: Table2, cells: list[Cell]) -> LiveHtml:
    def graph(confounded: bool) -> Markup:
        caused = "W, L, Z and Y" if confounded else "W, L and Y"
        description = f"The causal graph. Hidden U causes {caused}. Hidden V causes J, L and Y."
        svg = graph_svg(diagram(study, confounded), description, [(TREATMENT, OUTCOME)], [("U", "Z")])
        return PARTS.captioned(svg, "Dashed: hidden. Square: control. Dotted: zero. 0/1: binary.")

    return LiveHtml.of(["confounded"], {(confounded,): graph(confounded) for confounded in study.confounded})


def open_path(study: Table2, confounded: bool, term: str) -> Path | None:
    """Arrows whose coefficient is zero carry no bias, so the path avoids them."""
    return _open_paths(study, confounded)[term]


@lru_cache(maxsize=8)
def _open_paths(study: Table2, confounded: bool) -> dict[str, Path | None]:
    arrows = study.regression(confounded).model.arrows
    dag = Dag((arrow.source, arrow.target) for arrow in arrows if arrow.coefficient or arrow.spread)
    return {term: dag.verdict(term, OUTCOME, study.terms).path for term in study.terms}


def conclude(cells: list[Cell], study: Table2) -> Conclusion:
    """The graph says which rows are identified, and theory which are biased. Chance can say neither."""
    treatment, level = cells[0], study.level
    footnote = coverage.footnote(level, treatment, "the row's direct effect", "X never varied")
    if not treatment.replicates:
        return Conclusion("No dataset could be fitted.", "Raise the sample size or the number of replicates.", footnote)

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
        parts.append(f"{coverage.opening(treatment)} coverage is {_coverages(identified)}.")
        off = [cell for cell in identified if percent(cell.coverage) != percent(level)]
        if lucky := [cell for cell in off if not cell.coverage_low <= level <= cell.coverage_high]:
            footnote += f" For {_names(lucky)}, the gap from {level_percent(level)} is this seed's luck."
    if failing:
        parts.append(f"{_names(failing)} {_be(failing)} biased: more data narrows the intervals around wrong values.")
    if lurking:
        unseen = "" if coverage.too_few(treatment) else ", but here that is lost in the noise"
        parts.append(f"{_names(lurking)} {_be(lurking)} biased{unseen}.")
    if cancelled:
        parts.append(f"For {_names(cancelled)}, open paths happen to cancel in this one world.")
    return Conclusion(headline, " ".join(parts), footnote)


def _names(cells: list[Cell]) -> str:
    return listed(cell.term for cell in cells)


def _coverages(cells: list[Cell]) -> str:
    return listed(f"{percent(cell.coverage)} for {cell.term}'s row" for cell in cells)


def _be(cells: list[Cell]) -> str:
    return "is" if len(cells) == 1 else "are"
