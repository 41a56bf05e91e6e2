"""The your-graph page: the picture, and a card for each row."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from simcore.core.inputs import InputError
from simcore.graphs.diagram import Diagram
from simcore.graphs.layout import picture_size
from simcore.graphs.paths import Edge
from simcore.graphs.reader import read_graph
from simcore.render.graph import graph_svg
from simcore.render.html import macros
from simcore.studies.own_graph import OwnGraph, Row
from simcore.teaching import graph_screen, verdicts
from simcore.teaching.lesson import SIZES
from simcore.teaching.screen import MOST_PANELS
from simcore.teaching.wording import listed

LARGE = 150  # variables and arrows together

parse = lru_cache(maxsize=16)(read_graph)


@lru_cache(maxsize=16)
def page_study(diagram: Diagram, n: int, replicates: int, **settings: Any) -> OwnGraph:
    """The study for every stop of the slider, with fewer replicates where they would keep a visitor waiting."""
    least = len(diagram.terms) + 2
    study = OwnGraph(diagram, n=[max(least, SIZES[0])], replicates=1, **settings)
    study = replace(study, n=[size for size in sorted({*SIZES, n}) if least <= size <= graph_screen.largest_n(study)])
    return replace(study, replicates=graph_screen.affordable(replicates, study.seconds))


def picture(diagram: Diagram, effect: Collection[Edge] = (), bias: Collection[Edge] = ()) -> Markup:
    description = "Your graph. Its variables and arrows are buttons."
    return graph_svg(diagram, description, effect, bias, picture_size(diagram, 400), editable=True)


def still_picture(diagram: Diagram) -> Markup:
    """Drawn tight, so that its names can be read in a thumbnail."""
    return graph_svg(diagram, "The causal graph.", size=picture_size(diagram, 180))


def cards(study: OwnGraph, chosen: Row, notes: Sequence[str]) -> Markup:
    titles = {row.term: verdicts.brief(row) for row in study.rows} | {chosen.term: verdicts.title(chosen)}
    rows = [(row.term, verdicts.kind(row), titles[row.term], verdicts.figures(row, study)) for row in study.rows]
    sets = [
        (listed(names) if names else f"Regress on {chosen.term} alone", names)
        for names in chosen.minimal_sets
        if names or len(rows) > 1
    ]
    meaning, remedy, decline = (say(chosen, study) for say in (verdicts.meaning, verdicts.remedy, verdicts.decline))
    made_up = any(link.beta is None for link in study.diagram.links)
    return macros("lessons/your_graph/cards.html").cards(
        notes, made_up, rows, chosen.term, meaning, remedy, sets, decline
    )


@dataclass(frozen=True)
class Board:
    """What the page can show for a text: as much as is valid, and the problem with the rest."""

    diagram: Diagram | None = None
    picture: str = ""
    problem: str = ""
    study: OwnGraph | None = None
    cards: str = ""
    panels: tuple[str, ...] = ()  # the terms to chart, if the chosen one is not among the first that fit


def board(text: str, term: str, n: int, replicates: int, level: float, against: str) -> Board:
    diagram = None
    try:
        diagram = parse(text)
        # Everyone with an equal graph shares the study and all that is made from it, so it holds no one's remarks.
        study = page_study(replace(diagram, notes=(), comments=()), n, replicates, level=level, against=against)
        row = next((row for row in study.rows if row.term == term), study.rows[0])
    except InputError as error:
        return Board(diagram, picture(diagram) if diagram else "", str(error))
    first = study.regression.terms[:MOST_PANELS]
    panels = () if row.term in first else (*first[:-1], row.term)
    lit = picture(study.diagram, *verdicts.lit(row.term, study))
    html = cards(study, row, verdicts.reading_notes(diagram))
    return Board(diagram, lit, "", study, html, panels)


def is_large(text: str) -> bool:
    """Whether a graph may take long to work through. A few words can stand for thousands of arrows."""
    try:
        model = parse(text).model
    except InputError:
        return False
    return len(model.nodes) + len(model.arrows) > LARGE or len(model.binary_nodes) > 1
