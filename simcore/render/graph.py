"""A causal graph as SVG. The page's stylesheet gives it its colours."""

import json
from collections.abc import Collection
from functools import lru_cache
from html import escape

import numpy as np
from markupsafe import Markup

from simcore.graphs.diagram import Diagram
from simcore.graphs.layout import layout
from simcore.graphs.paths import Edge

RADIUS = 18
ARROW_ROOM = 30
LONGEST_LABEL = 20
MOST_BENT = 150  # with more arrows than this, all are drawn straight
BENDS = np.concatenate([np.arange(0, 0.6, 0.04), -np.arange(0.04, 0.6, 0.04)])  # outwards first
_ALONG = np.linspace(0, 1, 61)[:, None]
ROLE_WORDS = {"latent": "hidden", "adjusted": "adjusted for", "": "not in the regression"}


def _label(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}…"


def _stretch(name: str) -> float:
    """How much wider than a circle a node is, on each side."""
    return max(
        0.0, sum(11 if ord(letter) > 0x2E80 else 6.8 if letter.isupper() else 5.3 for letter in _label(name)) - 11
    )


def least_width(diagram: Diagram, height: float) -> float:
    """The width at which an arrow fits between any two nodes that are about level, in a picture of this height."""
    places = layout(diagram)
    points, halves = np.array(list(places.values())), np.array([RADIUS + _stretch(name) for name in places])
    across, down = np.abs(points[:, None] - points).T
    level = (down * height < 2.8 * RADIUS) & (across > 0)
    return float(np.max((halves[:, None] + halves + ARROW_ROOM)[level] / across[level], initial=0))


def graph_svg(
    diagram: Diagram,
    description: str,
    effect: Collection[Edge] = (),
    bias: Collection[Edge] = (),
    size: tuple[float, float] = (385, 205),
    editable: bool = False,
) -> Markup:
    """Hidden nodes are dashed, adjusted ones square, and arrows that are zero dotted. `effect` and `bias` light up.

    In an `editable` picture each node and arrow is a button, which ui/web/editor.js brings to life.
    """
    places = {name: (x * size[0], y * size[1]) for name, (x, y) in layout(diagram).items()}
    box, shapes = _geometry(tuple(places.items()), tuple(link.key for link in diagram.links), size)

    def button(kind: str, identity: object, label: str) -> str:
        attributes = (
            f' data-{kind}="{escape(json.dumps(identity))}" tabindex="0" role="button" aria-label="{escape(label)}"'
        )
        return attributes * editable

    plain, lit, nodes = list[str](), list[str](), list[str]()
    for link, beta, (path, heads) in zip(diagram.links, diagram.coefficients, shapes, strict=True):
        edges = diagram.edges_of(link)
        light = " bias" if any(edge in bias for edge in edges) else " effect" * any(edge in effect for edge in edges)
        grip = f'<title>{escape(f"{link}: {beta:g}")}</title><path class="grip" d="{path}"/>' * editable
        classes, label = f"arrow{light}{' zero' * (beta == 0)}{' both' * link.both}", f"{link}, {beta:g}"
        shape = f'{grip}<path d="{path}"/>{heads}'
        (lit if light else plain).append(f'<g class="{classes}"{button("link", link.key, label)}>{shape}</g>')
    for v in diagram.variables:
        (x, y), half = places[v.name], RADIUS + _stretch(v.name)
        about = ", ".join([v.name, ROLE_WORDS.get(v.role, v.role), *["binary"] * v.binary, *filter(None, [v.label])])
        nodes.append(
            f'<g class="node {v.role}" transform="translate({x:.1f},{y:.1f})"{button("node", v.name, about)}>'
            f'<title>{escape(about)}</title><rect x="{-half:g}" y="{-RADIUS}" width="{2 * half:g}" '
            f'height="{2 * RADIUS}" rx="{5 if v.role == "adjusted" else RADIUS}"/>'
            f"<text>{escape(_label(v.name))}</text></g>"
        )
    return Markup(
        f'<svg class="nl-graph" viewBox="{box}" data-size="{json.dumps(size)}" role="{"group" if editable else "img"}" '
        f'style="--nl-width: {box.split()[2]}px" aria-label="{escape(description)}">'
        f"{''.join(plain + lit + nodes)}</svg>"
    )


@lru_cache(maxsize=64)
def _geometry(
    places: tuple[tuple[str, tuple[float, float]], ...],
    links: tuple[tuple[str, str, bool], ...],
    size: tuple[float, float],
) -> tuple[str, list[tuple[str, str]]]:
    """The view box, and each link's path and heads."""
    index = {name: i for i, (name, _) in enumerate(places)}
    centres, stretch = np.array([point for _, point in places]), np.array([_stretch(name) for name in index])
    margin = np.array([RADIUS + 4, RADIUS + 12])
    low = np.array([min(0, (centres[:, 0] - stretch).min()), 0]) - margin
    high = np.array([max(size[0], (centres[:, 0] + stretch).max()), size[1]]) + margin

    def distance(points: np.ndarray, nodes: list[int]) -> np.ndarray:
        """From each point to the centre line of each node."""
        offset = np.abs(points[..., None, :] - centres[nodes])
        return np.hypot(np.maximum(offset[..., 0] - stretch[nodes], 0), offset[..., 1])

    shapes = []
    for source, target, both in links:
        ends = [index[source], index[target]]
        start, end = centres[ends]
        across = (end - start)[::-1] * [1, -1]
        across *= np.copysign(1, across @ (start + end - low - high))
        others = [i for i in index.values() if i not in ends]
        bends = BENDS[np.abs(BENDS) > 0.17] if both else BENDS
        # The straightest curve that stays clear of the other nodes and inside the picture.
        for tried in (bends[:1], bends) if len(links) <= MOST_BENT else (bends[:1],):
            controls = ((start + end) / 2 + tried[:, None] * across)[:, None]
            curves = (1 - _ALONG) ** 2 * start + 2 * _ALONG * (1 - _ALONG) * controls + _ALONG**2 * end
            clearance = distance(curves[:, ::2], others).min(axis=(1, 2), initial=RADIUS + 9)
            clearance[~((curves >= low) & (curves <= high)).all(axis=(1, 2))] = -1
            if clearance.max() == RADIUS + 9:
                break
        best = clearance.argmax()
        shapes.append(_trimmed(start, controls[best, 0], end, distance(curves[best], ends), both))
    return " ".join(f"{number:g}" for number in (*low, *(high - low))), shapes


def _trimmed(start: np.ndarray, control: np.ndarray, end: np.ndarray, gaps: np.ndarray, both: bool) -> tuple[str, str]:
    """The part of a curve between its two nodes, and its arrowheads. `gaps` are its points' distances from each."""

    def blossom(s: float, t: float) -> np.ndarray:
        return (1 - s) * (1 - t) * start + (s + t - 2 * s * t) * control + s * t * end

    def leaving(side: int, gap: float) -> float:
        order = slice(None, None, -1 if side else 1)
        return float(np.interp(gap, np.maximum.accumulate(gaps[order, side]), _ALONG[order, 0]))

    def at(*points: np.ndarray) -> str:
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)

    heads = ""
    for side in (0, 1) if both else (1,):
        tip, neck = (blossom(t, t) for t in (leaving(side, RADIUS + 4), leaving(side, RADIUS + 12)))
        back = 9 * (neck - tip) / (np.linalg.norm(neck - tip) or 1)
        wing = back[::-1] * [0.42, -0.42]
        heads += f'<polygon points="{at(tip, tip + back + wing, tip + back - wing)}"/>'
    first, last = leaving(0, RADIUS + (8 if both else 2)), leaving(1, RADIUS + 8)
    return f"M{at(blossom(first, first))}Q{at(blossom(first, last), blossom(last, last))}", heads
