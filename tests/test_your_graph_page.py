import re

import pytest

from simcore import write_graph
from simcore.core.export import csv_of
from simcore.graphs import edits
from simcore.lessons.your_graph import board as own_graph
from simcore.lessons.your_graph.gallery import GALLERY
from simcore.lessons.your_graph.lesson import LESSON
from simcore.teaching.screen import first_screen
from tests.support import open_page, plain, words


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
    assert "we made one up" in cards
    assert "From made-up coefficients" in cards
    assert "age and Age are different variables" in cards
    assert "made" not in own_graph.board(GALLERY["stroke"].text, "", 0, 10, 0.95, "total").cards


def test_a_graph_is_large_by_its_size_and_not_by_the_length_of_its_text():
    causes, effects = (" ".join(f"{letter}{i}" for i in range(70)) for letter in "ab")
    assert own_graph.is_large(f"{{{causes}}} -> {{{effects}}}")
    assert not own_graph.is_large(f"X -> Y {' ' * 5000}")


def test_many_minimal_sets_do_not_swell_the_table_for_every_n():
    text = "Y [o]; X0 [e]\n" + "\n".join(f"{{X0 X1 X2}} <- a{i} -> b{i} -> Y" for i in range(40)) + "\nX1 [a]; X2 [a]"
    board = own_graph.board(text, "", 0, 10, 0.95, "total")
    table = first_screen(LESSON, board.study, board.panels).summary()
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


@pytest.mark.parametrize(
    ("change", "is_told"),
    [
        ((edits.choose, "Z"), True),
        ((edits.move, "Z", 0.1, 0.1), True),
        ((edits.remove_link, "Z", "X", False), False),
        ((edits.rename, "Z", "age"), False),
    ],
)
def test_an_examples_story_lasts_as_long_as_its_arrows(change, is_told):
    example = GALLERY["omitted"]
    said = plain(words(open_page("your_graph", example="omitted", graph=edits.edited(example.text, *change))))
    assert (example.story in said) == is_told
    assert (f"Before your changes: {example.story}" in said) == is_told


def test_the_blank_starts_advice_outlasts_the_edits_that_it_asks_for():
    assert GALLERY["blank"].story in plain(
        words(open_page("your_graph", example="blank", graph="A [e]; B [o]; A -> B"))
    )


def test_a_closed_row_gives_its_limit_and_total_effect_under_their_titles():
    cards = plain(own_graph.board(GALLERY["stroke"].text, "", 0, 10, 0.95, "total").cards)
    total = 0.5 + 0.5 * 0.3 + 0.5 * (0.4 + 0.4 * 0.3)
    assert f"Limit Total effect Age : direct only 0.500 {total:.3f}" in cards


def test_only_a_binary_variable_is_marked_0_or_1():
    nodes = own_graph.picture(own_graph.parse("A [binary]; A -> B")).split('<g class="node')[1:]
    assert ["0/1" in node for node in nodes] == [True, False]
