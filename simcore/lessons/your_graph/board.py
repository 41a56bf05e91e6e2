"""The your-graph page: the picture, and a card for each row."""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from html import escape
from typing import Any

from markupsafe import Markup

from simcore.core.inputs import InputError
from simcore.graphs.diagram import Diagram
from simcore.graphs.layout import layers
from simcore.graphs.paths import Edge
from simcore.graphs.reader import read_graph
from simcore.lessons.your_graph import verdicts
from simcore.lessons.your_graph.study import OwnGraph, Row
from simcore.render.graph import LONGEST_LABEL, graph_svg, least_width
from simcore.render.intervals import DRAWN
from simcore.teaching.lesson import SIZES
from simcore.teaching.screen import MOST_PANELS
from simcore.teaching.wording import listed

MOST_BUTTONS = 6
LARGEST_N_BY_ROWS = 5000
PAGE_SECONDS = 3.0
LARGE = 150  # variables and arrows together

parse = lru_cache(maxsize=16)(read_graph)


@lru_cache(maxsize=16)
def page_study(diagram: Diagram, n: int, replicates: int, **settings: Any) -> OwnGraph:
    """The study for every stop of the slider, with fewer replicates where they would keep a visitor waiting."""
    least = len(diagram.terms) + 2
    study = OwnGraph(diagram, n=[max(least, SIZES[0])], replicates=1, **settings)
    most = SIZES[-1] if study.regression.route == "direct" else LARGEST_N_BY_ROWS
    study = replace(study, n=[size for size in sorted({*SIZES, n}) if least <= size <= most])
    return replace(study, replicates=min(replicates, max(DRAWN, int(round(PAGE_SECONDS / study.seconds, -1)))))


def picture_size(diagram: Diagram) -> tuple[float, float]:
    names = [v.name for v in diagram.variables]
    pitch = 70 + 9 * min(LONGEST_LABEL, max(map(len, names)))
    if any(v.pos for v in diagram.variables):
        width = max(400, 0.85 * pitch * math.sqrt(len(names)))
        return width, max(260, width * 0.7)
    columns = layers(diagram)
    height = max(280, 62 * max(map(len, columns)), 22 * len(columns))
    return max(400, 50 * (len(columns) - 1), min(pitch * (len(columns) - 1), least_width(diagram, height))), height


def picture(diagram: Diagram, effect: Collection[Edge] = (), bias: Collection[Edge] = ()) -> str:
    description = "Your graph. Its variables and arrows are buttons."
    return graph_svg(diagram, description, effect, bias, picture_size(diagram), editable=True)


def still_picture(diagram: Diagram) -> Markup:
    return graph_svg(diagram, "The causal graph.", size=picture_size(diagram))


def lit_picture(study: OwnGraph, row: Row) -> str:
    """The picture with a row's causal paths and its open biasing path lit."""
    causal = study.dag.on_causal_paths(row.term, study.regression.outcome)
    effect = frozenset(edge for edge in study.dag.edges if edge[1] in causal and edge[0] in {row.term, *causal})
    return picture(study.diagram, effect, frozenset(row.verdict.path.edges if row.verdict.path else ()))


def _button(label: str, *action: object, pressed: bool | None = None) -> str:
    state = "" if pressed is None else f' aria-expanded="{str(pressed).lower()}"'
    return f'<button data-action="{escape(json.dumps(action))}"{state}>{label}</button>'


def cards(study: OwnGraph, chosen: Row, notes: Sequence[str]) -> str:
    """The notes, then a card for each row. The chosen one is open."""
    if verdicts.made_up(study.diagram):
        origin, stamp = "Where an arrow has no beta, we made one up.", "<small>From made-up coefficients</small>"
    else:
        origin, stamp = "Numbers follow from the betas, not from data.", ""
    parts = [f'<p class="nl-card-notes">{escape(" ".join([*notes, origin]))}</p>']
    for row in study.rows:
        body = _button(f"<b>{escape(row.term)}</b>: {verdicts.title(row)}", "term", row.term, pressed=row is chosen)
        figures = (
            f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in verdicts.figures(row, study).items()
        )
        body += f"<dl>{''.join(figures)}</dl>{stamp}"
        if row is chosen:
            body += f"<p>{escape(verdicts.meaning(row, study))}</p>"
            body += f"<p>{escape(verdicts.remedy(row, study))}</p>"
            buttons = [
                _button(escape(listed(names) if names else f"Regress on {row.term} alone"), "regress", row.term, names)
                for names in row.minimal_sets
                if names or len(study.regression.terms) > 1
            ]
            body += f'<p class="sets">{"".join(buttons[:MOST_BUTTONS])}</p>'
            if rest := buttons[MOST_BUTTONS:]:
                body += f'<details><summary>{len(rest)} more</summary><p class="sets">{"".join(rest)}</p></details>'
            body += f"<p>{escape(verdicts.decline(row, study))}</p>"
        parts.append(f'<div class="nl-card {verdicts.kind(row)}">{body}</div>')
    return "".join(parts)


@dataclass(frozen=True)
class Board:
    """What the page can show for a text: as much as is valid, and the problem with the rest."""

    diagram: Diagram | None = None
    picture: str = ""
    problem: str = ""
    study: OwnGraph | None = None
    cards: str = ""
    panels: tuple[str, ...] = ()  # the terms to chart, if the chosen one is not among the first that fit
    notes: tuple[str, ...] = ()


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
    html = cards(study, row, verdicts.reading_notes(diagram))
    return Board(diagram, lit_picture(study, row), "", study, html, panels, tuple(verdicts.method_notes(study)))


def is_large(text: str) -> bool:
    """Whether a graph may take long to work through. A few words can stand for thousands of arrows."""
    try:
        model = parse(text).model
    except InputError:
        return False
    return len(model.nodes) + len(model.arrows) > LARGE or len(model.binary_nodes) > 1
