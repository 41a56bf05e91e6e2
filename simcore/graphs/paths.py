"""The paths along which a regression coefficient picks up something other than an effect."""

from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise

Edge = tuple[str, str]


@dataclass(frozen=True)
class Path:
    nodes: tuple[str, ...]
    forward: tuple[bool, ...]  # for each step, whether it follows its arrow

    @property
    def edges(self) -> list[Edge]:
        return [(a, b) if along else (b, a) for (a, b), along in zip(pairwise(self.nodes), self.forward, strict=True)]

    @property
    def colliders(self) -> list[str]:
        """The nodes where two arrowheads meet."""
        turns = zip(self.nodes[1:-1], pairwise(self.forward), strict=True)
        return [node for node, (into, onward) in turns if into and not onward]

    def __str__(self) -> str:
        steps = zip(self.forward, self.nodes[1:], strict=True)
        return self.nodes[0] + "".join(f" {'→' if along else '←'} {node}" for along, node in steps)


def biasing_path(edges: Iterable[Edge], term: str, outcome: str, adjusted: Collection[str]) -> Path | None:
    """A shortest open route from `term` to `outcome` that somewhere runs against an arrow, if there is one.

    A route is open when the adjusted nodes on it are exactly its colliders. It may go down to an adjusted descendant
    and come back, which is how adjusting for one opens a collider or distorts a causal path. With no such route, the
    term's coefficient is its effect with the adjusted nodes held fixed.
    """
    steps: dict[str, list[tuple[str, bool]]] = {term: []}
    for source, target in edges:
        steps.setdefault(source, []).append((target, True))
        steps.setdefault(target, []).append((source, False))
    queue, seen = deque([Path((term,), ())]), set()
    while queue:
        path = queue.popleft()
        here = path.nodes[-1]
        for node, along in steps[here]:
            collider = here != term and path.forward[-1] and not along
            if node == term or (here != term and collider != (here in adjusted)):
                continue
            longer = Path((*path.nodes, node), (*path.forward, along))
            causal = all(longer.forward)
            if node == outcome and not causal:
                return longer
            if (node, along, causal) not in seen:
                seen.add((node, along, causal))
                queue.append(longer)
    return None
