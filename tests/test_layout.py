import re
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.dag import random_graph
from simcore import read_graph
from simcore.graphs import arrange
from simcore.graphs.layout import layout, pinned
from simcore.lessons.your_graph.board import picture

ROOM = np.array([515, 340])  # for the picture, in pixels, at 1280×720


def drawn(diagram):
    """Each node's centre and size, in pixels, and the size of its type."""
    svg = picture(diagram)
    scale = min(ROOM / np.array(re.search(r'viewBox="\S+ \S+ (\S+) (\S+)"', svg).groups(), float))
    nodes = re.findall(r'translate\((\S+),(\S+)\).*?width="(\S+)" height="(\S+)"', svg)
    return *np.hsplit(scale * np.array(nodes, float), 2), 21 * scale


def chain(count, stem="v"):
    return " -> ".join(f"{stem}{i}" for i in range(count))


@pytest.mark.parametrize(
    ("text", "least_type"),
    [
        (chain(12), 16),
        (chain(12, "blood_pressure_"), 11),
        (chain(40), 11),
        ("X -> Y; {a b c d e f g h i j} -> {X Y}", 16),
        (random_graph(1, 12, 50, 10), 16),
        (random_graph(1, 40, 80, 10), 11),
    ],
    ids=["chain", "long names", "long chain", "fan", "dense", "large"],
)
def test_a_graph_without_positions_fills_the_picture_in_type_that_can_be_read(text, least_type):
    centres, sizes, type_size = drawn(read_graph(text))
    assert type_size >= least_type
    assert ((centres + sizes / 2).max(axis=0) - (centres - sizes / 2).min(axis=0) > 0.7 * ROOM).all()


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(3, 40), st.sampled_from(["v", "income_", "A_VERY_LONG_NAME_"]), st.data())
def test_nodes_never_overlap_and_writing_their_positions_down_moves_none(seed, count, stem, data):
    arrows = data.draw(st.integers(0, min(80, count * (count - 1) // 2)))
    longer = data.draw(st.sampled_from([r"v(?=\d)", r"v(?=1\b)"]))  # every name, or just one
    diagram = read_graph(re.sub(longer, stem, random_graph(seed, count, arrows, 1)))
    centres, sizes, _ = drawn(diagram)
    for i, j in combinations(range(count), 2):
        assert (abs(centres[i] - centres[j]) > (sizes[i] + sizes[j]) / 2).any()
    assert drawn(pinned(diagram, {}))[0] == pytest.approx(centres, abs=8)


def test_a_short_chain_runs_from_left_to_right():
    places = layout(read_graph("Y; M; X; X -> M -> Y"))
    assert places["X"][0] < places["M"][0] < places["Y"][0]


def test_the_search_ends_only_when_no_exchange_would_help():
    rng = np.random.default_rng(1)
    arrows, costs = np.triu(rng.random((9, 9)) < 0.4, 1).astype(float), rng.integers(1, 50, (9, 9)) * (1 - np.eye(9))

    def cost(order):
        return sum(costs[order[i], order[j]] for i, j in np.argwhere(arrows))

    found = arrange._improved(np.arange(9), arrows, costs, 1000)
    assert cost(found) < cost(np.arange(9))
    for i, j in combinations(range(9), 2):
        other = found.copy()
        other[[i, j]] = found[[j, i]]
        assert cost(other) >= cost(found)
