import re

import pytest

from simcore import write_graph
from simcore.core.export import csv_of
from simcore.lessons.your_graph import board as own_graph
from simcore.lessons.your_graph.gallery import GALLERY
from tests.support import open_page, words


@pytest.mark.parametrize(
    ("example", "term", "said"),
    [
        ("mediator", "Z", "This is a mediator"),
        ("mediator", "X", "Z is a mediator of its effect.*Remove Z to identify"),
        ("amplification", "X", "U is hidden.*No adjustment gives.*instrument"),
        ("omitted", "X", "Add Z to identify"),
        ("stroke", "Age", "against its total effect"),
        ("model-12", "X", "partly holds its cause M fixed"),
        ("table2", "X", "Its minimal adjustment set"),
    ],
)
def test_the_answers_are_told_apart(example, term, said):
    assert re.search(said, words(open_page("your_graph", example=example, term=term)))


def test_a_graph_without_an_outcome_is_drawn_and_says_what_it_needs():
    text = words(open_page("your_graph", graph=GALLERY["omitted"].text.replace("outcome,", "")))
    assert "<svg" in text
    assert "exactly one outcome" in text


def test_the_cards_say_that_coefficients_are_made_up_and_that_letter_case_counts():
    cards = own_graph.board("X [e]; Y [o]; age [a]; age -> X -> Y <- Age", "", 0, 10, 0.95, "total").cards
    assert cards.count("From made-up coefficients") == 2
    assert "age and Age are different variables" in cards
    assert "made" not in own_graph.board(GALLERY["stroke"].text, "", 0, 10, 0.95, "total").cards


def test_a_graph_is_large_by_its_size_and_not_by_the_length_of_its_text():
    causes, effects = (" ".join(f"{letter}{i}" for i in range(70)) for letter in "ab")
    assert own_graph.is_large(f"{{{causes}}} -> {{{effects}}}")
    assert not own_graph.is_large(f"X -> Y {' ' * 5000}")


def test_many_minimal_sets_do_not_swell_the_table_for_every_n():
    text = "Y [o]; X0 [e]\n" + "\n".join(f"{{X0 X1 X2}} <- a{i} -> b{i} -> Y" for i in range(40)) + "\nX1 [a]; X2 [a]"
    board = own_graph.board(text, "", 0, 10, 0.95, "total")
    table = own_graph.simulation(board.study, board.drawn).summary
    assert len(csv_of(table)) < 2000 * len(table)
    assert table.more_sets.all()
    assert table.minimal_sets[0][0] == board.study.rows[0].minimal_sets[0]


def test_one_visitors_comments_and_notes_never_reach_another_with_the_same_graph():
    first, second = (
        own_graph.board(f"P [e{extra}]; Q [o]; P -> Q {comment}", "", 0, 10, 0.95, "total")
        for extra, comment in ((", colour=red", "# my secret"), ("", ""))
    )
    assert "colour" in first.cards
    assert "colour" not in second.cards
    assert "secret" not in write_graph(second.study.diagram)
