"""A causal graph as SVG. The page's stylesheet gives it its colours."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np
from markupsafe import Markup

from simcore.graphs.diagram import Diagram, LinkKey
from simcore.graphs.layout import RADIUS, Point, half_width, label, layout
from simcore.graphs.paths import Edge
from simcore.render.html import macros

MOST_BENT = 150  # with more arrows than this, all are drawn straight
BENDS = np.concatenate([np.arange(0, 0.6, 0.04), -np.arange(0.04, 0.6, 0.04)])  # outwards first
_ALONG = np.linspace(0, 1, 61)
_TEMPLATE = macros("render/templates/graph.html")
ROLE_WORDS = {"latent": "hidden", "adjusted": "adjusted for", "": "not in the regression"}
Shape = tuple[str, list[str]]  # an arrow's path, and the points of each head


def graph_svg(
    diagram: Diagram,
    description: str,
    effect: Collection[Edge] = (),
    bias: Collection[Edge] = (),
    size: Point = (385, 205),
    editable: bool = False,
) -> Markup:
    """Hidden nodes are dashed, adjusted ones square, and arrows that are zero dotted. `effect` and `bias` light up.

    In an `editable` picture each node and arrow is a button, which ui/web/editor.js brings to life.
    """
    places = {name: complex(x * size[0], y * size[1]) for name, (x, y) in layout(diagram).items()}
    box, shapes = _geometry(tuple(places.items()), tuple(link.key for link in diagram.links), size)
    lights = dict.fromkeys(effect, "effect") | dict.fromkeys(bias, "bias")
    arrows = [
        (link, beta, next((lights[edge] for edge in diagram.edges_of(link) if edge in lights), ""), *shape)
        for link, beta, shape in zip(diagram.links, diagram.coefficients, shapes, strict=True)
    ]
    arrows.sort(key=lambda arrow: arrow[2] != "")  # those that are lit lie on top
    nodes = [
        (v, label(v.name), ROLE_WORDS.get(v.role, v.role), _at(places[v.name]), round(half_width(v.name), 1))
        for v in diagram.variables
    ]
    return _TEMPLATE.graph(description, box, size, arrows, nodes, RADIUS, editable)


def _at(*points: complex) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


@lru_cache(maxsize=64)
def _geometry(
    places: tuple[tuple[str, complex], ...], links: tuple[LinkKey, ...], size: Point
) -> tuple[list[int], list[Shape]]:
    """The view box, and each link's shape. Points are complex numbers."""
    index = {name: i for i, (name, _) in enumerate(places)}
    centres, stretch = np.array([point for _, point in places]), np.array(list(map(half_width, index))) - RADIUS
    left, right = min(0, (centres.real - stretch).min()), max(size[0], (centres.real + stretch).max())
    margin = complex(RADIUS + 8, RADIUS + 12)
    middle, reach = complex(left + right, size[1]) / 2, complex(right - left, size[1]) / 2 + margin

    def distance(points: np.ndarray, nodes: list[int]) -> np.ndarray:
        """From each point to the centre line of each node."""
        offset = points[..., None] - centres[nodes]
        return np.hypot(np.maximum(abs(offset.real) - stretch[nodes], 0), offset.imag)

    def clearest(ends: list[int], controls: np.ndarray) -> complex:
        """The first control point whose curve stays clear of the other nodes and inside the picture."""
        others = [i for i in index.values() if i not in ends]
        for tried in (controls[:1], controls):
            curves = _curve(centres[ends[0]], tried[:, None], centres[ends[1]])[:, ::2]
            clearance = distance(curves, others).min(axis=(1, 2), initial=RADIUS + 9)
            outside = (abs((curves - middle).real) > reach.real) | (abs((curves - middle).imag) > reach.imag)
            clearance[outside.any(axis=1)] = -1
            if clearance.max() == RADIUS + 9:
                break
        return controls[clearance.argmax()]

    shapes = []
    for source, target, both in links:
        ends = [index[source], index[target]]
        start, end = centres[ends]
        halfway, across = (start + end) / 2, (start - end) * 1j
        outwards = across if (across.conjugate() * (halfway - middle)).real >= 0 else -across
        controls = halfway + outwards * (BENDS[abs(BENDS) > 0.17] if both else BENDS)
        control = clearest(ends, controls) if len(links) <= MOST_BENT else controls[0]
        shapes.append(_trimmed(start, control, end, distance(_curve(start, control, end), ends), both))
    corner = middle - reach
    return [round(number) for number in (corner.real, corner.imag, 2 * reach.real, 2 * reach.imag)], shapes


def _curve(start: complex, control: complex | np.ndarray, end: complex) -> np.ndarray:
    return (1 - _ALONG) ** 2 * start + 2 * _ALONG * (1 - _ALONG) * control + _ALONG**2 * end


def _trimmed(start: complex, control: complex, end: complex, gaps: np.ndarray, both: bool) -> Shape:
    """The part of a curve between its two nodes, and its arrowheads. `gaps` are its points' distances from each."""

    def blossom(s: float, t: float) -> complex:
        return (1 - s) * (1 - t) * start + (s + t - 2 * s * t) * control + s * t * end

    def leaving(side: int, gap: float) -> float:
        order = slice(None, None, -1 if side else 1)
        return float(np.interp(gap, np.maximum.accumulate(gaps[order, side]), _ALONG[order]))

    heads = []
    for side in (0, 1) if both else (1,):
        tip, neck = (blossom(t, t) for t in (leaving(side, RADIUS + 4), leaving(side, RADIUS + 12)))
        back = 9 * (neck - tip) / (abs(neck - tip) or 1)
        heads.append(_at(tip, tip + back * (1 + 0.42j), tip + back * (1 - 0.42j)))
    first, last = leaving(0, RADIUS + (8 if both else 2)), leaving(1, RADIUS + 8)
    return f"M{_at(blossom(first, first))}Q{_at(blossom(first, last), blossom(last, last))}", heads
