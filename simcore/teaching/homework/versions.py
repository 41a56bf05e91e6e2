"""Where students' graphs come from: versions of an author's graph, or graphs drawn at random."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, count

from numpy.random import Generator

from simcore.graphs.diagram import Diagram
from simcore.graphs.layout import Point, layout
from simcore.graphs.verdicts import reachable
from simcore.teaching.homework.world import Names, World

MOST_KEPT = 7  # variables in a version of a larger graph
MOST_ARROWS = 10  # in a random graph
LETTERS = ("P", "Q", "R", "S")  # none can be taken for an option's letter
# The corners of a convex figure, so that no arrow passes over a variable.
ENDS = {"X": (0, 0.58), "Y": (1, 0.58)}
ABOVE, BELOW = ((0.14, 0.1), (0.5, -0.1), (0.86, 0.1)), ((0.3, 1), (0.7, 1))


def some(rng: Generator, items: Sequence[str], size: int) -> Names:
    """Up to `size` of them, in a random order."""
    return tuple(items[i] for i in rng.permutation(len(items))[:size])


def with_hidden_cause(world: World, ends: Names) -> World:
    taken = {*world.places, *world.hidden}
    name = next(name for i in count(1) if (name := f"U{i}" if i > 1 else "U") not in taken)
    arrows = {**world.arrows, **{(name, end): 1.0 for end in ends}}
    return replace(world, arrows=arrows, hidden=(*world.hidden, name))


def world_of(diagram: Diagram) -> World:
    arrows = {(link.source, link.target): 1.0 for link in diagram.links if not link.both}
    world = World(layout(diagram), arrows, diagram.having("latent"), diagram.the("outcome"), "")
    for link in diagram.links:
        if link.both:
            world = with_hidden_cause(world, (link.source, link.target))
    return world


def varied(rng: Generator, world: World) -> World:
    """A small part of the graph around the term and the outcome, less some arrows, perhaps with new hidden causes."""
    kept = _part(rng, world)
    pairs = [name for name in world.hidden if name not in world.places and world.dag.children[name] <= kept]
    inside = [edge for edge in world.arrows if kept.issuperset(edge)]
    share = min(rng.choice([1, 0.8, 0.6]), MOST_ARROWS / max(len(inside), 1))
    version = replace(
        world,
        places={name: place for name, place in world.places.items() if name in kept},
        arrows={edge: 1.0 for edge in inside if rng.random() < share},
        hidden=tuple(name for name in world.hidden if name in kept),
    )
    confounded = [tuple(sorted(world.dag.children[name])) for name in some(rng, pairs, 3) if rng.random() < share]
    measured = [world.term, world.outcome, *version.candidates]
    added = [some(rng, measured, 2) for _ in range(rng.integers(3))]
    if len(added) == 2 and rng.random() < 0.5:  # M-bias, so that adjusting for everything is not always right
        added = [(end, middle) for middle in some(rng, version.candidates, 1) for end in (world.term, world.outcome)]
    for ends in list(dict.fromkeys([*confounded, *(tuple(sorted(ends)) for ends in added)]))[:3]:
        version = with_hidden_cause(version, ends)
    return version


def _part(rng: Generator, world: World) -> set[str]:
    if len(world.places) <= MOST_KEPT:
        return set(world.places)
    kept, dag = {world.term, world.outcome}, world.dag
    while len(kept) < MOST_KEPT:
        causes = kept.union(name for here in kept for name in dag.parents[here] if name not in world.places)
        near = [name for here in causes for name in dag.parents[here] | dag.children[here]]
        near = sorted(name for name in near if name in world.places and name not in kept)
        if not near:
            break
        kept.add(near[rng.integers(len(near))])  # the more arrows to those kept, the likelier
    return kept


def random_world(rng: Generator, measured: int, after: int) -> World:
    """X, Y, `measured` other variables, and often a hidden cause U. Up to `after` of them come after X."""
    while True:
        letters = some(rng, LETTERS, measured)
        late = letters[: rng.integers(after + 1)]
        last = (*late, "Y") if rng.random() < 0.5 else some(rng, (*late, "Y"), after + 1)
        order = (*letters[len(late) :], "X", *last)
        edges = [edge for edge in combinations(order, 2) if rng.random() < (0.85 if edge == ("X", "Y") else 0.5)]
        hidden = ("U",) if rng.random() < 0.7 else ()
        edges += [(name, end) for name in hidden for end in some(rng, (*order, "Y"), 2)]
        if len(set(edges)) < len(edges) or len(edges) > MOST_ARROWS:
            continue
        early = (*hidden, *letters[len(late) :])
        places: dict[str, Point] = dict(zip(late, BELOW, strict=False))
        free = [*(ABOVE[i] for i in rng.permutation(len(ABOVE))), *BELOW[len(late) :]]
        places |= dict(zip(early, free, strict=False))
        world = World(ENDS | places, dict.fromkeys(edges, 1.0), hidden, "Y", "X")
        near = {name: world.dag.parents[name] | world.dag.children[name] for name in world.places}
        if world.dag.on_causal_paths("X", "Y") and len(reachable(near, ["Y"])) == len(near):
            return world
