import re

import pytest

from benchmarks.dag import random_graph
from simcore.lessons.gallery import GALLERY
from tests.support import open_page, words

ODD = {
    "no arrows": "X [e]; Y [o]",
    "backwards": "X [e]; Y [o]; Y -> X",
    "all binary": "X [e, binary]; Y [o, binary]; C [a, binary]; C -> X -> Y [beta=9]",
    "hidden cause": 'X [e, pos="1,1"]; Y [o, pos="1,1"]; X <-> Y; X -> Y',
    "many terms": random_graph(1, 70, 200, 60),
}


@pytest.mark.parametrize("graph", ODD.values(), ids=ODD)
@pytest.mark.parametrize(
    "query", [{"n": 50, "level": 0.01, "replicates": 1}, {"n": 10**6, "against": "direct", "replicates": 20}]
)
def test_odd_graphs_read_cleanly_at_the_extremes(graph, query):
    text = words(open_page("your_graph", graph=graph, **query))
    assert "Below half" in text
    assert not re.search(r"\b(nan|inf)\b", text)


@pytest.mark.parametrize(
    ("example", "term", "said"),
    [
        ("mediator", "Z", "This is a mediator"),
        ("mediator", "X", "Z is a mediator of its effect.*nothing needs adjusting for"),
        ("amplification", "X", "U is hidden.*No set of observed variables"),
        ("model-12", "X", "partly holds its cause M fixed"),
        ("table2", "X", "adjust for this set"),
    ],
)
def test_the_answers_are_told_apart(example, term, said):
    assert re.search(said, words(open_page("your_graph", example=example, term=term)))


def test_a_graph_without_an_outcome_is_drawn_and_says_what_it_needs():
    text = words(open_page("your_graph", graph=GALLERY["omitted"].text.replace("outcome,", "")))
    assert "<svg" in text
    assert "exactly one outcome" in text
