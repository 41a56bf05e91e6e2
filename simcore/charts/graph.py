"""A causal graph as SVG. The page's stylesheet gives it its colours."""

from collections.abc import Collection, Mapping
from html import escape

import numpy as np

from simcore.graphs.model import StructuralModel
from simcore.graphs.paths import Edge

RADIUS = 18
MARGIN = np.array([RADIUS + 4, RADIUS + 12])
BENDS = np.concatenate([np.arange(0, 0.6, 0.04), -np.arange(0.04, 0.6, 0.04)])  # outwards first
_ALONG = np.linspace(0, 1, 61)[:, None]

Layout = Mapping[str, tuple[float, float]]


def graph_svg(
    model: StructuralModel,
    layout: Layout,
    description: str,
    adjusted: Collection[str] = (),
    effect: Collection[Edge] = (),
    bias: Collection[Edge] = (),
) -> str:
    """Hidden nodes are dashed, adjusted ones square, and arrows that are zero dotted. `effect` and `bias` light up."""
    points = {name: np.array(layout[name], float) for name in model.names}
    corner = np.min(list(points.values()), axis=0) - MARGIN
    size = np.max(list(points.values()), axis=0) + MARGIN - corner
    plain, lit = [], []
    for arrow in model.arrows:
        edge = arrow.source, arrow.target
        others = np.array([point for name, point in points.items() if name not in edge]).reshape(-1, 2)
        shape = _arrow(points[arrow.source], points[arrow.target], others, corner, corner + size)
        zero = " zero" if not (arrow.coefficient or arrow.spread) else ""
        if edge in bias or edge in effect:
            lit.append(f'<g class="arrow {"bias" if edge in bias else "effect"}{zero}">{shape}</g>')
        else:
            plain.append(f'<g class="arrow{zero}">{shape}</g>')
    nodes = []
    for node in model.nodes:
        x, y = points[node.name] - RADIUS
        nodes.append(
            f'<g class="node{" hidden" * node.hidden}"><rect x="{x:g}" y="{y:g}" width="{2 * RADIUS}" '
            f'height="{2 * RADIUS}" rx="{6 if node.name in adjusted else RADIUS}"/>'
            f'<text x="{x + RADIUS:g}" y="{y + RADIUS:g}">{escape(node.name)}</text></g>'
        )
    box = " ".join(f"{number:g}" for number in (*corner, *size))
    body = "".join(plain + lit + nodes)
    return f'<svg class="nl-graph" viewBox="{box}" role="img" aria-label="{escape(description)}">{body}</svg>'


def _arrow(start: np.ndarray, end: np.ndarray, others: np.ndarray, low: np.ndarray, high: np.ndarray) -> str:
    """The straightest curve that stays clear of the other nodes and inside the picture, with its head."""
    across = (end - start)[::-1] * [1, -1]
    across *= np.copysign(1, across @ (start + end - low - high))
    controls = ((start + end) / 2 + BENDS[:, None] * across)[:, None]
    curves = (1 - _ALONG) ** 2 * start + 2 * _ALONG * (1 - _ALONG) * controls + _ALONG**2 * end  # (bends, points, 2)
    clearance = np.linalg.norm(curves[:, :, None] - others, axis=-1).min(axis=(1, 2), initial=RADIUS + 9)
    inside = ((curves >= low) & (curves <= high)).all(axis=(1, 2))
    best = np.argmax(np.where(inside, clearance, -1))
    curve = curves[best]

    def edge_of(centre: np.ndarray, gap: float) -> np.ndarray:
        towards = curve[np.abs(np.linalg.norm(curve - centre, axis=1) - gap).argmin()] - centre
        return centre + gap * towards / (np.linalg.norm(towards) or 1)

    tail, neck, tip = edge_of(start, RADIUS + 2), edge_of(end, RADIUS + 12), edge_of(end, RADIUS + 4)
    middle = (tail + neck) / 2
    chord = (neck - tail) / (np.linalg.norm(neck - tail) or 1)
    bulge = curve[np.abs((curve - middle) @ chord).argmin()] - middle
    control = middle + 2 * (bulge - (bulge @ chord) * chord)
    side = (tip - neck)[::-1] * [0.45, -0.45]

    def at(*places: np.ndarray) -> str:
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in places)

    return f'<path d="M{at(tail)}Q{at(control, neck)}"/><polygon points="{at(tip, neck + side, neck - side)}"/>'
