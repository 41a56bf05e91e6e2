"""What a lesson file computes, against the graph's own study and against figures worked out by hand."""

import json
import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from simcore import InputError, OwnGraph, read_graph
from simcore.lessons.your_graph.gallery import GALLERY
from simcore.room import words
from simcore.room.rounds import plan_for
from simcore.room.store import Room
from simcore.teaching import catalogue, handout
from simcore.teaching.lesson_file.reader import read_lesson
from simcore.teaching.lesson_file.starter import starter
from simcore.teaching.screen import answer_to, first_screen
from tests.lesson_files import COFFEE, MARKUP, largest
from tests.support import plain, run_command

pytestmark = pytest.mark.slow

MEDIATED = """# Mediated
## Graph
```
X [exposure]; Y [outcome]
X -> M [beta=0.5]; M -> Y [beta=-1]; X -> Y [beta=0.25]; P -> Y [beta=1]; I -> X [beta=1]; Noise
C -> X [beta=1]; C -> Y [beta=1]; C [adjusted]
```
## Tick boxes
### Mediator
- Adjust: M
### Randomise
- No arrow: C -> X, I -> X
- Leave out: C
### Noise
- Adjust: Noise
"""


def screen_of(lesson, **values):
    return first_screen(lesson, lesson.study_for(lesson.opening | values))


def answer(step, text=MEDIATED):
    lesson = read_lesson("a", f"{text}## Guided path\n### What happens?\n{step}")
    return answer_to(lesson, "1", screen_of(lesson))


@pytest.mark.parametrize("binary", ["", "Smoking [binary]", "{Smoking Coffee} [binary]"])
def test_every_position_has_the_numbers_of_the_dag_command_on_that_graph(binary, capsys, tmp_path):
    lesson = read_lesson("coffee", COFFEE.replace("Coffee  -> Heart", f"{binary}\nCoffee  -> Heart"))
    summary = screen_of(lesson, replicates=40, seed=7).summary()
    graph = COFFEE.split("```")[1].replace("Coffee  -> Heart", f"{binary}\nCoffee  -> Heart")
    for box1, box2 in product((False, True), repeat=2):
        (file := tmp_path / "graph.txt").write_text(
            graph if box2 else graph.replace("Stress  -> Coffee [beta=0.5]", "")
        )
        options = f"--n 250 --replicates 40 --seed 7 --format json --adjust {'Smoking' if box1 else 'none'}"
        expected = pd.DataFrame(json.loads(run_command(capsys, "dag", file, *options.split())[1]))
        cells = lesson.cells(summary, {"n": 250, "box1": box1, "box2": box2})
        for name in ("term", "verdict", "coverage", "bias", "limit", "rmse", "expected_coverage"):
            assert cells[name].tolist() == expected[name].tolist()


def test_the_handouts_python_gives_the_screens_numbers_and_a_missing_row_keeps_its_panel():
    lesson = read_lesson("coffee", COFFEE)
    study, values = lesson.study_for(lesson.opening), lesson.opening | {"box2": True}
    screen = first_screen(lesson, study)
    taken, names = pickle.loads(pickle.dumps(handout.of_screen(lesson, study, screen, values))), {}
    exec(taken.python(), names)
    assert names["summary"].bias.tolist() == lesson.cells(screen.summary(), values).bias.tolist()
    assert "| nuisance-lab dag - " in taken.command() and "lm(" in taken.script()
    assert plain(screen.scores.at(values)).endswith("Smoking – left out")
    assert "Smoking: left out" in taken.handout()


def test_a_box_changes_no_other_made_up_coefficient_and_moves_no_variable():
    graph = "X [exposure]; Y [outcome]; {A B X} -> Y; A -> X"
    lesson = read_lesson("a", f"# A\n## Graph\n```\n{graph}\n```\n## Tick boxes\n### B\n- Arrow: B -> Y")
    study = lesson.study_for(lesson.opening)
    whole = read_graph(graph)
    expected = {str(link): beta for link, beta in zip(whole.links, whole.coefficients, strict=True)}
    without = study.variants[False, False, False].diagram
    assert {"B → Y": expected["B → Y"]} | {str(link): link.beta for link in without.links} == expected
    on, off = (lesson.picture(study, []).at({"box1": ticked}) for ticked in (True, False))
    assert on != off and on[on.index('<g class="node') :] == off[off.index('<g class="node') :]
    assert on.count("arrow bias") == 2 and "Made-up" in on


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({}, "settles on its total effect, −0.250. No biasing path"),
        ({"box1": True}, "settles on 0.250, but its total effect is −0.250. Holding M fixed"),
    ],
)
def test_the_computed_conclusion_gives_the_exposures_limit_its_effect_and_why(values, said):
    lesson = read_lesson("a", MEDIATED)
    assert said in plain(screen_of(lesson).conclusion.at(lesson.opening | values))


def test_the_first_written_conclusion_that_holds_is_shown_and_an_edit_is_not_served_from_the_cache():
    written = (
        "## Conclusions\n### One\n- When: tick 1; n >= 5000\n\nAt {n}, {limit}, not {limit at untick 1}.\n### Two\n"
    )
    lesson = read_lesson("a", MEDIATED + written)
    conclusion, ticked = screen_of(lesson).conclusion, lesson.opening | {"box1": True}
    assert plain(conclusion.at(ticked | {"n": 5000})).startswith("One At 5,000, 0.250, not −0.250.")
    assert plain(conclusion.at(ticked | {"n": 2500})).startswith("Two")
    edited = pickle.loads(pickle.dumps(read_lesson("a", lesson.source.replace("Two", "Three"))))
    assert plain(screen_of(edited).conclusion.at(ticked)).startswith("Three")


@pytest.mark.parametrize(
    ("step", "right"),
    [
        ("- Predict: limit", "Negative"),
        ("- Predict: bias", "Zero"),
        ("- Predict: mean estimate of Noise\n- Change: tick 3", "Zero"),
        ("- Predict: limit\n- Change: tick 1", "Positive"),
        ("- Predict: verdict\n- Change: tick 1", "Only its direct effect"),
        ("- Predict: verdict\n- Change: tick 2", "Its total effect"),
        ("- Predict: coverage\n- Change: n = 5000", "85% or more"),
        ("- Predict: coverage\n- Change: tick 1", "Under 10%"),
        ("- Predict: change in width\n- Change: n = 5000", "It goes down"),
        ("- Predict: change in width\n- Change: tick 2", "It goes up"),
        ("- Predict: change in width\n- Change: tick 3", "About the same"),
        ("- Predict: change in coverage\n- Change: n = 5000", "About the same"),
        ("- Predict: limit\n- Choice: A = -0.3 to -0.2\n- Choice: B = positive", "A"),
        ("- Predict: limit\n- Choice: A = 0\n- Choice: B = about −0.26", "B"),
        ("- Predict: coverage\n- Choice: A = 0-50%\n- Choice: B = 95%", "B"),
    ],
)
def test_the_right_choice_is_computed(step, right):
    assert answer(step)[0] == right


def test_a_choice_is_not_right_for_being_the_nearest():
    right, meaning = answer("- Change: tick 1\n- Predict: coverage\n- Choice: Half = 50%\n- Choice: Most = 95%")
    assert (right, meaning) == ("", "None of the choices is right. It is 0%.")


def test_each_quote_is_the_figure_that_it_names():
    quotes = "{total effect} {direct effect} {indirect effect} {bias} {truth} {limit before} {adjustment set} {level}"
    _, said = answer(f"- Change: tick 1\n- Predict: bias\n\n{quotes} {{width}} {{SD}} {{mean estimate}}")
    graph = MEDIATED.split("```")[1]
    fits = OwnGraph(read_graph(graph, adjust="M,C"), n=[500]).estimates().query("term == 'X'")
    simulated = (fits.upper - fits.lower).mean(), fits.estimate.std(), fits.estimate.mean()
    exact = "−0.250 0.250 −0.500 0.500 −0.250 −0.250 C 95%"
    assert said == f"The answer is “Positive”. {exact} " + " ".join(f"{x:.3f}" for x in simulated)


def test_a_bias_that_goes_from_zero_to_a_negative_number_grows():
    lesson = (
        MEDIATED.replace("beta=-1", "beta=1") + "## Guided path\n### Q?\n- Change: tick 1\n- Predict: change in bias"
    )
    lesson = read_lesson("mine", lesson)
    assert answer_to(lesson, "1", screen_of(lesson)) == (
        "It grows",
        "The answer is “It grows”. It is −0.500, where it was 0.000.",
    )


@pytest.mark.parametrize("text", ["- Against: direct effect", "It is {direct effect}.", "It is {indirect effect}."])
def test_a_direct_effect_is_never_the_total_by_another_name(text):
    with pytest.raises(InputError, match="Line 2: The mediator 'M' is not in the regression with 'Mediator' unticked"):
        read_lesson("mine", MEDIATED.replace("\n", f"\n{text}\n", 1))


def test_a_start_keeps_the_mediator_of_a_direct_effect_in_the_regression():
    own = OwnGraph(read_graph(MEDIATED.split("```")[1], adjust="M,C"), against="direct")
    lesson = read_lesson("mine", starter(own))
    assert (lesson.fixed["against"], [box.label for box in lesson.boxes]) == ("direct", ["Adjust for C"])


def test_an_open_path_that_carries_nothing_is_said_to():
    text = MEDIATED.replace("C -> Y [beta=1]; C [adjusted]", "C -> Y [beta=0]").replace("- Leave out: C\n", "")
    lesson = read_lesson("mine", text)
    assert "is open, but these very weights leave no bias" in plain(screen_of(lesson).conclusion.at(lesson.opening))


def test_an_exercise_with_a_start_is_about_that_regression_or_is_refused():
    asking = "## Exercises\n### Q\n- Ask: limit of X\n- Start: tick 1\n"
    (exercise,) = read_lesson("mine", MEDIATED + asking, thorough=True).exercises
    assert all("You regress Y on C, M and X." in exercise.make(np.random.default_rng(i)).prompt for i in range(10))
    with pytest.raises(InputError, match="opened by a collider"):
        read_lesson("mine", MEDIATED.replace("; Noise", "; Noise; M <-> Y") + asking, thorough=True)


def test_a_costly_graph_gets_fewer_stops_and_replicates():
    lesson = read_lesson("large", largest(binary=6))
    study = lesson.study_for(lesson.opening)
    assert (max(study.n), study.replicates) == (5000, 100)


def test_a_round_opens_whole_after_its_file_is_edited_or_removed(tmp_path, monkeypatch):
    monkeypatch.setenv(catalogue.SERVED, str(tmp_path))
    (file := tmp_path / "a.md").write_text(MEDIATED)
    room = Room()
    room.open(plan_for(catalogue.find("a"), {"box2": True}, "X"))
    file.write_text(COFFEE)
    room.open(plan_for(catalogue.find("a"), {"box1": True}, "Smoking"))
    room.draw(room.current(), "seat", "", True)
    file.unlink()
    room.reveal(1, 2)
    second, first = room.rounds()
    assert room.damaged() == [] and (first.plan.truth, first.plan.expected_coverage) == ({"X": -0.25}, {"X": 0.95})
    assert words.describe(first.plan, [second.plan]) == "Mediated, n = 500, Mediator off, Randomise on, Noise off"
    assert "The truth is −0.250" in words.tally(first, [replace(room.draws(2)[0], result={"X": [0, 1, -2, 2]})])
    fits = second.plan.study.only.estimates().query("replicate == 1")
    assert [values[0] for values in room.draws(2)[0].result.values()] == fits.estimate.tolist()


ODD = 'X [exposure]; "{0}" [outcome]; "{1}" [adjusted]; "{1}" -> {{X "{0}"}}; X -> "{0}"'
GRAPHS = {name: example.text for name, example in GALLERY.items()} | {
    name: ODD.format(f"{name} Y", name) for name in [*MARKUP, "```", "<!--", "a, b; c", "{n}", "1", "a and b", "喫煙"]
}


@pytest.mark.parametrize("name", GRAPHS)
def test_any_graph_makes_a_sound_lesson_that_opens_on_its_regression(name):
    own = OwnGraph(GRAPHS[name], n=[500], replicates=30, level=0.9)
    lesson = read_lesson("mine", starter(own), thorough=True)
    values = lesson.opening | {"replicates": 30}
    assert lesson.narrowed(lesson.study_for(values), values).only.summary().equals(own.summary())
