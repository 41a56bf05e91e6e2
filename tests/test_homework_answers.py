"""Answers as people type them, and the practice key."""

import gzip
import io
import json
from collections import Counter
from dataclasses import replace
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from simcore import InputError
from simcore.teaching import catalogue
from simcore.teaching.homework import answers, ids, practice
from simcore.teaching.homework.question import Number, Pick, Ticks
from tests.homework import LESSON, READINGS, WORDS, worked_out
from tests.support import FALSE_ALARM, run_command


@pytest.mark.parametrize(("typed", "value"), READINGS.items())
def test_a_number_is_read_as_it_is_printed_or_not_at_all(typed, value):
    if value is None:
        with pytest.raises(InputError):
            answers.readings(typed)
    else:
        assert answers.readings(typed) == value


@given(st.floats(-1e7, 1e7), st.sampled_from([0, 1e-6, 0.001, 0.02, 0.5, 30]))
def test_the_printed_key_is_a_right_answer(value, tolerance):
    key = Number([round(value, 6)], tolerance)
    assert answers.is_right(answers.right_answer(key), key)


def test_the_edge_of_the_tolerance_is_inside_it_for_any_right_value():
    key = Number([5, 0.3], 0.1)
    assert [answers.is_right(typed, key) for typed in ("0.4", "0.2", "5.1", "0.4001")] == [True, True, True, False]


@pytest.mark.parametrize(
    "typed", ["B", "b)", "(B)", "bee, and wasp.", "B. Bee, and wasp", "Option B", "B only", " 'b "]
)
def test_a_choice_is_its_letter_or_its_words(typed):
    assert [answers.is_right(typed, Pick(WORDS, word)) for word in WORDS] == [False, True, False, False]


@pytest.mark.parametrize("typed", ["E", "A, B", "A. Cat", "none", "Bee", "not B", "a cat", "?"])
def test_a_choice_of_no_single_option_is_not_guessed_at(typed):
    with pytest.raises(InputError):
        answers.is_right(typed, Pick(WORDS, "Cat"))


@pytest.mark.parametrize(
    "options", [WORDS, ["Z", "W", "X"], ["C", "A", "age"], ["x", "X", "None"], ["sleep", "sleep time", "time zone"]]
)
def test_every_set_of_ticks_is_read_back_however_it_is_joined(options):
    names = dict(zip(options, answers.letters(options) or options, strict=True))
    for size in range(len(options) + 1):
        for chosen in combinations(options, size):
            typed = [joint.join(chosen) for joint in (", ", ";", " and ")] + [f"{{{','.join(chosen)}}}"]
            typed += [" ".join(map(names.get, chosen[::-1])), answers.right_answer(Ticks(options, [frozenset(chosen)]))]
            assert {answers.chosen_in(text, options) for text in typed if text} == {frozenset(chosen)}


def test_a_verdict_needs_no_its():
    assert answers.is_right("total effect", Pick(["Its total effect", "Not its total effect"], "Its total effect"))


def test_none_names_an_option_that_says_so():
    assert answers.is_right("none", Pick(["All three", "None of them"], "None of them"))


def test_a_variable_called_c_is_never_taken_for_the_third_option():
    assert answers.chosen_in("c", ["C", "Z", "W"]) == {"C"}
    assert answers.chosen_in("c", ["X", "Z", "W"]) == {"W"}


def test_consecutive_ids_pick_variants_evenly_and_each_question_apart_from_the_next():
    picks = [[ids.digest(f"{20270000 + i} {place} sums") % 50 for place in (0, 1)] for i in range(5000)]
    for found in ([a for a, _ in picks], [(a - b) % 50 for a, b in picks]):
        counts = Counter(found)
        assert stats.chisquare([counts[i] for i in range(50)]).pvalue > FALSE_ALARM / 2


def test_the_key_takes_any_id_and_answers_its_questions(capsys, monkeypatch):
    monkeypatch.setitem(catalogue.built_in(), "sums", LESSON)
    students = ["s1234567", "007", "123456789012", "a@b.example", "S1234567"]
    out = run_command(capsys, "exercises", "sums", "--seed", ",".join(students), "--format", "csv")[1]
    key = pd.read_csv(io.StringIO(out), dtype=str)
    assert list(key) == ["seed", "exercise", "answer", "tolerance", "question"]
    assert list(key.seed[::3]) == students
    assert [float(each.lstrip("'")) for each in key.answer[::3]] == [float(worked_out(q)) for q in key.question[::3]]
    assert list(key.question[:3]) == list(key.question[-3:]) != list(key.question[3:6])
    assert run_command(capsys, "exercises", "sums", "--seed", " , ")[0] == 2


def test_the_bank_is_made_once_and_again_when_the_exercises_change(monkeypatch):
    first = practice.payload(LESSON)
    shorter = practice.payload(replace(LESSON, exercises=LESSON.exercises[:1]))
    assert [len(json.loads(gzip.decompress(each))["exercises"]) for each in (first, shorter)] == [3, 1]
    monkeypatch.setattr(practice, "_variant", None)
    assert practice.payload(LESSON) == first
