"""What a regression coefficient means, and what would have to be adjusted for, from the arrows alone."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from simcore.graphs.paths import Edge, Path, biasing_path

Kind = Literal["total", "direct", "biased"]
MOST_SETS = 100


def reachable(steps: Mapping[str, Collection[str]], start: Iterable[str], avoiding: Collection[str] = ()) -> set[str]:
    """`start`, and all that its steps lead to without entering `avoiding`."""
    found = set(start)
    frontier = found
    while frontier := {node for here in frontier for node in steps[here]}.difference(found, avoiding):
        found |= frontier
    return found


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    path: Path | None  # for a biased term, one route by which the bias comes
    mediators: tuple[str, ...]  # the other terms that lie on its causal paths


class Dag:
    def __init__(self, edges: Iterable[Edge]) -> None:
        self.edges = list(edges)
        self.parents: dict[str, set[str]] = defaultdict(set)
        self.children: dict[str, set[str]] = defaultdict(set)
        for source, target in self.edges:
            self.parents[target].add(source)
            self.children[source].add(target)

    def on_causal_paths(self, term: str, outcome: str) -> set[str]:
        """The nodes after `term` on its directed paths to the outcome, which is one of them if there is any."""
        return (reachable(self.children, [term]) & reachable(self.parents, [outcome])) - {term}

    def verdict(self, term: str, outcome: str, terms: Iterable[str]) -> Verdict:
        """`total` when the other terms are a valid adjustment set, by the complete criterion: they leave no non-causal
        route open, and none is on or below a causal path. `direct` when only the second part fails."""
        others, causal = [other for other in terms if other != term], self.on_causal_paths(term, outcome)
        path = biasing_path(self.edges, term, outcome, set(others))
        unbiased: Kind = "total" if reachable(self.children, causal).isdisjoint(others) else "direct"
        return Verdict("biased" if path else unbiased, path, tuple(other for other in others if other in causal))

    def minimal_sets(self, term: str, outcome: str, observed: Collection[str]) -> tuple[list[list[str]], bool]:
        """The minimal adjustment sets for the term's total effect, smallest first, and whether there are more.

        [[]] means that nothing is needed, and [] that no set exists. They are the minimal separators of term and
        outcome in the moral graph of their ancestors, once the first arrow of each causal path is cut.
        """
        causal = self.on_causal_paths(term, outcome)
        ancestors = reachable(self.parents, [term, outcome])
        allowed = ancestors.intersection(observed) - reachable(self.children, causal) - {term, outcome}
        near: dict[str, set[str]] = {node: set() for node in ancestors}
        for node in ancestors:
            family = {node} | self.parents[node] - ({term} if node in causal else set())
            for member in family:
                near[member] |= family
        for node in ancestors - allowed - {term, outcome}:  # what cannot be adjusted for joins its neighbours
            neighbours = near.pop(node) - {node}
            for neighbour in neighbours:
                near[neighbour] = (near[neighbour] | neighbours) - {node}

        def separator(blocked: set[str]) -> tuple[int, list[str]]:
            """The part of `blocked` that the outcome's side of the graph touches, after its size for the heap."""
            side = reachable(near, [outcome], avoiding=blocked)
            found = sorted(node for node in blocked if not near[node].isdisjoint(side))
            return len(found), found

        if outcome in near[term]:
            return [], False
        waiting, sets = [separator(near[term])], list[list[str]]()
        seen = {tuple(waiting[0][1])}
        while waiting and len(sets) < MOST_SETS:
            _, current = heapq.heappop(waiting)
            sets.append(current)
            for node in current:  # push the separator past this node, towards the outcome
                if len(seen) <= MOST_SETS and outcome not in near[node]:
                    pushed = separator(near[node].union(current))
                    if tuple(pushed[1]) not in seen:
                        seen.add(tuple(pushed[1]))
                        heapq.heappush(waiting, pushed)
        return sorted(sets, key=lambda names: (len(names), names)), bool(waiting)
