"""Where a diagram's variables go, in the unit square, and the room they need. The author's positions are kept."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from simcore.graphs.arrange import arrange
from simcore.graphs.diagram import Diagram

Point = tuple[float, float]
RADIUS, ARROW_ROOM = 18, 26  # in a picture's units
ASPECT = 1.5  # a picture's width over its height
LONGEST_LABEL = 20


def label(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}…"


def half_width(name: str) -> float:
    """A node is a circle, stretched to hold its label. East Asian letters are the widest."""
    letters = sum(11 if ord(letter) > 0x2E80 else 6.8 if letter.isupper() else 5.3 for letter in label(name))
    return RADIUS + max(0, letters - 11)


def picture_size(diagram: Diagram, least: float) -> Point:
    """The smallest that has room for an arrow between any two nodes, unless their author has heaped them up."""
    places = layout(diagram)
    points, halves = np.array(list(places.values())), np.array(list(map(half_width, places)))
    across, down = np.abs(points[:, None] - points).T + 1e-9
    overhang = 2 * (halves.mean() - RADIUS)  # of the labels, beyond the outermost centres
    side_by_side = (halves[:, None] + halves + ARROW_ROOM) / across
    one_above = ASPECT * (2 * RADIUS + ARROW_ROOM) / down - overhang
    needed = np.triu(np.minimum(side_by_side, one_above), 1).max()
    most = 1.5 * math.sqrt(len(places)) * (2 * halves.mean() + ARROW_ROOM)
    width = max(least, 10 * math.ceil(min(most, needed) / 10))
    return width, round((width + overhang) / ASPECT)


def frame(diagram: Diagram) -> tuple[np.ndarray, np.ndarray]:
    """The corner and size of the area that holds every `pos`, and `bb`."""
    points = [v.pos for v in diagram.variables if v.pos] + ([diagram.bb[:2], diagram.bb[2:]] if diagram.bb else [])
    return _bounds(np.array(points or [(0, 0), (1, 1)]))


def _bounds(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points that lie on one line get an area with that line down its middle."""
    low, size = points.min(axis=0), np.ptp(points, axis=0)
    return np.where(size < 1e-9, low - 0.5, low), np.where(size < 1e-9, 1, size)


@lru_cache(maxsize=16)
def layout(diagram: Diagram) -> dict[str, Point]:
    corner, size = frame(diagram)
    placed = {v.name: (v.pos - corner) / size for v in diagram.variables if v.pos} or _arranged(diagram)
    spots = np.stack(np.meshgrid(np.linspace(0, 1, 17), np.linspace(0, 1, 13)), axis=-1).reshape(-1, 2)
    for variable in diagram.variables:
        if variable.name not in placed:  # it gets the emptiest spot
            offsets = (spots[:, None] - np.array(list(placed.values()))) * _grid(diagram)
            placed[variable.name] = spots[np.linalg.norm(offsets, axis=-1).min(axis=1).argmax()]
    return {name: (float(x), float(y)) for name, (x, y) in placed.items()}


def _grid(diagram: Diagram) -> tuple[int, int]:
    """The columns and rows that fill a picture with slots for its widest node, and leave some spare."""
    slots, widest = 1.1 * len(diagram.variables) + 3, max(half_width(v.name) for v in diagram.variables)
    columns = max(2, round(math.sqrt(slots * ASPECT * (2 * RADIUS + ARROW_ROOM) / (2 * widest + ARROW_ROOM))))
    return columns, math.ceil(slots / columns)


def _arranged(diagram: Diagram) -> dict[str, np.ndarray]:
    """Arrows point to the right, or down where long names leave more rows than columns."""
    hidden = set(diagram.hidden_causes.values())
    index = {name: i for i, name in enumerate(node.name for node in diagram.model.order if node.name not in hidden)}
    arrows = np.zeros((len(index), len(index)))
    for link in diagram.links:
        arrows[index[link.source], index[link.target]] = 1
    columns, rows = _grid(diagram)
    slots = arrange(arrows, max(columns, rows), min(columns, rows))
    points = np.column_stack([slots.real, slots.imag] if columns >= rows else [slots.imag, slots.real])
    corner, size = _bounds(points)
    return dict(zip(index, (points - corner) / size, strict=True))


def pinned(diagram: Diagram, moved: dict[str, Point]) -> Diagram:
    """The diagram with every position written down, so that an edit moves nothing else. `moved` is in the square."""
    corner, size = frame(diagram)
    places = layout(diagram) | moved

    def pos(name: str) -> tuple[float, ...]:
        return tuple(float(f"{value:.4g}") for value in corner + size * np.clip(places[name], 0, 1).round(3))

    variables = [v if v.pos and v.name not in moved else replace(v, pos=pos(v.name)) for v in diagram.variables]
    return replace(diagram, variables=tuple(variables), bb=diagram.bb or tuple(map(float, [*corner, *corner + size])))
