"""Where a diagram's variables go, in the unit square. Positions that the author gave are kept."""

from dataclasses import replace

import numpy as np

from simcore.graphs.diagram import Diagram

Point = tuple[float, float]


def frame(diagram: Diagram) -> tuple[np.ndarray, np.ndarray]:
    """The corner and size of the area that holds every `pos`, and `bb`."""
    points = [v.pos for v in diagram.variables if v.pos] + ([diagram.bb[:2], diagram.bb[2:]] if diagram.bb else [])
    low, high = (np.min(points, axis=0), np.max(points, axis=0)) if points else (np.zeros(2), np.ones(2))
    flat = high - low < 1e-9
    return low - flat / 2, high - low + flat


def layout(diagram: Diagram) -> dict[str, Point]:
    corner, size = frame(diagram)
    placed = {v.name: (v.pos - corner) / size for v in diagram.variables if v.pos} or _in_layers(diagram)
    grid = np.stack(np.meshgrid(np.linspace(0, 1, 17), np.linspace(0, 1, 13)), axis=-1).reshape(-1, 2)
    for variable in diagram.variables:
        if variable.name not in placed:  # it gets the emptiest spot
            distances = np.linalg.norm(grid[:, None] - np.array(list(placed.values())), axis=-1)
            placed[variable.name] = grid[distances.min(axis=1).argmax()]
    return {name: (float(x), float(y)) for name, (x, y) in placed.items()}


def layers(diagram: Diagram) -> list[list[str]]:
    """Causes come in earlier layers than their effects."""
    names, depth = {v.name for v in diagram.variables}, dict[str, int]()
    for node in diagram.model.order:
        if node.name in names:
            depth[node.name] = 1 + max(
                (depth.get(parent, -1) for parent, _ in diagram.model.parents[node.name]), default=-1
            )
    return [
        [v.name for v in diagram.variables if depth[v.name] == d] for d in range(max(depth.values(), default=-1) + 1)
    ]


def _in_layers(diagram: Diagram) -> dict[str, np.ndarray]:
    """Left to right. Each variable sits near the mean height of its causes, and layers zigzag so arrows can pass."""
    columns, placed = layers(diagram), dict[str, np.ndarray]()

    def height(name: str) -> float:
        heights = [placed[parent][1] for parent, _ in diagram.model.parents[name] if parent in placed]
        return float(np.mean(heights)) if heights else 0.5

    for i, column in enumerate(columns):
        for j, name in enumerate(sorted(column, key=height)):
            x = i / (len(columns) - 1) if len(columns) > 1 else 0.5
            placed[name] = np.array([x, (j + (0.8 if i % 2 else 0.2)) / len(column)])
    return placed


def pinned(diagram: Diagram, moved: dict[str, Point]) -> Diagram:
    """The diagram with every position written down, so that an edit moves nothing else. `moved` is in the square."""
    corner, size = frame(diagram)
    places = layout(diagram) | moved

    def pos(name: str) -> tuple[float, ...]:
        return tuple(float(f"{value:.4g}") for value in corner + size * np.clip(places[name], 0, 1).round(3))

    variables = [v if v.pos and v.name not in moved else replace(v, pos=pos(v.name)) for v in diagram.variables]
    return replace(diagram, variables=tuple(variables), bb=diagram.bb or tuple(map(float, [*corner, *corner + size])))
