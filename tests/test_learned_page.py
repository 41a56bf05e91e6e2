import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcore.lessons.learned import folds, homework, picture, process, screen
from simcore.lessons.learned.learner import fit
from simcore.lessons.learned.lesson import LESSON, STOPS
from simcore.publishing.contents import contents
from simcore.room import words as room_words
from simcore.room.rounds import Plan, plan_for
from simcore.room.store import Room
from simcore.studies.performance import Cell
from simcore.teaching import handout
from simcore.teaching.screen import answer_to, first_screen
from tests.slow_learner import slow_estimates
from tests.support import assert_reads_as, plain, table_rows
from tests.test_learned import columns
from tests.test_questions import CLASS, assert_hard_to_copy, value
from tests.test_r_script import assert_agrees, run_r  # noqa: F401

pytestmark = pytest.mark.slow


def screen_for(**values):
    return first_screen(LESSON, LESSON.study_for(values))


def test_the_usual_screen_tells_the_story_from_stiff_to_flexible():
    shown = screen_for()
    assert shown.stops == STOPS
    headlines = {
        (0.2, False): "Too stiff to follow",
        (0.2, True): "cross-fitting is no cure",
        (0.05, True): "not clearly short",
        (0.005, False): "has seen the rows",
        (0.005, True): "has a price",
    }
    for (bandwidth, cross_fit), headline in headlines.items():
        assert headline in shown.conclusion.at({"bandwidth": bandwidth, "cross_fit": cross_fit})
    answers = [
        answer_to(LESSON, str(number), screen_for(**step.settings(revealed=True)))[0]
        for number, step in enumerate(LESSON.guide, 1)
    ]
    assert answers == ["AIPW's", "Clearly lower", "About 95%", "Under half", "Clearly lower"]


@settings(max_examples=25)
@given(st.sampled_from([10, 30, 100, 500, 20_000]), st.integers(1, 200), st.floats(0.5, 0.999), st.integers(0, 99))
def test_every_conclusion_quotes_its_own_cells_and_names_only_a_cause_that_they_show(n, replicates, level, seed):
    shown = screen_for(n=n, replicates=replicates, level=level, seed=seed)
    summary = shown.summary()
    for (bandwidth, cross_fit), cells in summary.groupby(["bandwidth", "cross_fit"]):
        at = {"bandwidth": bandwidth, "cross_fit": cross_fit}
        text, (plug_in, aipw, tmle) = plain(shown.conclusion.at(at)), Cell.all_of(cells)
        assert "nan" not in text + shown.picture.at(at) + shown.scores.at(at)
        assert text.startswith("Too few") == (aipw.replicates < 30)
        figures = {
            "AIPW covers": aipw.coverage,
            "and TMLE": tmle.coverage,
            "plug-in's bias is": plug_in.bias,
            "and AIPW's": aipw.bias,
            "standard error of": aipw.model_se,
            "varies by": aipw.empirical_sd,
        }
        for lead, figure in figures.items():
            if lead in text:
                assert_reads_as(text.partition(lead)[2], figure)
        if text.startswith("Too stiff"):
            assert aipw.coverage < level
            assert aipw.limit_bias > 0.1 * aipw.empirical_sd
        if "has seen the rows" in text:
            assert not cross_fit
            assert aipw.model_se < aipw.empirical_sd
        assert cross_fit or "price" not in text


@pytest.mark.parametrize("values", [{"n": 10, "replicates": 1}, {"n": 12, "replicates": 35, "bandwidth": 0.04}])
def test_every_tab_can_be_written_for_the_smallest_studies(values):
    assert contents(LESSON, values)


def test_the_picture_draws_the_fit_and_the_folds_add_up_to_that_replicates_estimate():
    study = LESSON.study_for({"n": 203})
    rows = study.dataset(203, 3)
    table = {row["Rows"]: row for row in table_rows(folds.worked(203, 1, 3, 0.02).table)}
    for line, cross_fit in (("Cross-fitted", True), ("In sample", False)):
        (plug_in, _), (aipw, _), _ = slow_estimates(*columns(rows), 0.02, cross_fit)
        assert_reads_as(table[line]["Plug-in"], plug_in)
        assert_reads_as(table[line]["AIPW"], aipw)
    by_fold = [value(table[f"Fold {k}"]["AIPW"]) for k in range(1, 6)]
    pooled = np.average(by_fold, weights=rows.groupby("fold").size())
    assert pooled == pytest.approx(value(table["Cross-fitted"]["AIPW"]), abs=0.001)

    fitted = fit(process.one(203, 1, 2), 0.02)
    svg = picture.Canvas(rows).drawn(fitted, 1)
    assert svg.count("h0") == 203
    start, steps = re.findall(r'd="M1,([\d.]+)l([^"]+)"', svg)[1]
    heights = np.cumsum([float(start), *(float(step[2:]) for step in steps.split())])
    assert np.corrcoef(heights, fitted.outcome[:, 1, 1, 0])[0, 1] < -0.9999


def test_a_round_leaves_out_the_plug_in_and_gives_each_seat_its_replicate():
    plan = plan_for(LESSON, {"bandwidth": 0.005, "cross_fit": True, "n": 300}, "aipw")
    assert Plan.from_json(plan.as_json()).truth == {"aipw": 2, "tmle": 2}
    Room().open(plan)
    Room().draw(Room().current(), "seat", "", True)
    (draw,) = Room().draws(1)
    _, aipw, tmle = slow_estimates(*columns(plan.study.dataset(300, 1)), 0.005, True)
    np.testing.assert_allclose([draw.result["aipw"][:2], draw.result["tmle"][:2]], [aipw, tmle])
    assert room_words.describe(plan) == "Learned models, bandwidth = 0.005, cross-fitted, n = 300"


@pytest.mark.parametrize("values", [{"bandwidth": 0.005, "cross_fit": False}, {"bandwidth": 0.1, "cross_fit": True}])
def test_the_handouts_code_and_its_r_script_find_what_the_page_shows(run_r, values):  # noqa: F811
    study = LESSON.study_for({"n": 200, "replicates": 1000})
    taken = handout.of_screen(LESSON, study, first_screen(LESSON, study), values)
    exec(taken.python(), found := {})
    ours = found["summary"]
    for row, bias in zip(table_rows(taken.table), ours.bias, strict=True):
        assert_reads_as(row["Bias"], bias)
    assert taken.handout().count("<svg") == 5
    theirs = run_r(taken.script())
    assert_agrees(theirs, ours, 1000, ["bias"])
    assert_agrees(theirs[1:], ours[1:], 1000, ["coverage"])


def questions(make, count):
    return [make(np.random.default_rng(seed)) for seed in range(count)]


def test_the_diagnosis_can_be_read_from_the_table_alone():
    for question in questions(homework.diagnose, 120):
        table = {row["Measure"]: row for row in table_rows(question.shown())}
        bias, sd, se = (value(table[name]["AIPW"].split()[0]) for name in ("Bias", "Empirical SD", "Model SE"))
        signs = bias > 1.5 * sd, se < 0.77 * sd, sd > 2 * value(table["Empirical SD"]["Plug-in"].split()[0]), True
        assert question.key.right == question.key.options[signs.index(True)]


def test_the_residual_is_that_of_scikit_learns_nearest_neighbours_on_the_other_fold():
    from sklearn.neighbors import KNeighborsRegressor

    for question in questions(homework.held_out_residual, 40):
        _, fold, a, x, y = np.array([list(map(value, row.values())) for row in table_rows(question.shown())]).T
        row = int(re.search(r"row (\d+)\?", question.prompt)[1]) - 1
        seen = (fold != fold[row]) & (a == a[row])
        predicted = KNeighborsRegressor(2).fit(x[seen, None], y[seen]).predict([[x[row]]])
        assert question.key.right == pytest.approx(y[row] - predicted)


def test_the_other_keys_follow_from_their_prompts():
    rng = np.random.default_rng(0)
    for question in questions(homework.too_narrow, 40):
        sd, se = map(float, re.findall(r"0\.\d+", question.prompt))
        covered = (np.abs(rng.normal(0, sd, 20_000)) < 1.96 * se).mean()
        assert covered == pytest.approx(int(question.key.right[-3:-1]) / 100, abs=0.03)
    for question in questions(homework.shrinking_errors, 40):
        bias, outcome, propensity = map(float, re.findall(r"by (\d+(?:\.\d)?)", question.prompt))
        assert question.key.right == pytest.approx([bias / outcome / propensity])


@pytest.mark.parametrize("exercise", homework.EXERCISES, ids=lambda each: each.title)
def test_a_copied_answer_does_little_better_than_a_guess(exercise):
    assert_hard_to_copy([question.key for question in questions(exercise.make, CLASS)])


def test_a_plug_ins_score_is_its_bias():
    shown = screen_for(replicates=40)
    text = plain(shown.scores.at({"bandwidth": 0.2, "cross_fit": False}))
    assert text.startswith(f"{screen.NAMES['regression']} no interval")
    assert_reads_as(text, LESSON.cells(shown.summary(), LESSON.defaults).bias["regression"])
