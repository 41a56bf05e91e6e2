"""Give each node of a graph a slot of its own, so that arrows are short, point one way and seldom cross.

Points are complex numbers, and `arrows[i, j]` is 1 where node i points to node j.
"""

import numpy as np

MOST_STARTS = 24
MOST_WORK = 1e8  # multiplications, of which one exchange takes about the cube of the number of slots
BACKWARD, OVER_A_SLOT, CROSSING = 25, 12, 12  # an arrow to the next slot costs 10


def arrange(arrows: np.ndarray, along: int, across: int) -> np.ndarray:
    """Each node's slot in a staggered grid, where the real axis is the way to point. Causes must come first."""
    line, place = np.divmod(np.arange(along * across), across)
    slots = line + 1j * np.where(line % 2, across - 0.5 - place, place)  # in the order of a snake
    step = slots - slots[:, None]
    is_straight = (step.real == 0) | (step.imag == 0) | (abs(step.real) == 2 * abs(step.imag))
    costs = np.round(10 * abs(step)) + BACKWARD * (1 - np.sign(step.real)) / 2
    costs += OVER_A_SLOT * (is_straight & (abs(step) > 1.5))
    np.fill_diagonal(costs, 0)
    padded, (sources, targets) = np.pad(arrows, (0, len(slots) - len(arrows))), np.nonzero(arrows)

    def cost(order: np.ndarray) -> float:
        starts, ends = order[sources], order[targets]
        return costs[starts, ends].sum() + CROSSING * _crossings(slots[starts], slots[ends])

    exchanges, rng = int(MOST_WORK / len(slots) ** 3), np.random.default_rng(0)
    shuffles = min(MOST_STARTS, exchanges // (4 * len(slots)))
    orders = [np.arange(len(slots)), *(rng.permutation(len(slots)) for _ in range(shuffles))]
    orders = [_improved(order, padded, costs, exchanges) for order in orders]
    return slots[min(orders, key=cost) if shuffles else orders[0]][: len(arrows)]


def _improved(order: np.ndarray, arrows: np.ndarray, costs: np.ndarray, most: int) -> np.ndarray:
    """Exchanges the two nodes that save the most, until none do. An empty slot holds a node with no arrows."""
    for _ in range(most):
        between = costs[order][:, order]
        moved = arrows @ between.T + arrows.T @ between  # [i, j]: the cost of i's arrows, were it in j's slot
        change = moved - moved.diagonal()[:, None] + (arrows + arrows.T) * between
        change = change + change.T
        if change.min() >= 0:
            break
        i, j = divmod(change.argmin(), len(order))
        order[[i, j]] = order[[j, i]]
    return order


def _crossings(starts: np.ndarray, ends: np.ndarray) -> int:
    """Two arrows cross when each has its ends on opposite sides of the other."""
    start_side, end_side = (
        ((points - starts[:, None]) * (ends - starts).conj()[:, None]).imag for points in (starts, ends)
    )
    straddles = start_side * end_side < 0
    return (straddles & straddles.T).sum() // 2
