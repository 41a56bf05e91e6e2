"""The picture and the words that a lesson file gets without asking."""

import math
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from simcore.graphs.layout import label, picture_size, pinned
from simcore.render import markdown
from simcore.render.graph import graph_svg
from simcore.render.html import PARTS
from simcore.studies.own_graph import OwnGraph
from simcore.studies.performance import Cell
from simcore.teaching import coverage, graph_screen, r_script, verdicts
from simcore.teaching.coverage import Conclusion, Score
from simcore.teaching.handout import Takeaway
from simcore.teaching.lesson import Values
from simcore.teaching.lesson_file.quotes import MEASURES, Prose, Results
from simcore.teaching.lesson_file.stage import Position
from simcore.teaching.lesson_file.study import BOXES, BoxedGraph, switched, ticks_at
from simcore.teaching.live import LiveHtml
from simcore.teaching.page import Page
from simcore.teaching.screen import Screen
from simcore.teaching.wording import listed, percent, shortlist

LONGEST_PATH = 70  # characters. The picture shows a longer one better
ROOMY = 4  # panels
Written = tuple[list[Position], Prose, Prose]  # where an author's conclusion stands, its headline and its text


def score(cell: Cell, study: BoxedGraph) -> Score:
    """It names the truth only where there is room. The conclusion's footnote always does."""
    found = graph_screen.score(cell, study.variants[ticks_at(vars(cell))])
    return found if len(study.panels) <= ROOMY else found._replace(against="")


def picture(boxes: int, study: BoxedGraph, cells: list[Cell]) -> LiveHtml:
    """It needs no cells. Positions come from the whole graph, so that a box moves nothing."""
    whole, pictures = pinned(study.whole, {}), {}
    size, exposure, outcome = picture_size(whole, 300), whole.the("exposure"), whole.the("outcome")
    legend = "Square: adjusted. Orange: bias."
    if any(link.beta is None for link in whole.links):
        legend += " Made-up weights."
    for ticks, variant in study.variants.items():
        path = variant.dag.verdict(exposure, outcome, variant.panels).path
        about = f"The causal graph. {f'The path {path} is open.' if path else 'No biasing path is open.'}"
        svg = graph_svg(switched(whole, study.switches, ticks), about, *verdicts.lit(exposure, variant), size)
        pictures[ticks[:boxes]] = PARTS.captioned(svg, legend)
    return LiveHtml.of(BOXES[:boxes], pictures)  # type: ignore[arg-type]


def conclude(written: Sequence[Written], cells: list[Cell], study: BoxedGraph) -> Conclusion:
    """The first cell is the exposure's."""
    cell, variant = cells[0], study.variants[ticks_at(vars(cells[0]))]
    footnote = graph_screen.footnote(cell, variant)
    for places, *texts in written:
        if here := next((at for at in places if at["n"] == cell.n and ticks_at(at) == ticks_at(vars(cell))), None):
            results = Results(cell.everywhere)
            lead, detail = (markdown.inline(text.markdown(results, here)) for text in texts)
            return Conclusion(lead, detail, footnote)
    limit, truth = (MEASURES[name].words(cell) for name in ("limit", "truth"))
    headline, effect = f"The estimate for {label(cell.term)} settles", f"its {study.against} effect"
    if not cell.limit_abs_error:
        headline += f" on {effect}, {truth}."
    else:
        headline += f" very near {effect}, {truth}." if limit == truth else f" on {limit}, but {effect} is {truth}."
    seen = f"{coverage.opening(cell)} its coverage is {percent(cell.coverage)}."
    return Conclusion(
        headline, f"{_why(variant)} {coverage.not_enough(cell) if coverage.too_few(cell) else seen}", footnote
    )


def _why(study: OwnGraph) -> str:
    row = study.rows[0]
    if path := row.verdict.path:
        named = f"The path {path}" if len(str(path)) <= LONGEST_PATH else "The orange path"
        harmless = math.isclose(row.limit, getattr(row, f"{study.against}_effect"), abs_tol=1e-12)
        return f"{named} is open{', but these very weights leave no bias' if harmless else ''}."
    reasons = []
    if row.verdict.kind == "direct" and study.against == "total":
        held = shortlist(list(map(label, row.verdict.mediators)), 3)
        reasons.append(f"Holding {held} fixed leaves out any effect that passes through.")
    if row.limit != row.direct_effect:
        reasons.append("Binary variables bend the relations, which a straight line cannot follow.")
    return " ".join(reasons) or "No biasing path is open."


def story(prose: Prose, opening: Position, page: Page) -> None:
    page.html(page.compute(_told, prose, opening, page.screen, key=(page.lesson, page.study)))


def _told(prose: Prose, opening: Position, screen: Screen) -> Markup:
    return PARTS.story(markdown.paragraphs(prose.markdown(Results(Cell.all_of(screen.summary())), opening)))


def process(study: BoxedGraph) -> str:
    variant = study.only
    weights = "; ".join(f"{link} = {link.beta:g}" for link in variant.diagram.links)
    binary = " For a binary one, the sum is its log-odds." if variant.diagram.model.binary_nodes else ""
    text = [
        f"Each{' continuous' if binary else ''} variable is a weighted sum of its causes, plus normal noise.{binary}"
    ]
    text += [f"The weights are {weights}."] if weights else []
    if made_up := [str(link) for link in study.whole.links if link.beta is None]:
        text.append(f"The lesson gives no beta for {shortlist(made_up)}, so we made one up.")
    return " ".join([*text, *verdicts.reading_notes(study.whole), *verdicts.method_notes(variant)])


def estimand(study: BoxedGraph) -> str:
    return f"Each term's {study.against} effect on {study.whole.the('outcome')}."


def methods(study: BoxedGraph) -> str:
    return f"Least squares of {study.whole.the('outcome')} on {listed(study.only.panels)}."


def rows(study: BoxedGraph) -> Markup:
    """What each row means at one position, and how the data are made."""
    return graph_screen.explained(study.only) + PARTS.paragraph(process(study), "The data.")


def script(study: BoxedGraph, values: Values) -> str:
    return r_script.of_graph(study.only)


def take_away(taken: Takeaway, summary: pd.DataFrame, values: Values) -> Takeaway:
    """The code is that of the one graph that the boxes choose."""
    return graph_screen.with_verdicts(replace(taken, study=taken.study.only), summary, values)
