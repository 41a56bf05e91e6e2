"""Keys are checked from what a student is shown, with rows simulated here and fitted by statsmodels."""

import re
from collections import Counter

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, ndtr

from simcore.lessons.double_robust import homework
from simcore.lessons.double_robust.analyses import METHODS, PROCESSES
from tests.support import assert_within_mcse, plain, table_rows
from tests.test_questions import CLASS, assert_hard_to_copy, value


def questions(make, count):
    return [make(np.random.default_rng(seed)) for seed in range(count)]


def numbers(text):
    return [value(found.replace(",", "")) for found in re.findall(r"−?\d[\d,]*(?:\.\d+)?", text)]


def product(term, rows):
    return np.prod([rows[name] if name in rows else np.full(len(rows["U"]), float(name)) for name in term], axis=0)


def evaluate(equation, rows):
    terms = equation.replace("−", "-").replace("- ", "+ -").split(" + ")
    return sum(product(term.split("·"), rows) for term in terms)


def design(terms, rows):
    return np.column_stack([product(term.split("·"), rows) for term in ["1", *re.split(", | and ", terms)]])


@pytest.mark.slow
def test_the_methods_called_unbiased_are_those_that_find_the_effect_in_a_large_dataset():
    n, rng, errors, ses = 400_000, np.random.default_rng(0), [], []
    for question in questions(homework.which_are_unbiased, 12):
        log_odds, mean, propensity, outcome = re.findall("</b> (?:[^<]*? on )?(.*?)</p>", question.shown())
        rows = {name: rng.choice([-1.0, 1.0], n) for name in ("X1", "X2", "U")}
        a = rows["A"] = 1.0 * (rng.random(n) < expit(evaluate(log_odds, rows)))
        y = evaluate(mean, rows) + rng.standard_normal(n)
        e = sm.Logit(a, design(propensity, rows)).fit(disp=False).predict()
        fit = sm.OLS(y, design(outcome, rows)).fit()
        m1, m0 = (fit.predict(design(outcome, rows | {"A": np.full(n, arm)})) for arm in (1.0, 0.0))
        scores = m1 - m0 + a * (y - m1) / e - (1 - a) * (y - m0) / (1 - e)
        ipw = np.average(y, weights=a / e) - np.average(y, weights=(1 - a) / (1 - e))
        for name, estimate in {"regression": np.mean(m1 - m0), "IPW": ipw, "AIPW": scores.mean()}.items():
            stated = value(re.search(rf"(\S+) for {name}", question.explanation)[1])
            assert (stated == 0) == (question.key.right == "All three" or f" {name}" in question.key.right)
            errors.append(estimate - 2 - stated)
            ses.append(scores.std() / np.sqrt(n))
    assert_within_mcse(errors, ses, rounding=0.0005)


@pytest.mark.slow
def test_a_students_own_table_shows_which_model_was_wrong():
    for question in questions(homework.which_was_wrong, 100):
        results = {row["Method"]: numbers(row["Bias"]) for row in table_rows(question.shown())}
        unbiased = {name: abs(bias) < 6 * mcse for name, (bias, mcse) in results.items()}
        assert question.key.right == homework.FAULTS[unbiased["IPW"], unbiased["Regression"]]
        assert unbiased["AIPW"] == (unbiased["IPW"] or unbiased["Regression"])


@pytest.mark.slow
def test_the_estimate_to_report_is_the_one_with_a_model_that_has_every_true_term():
    errors, ses = [], []
    for question in questions(homework.which_to_report, 100):
        true = re.findall(r"linear in (.*?)\.", question.prompt)
        needed = dict(zip(("Propensity", "Outcome"), (set(re.split(", | and ", terms)) for terms in true), strict=True))
        html = question.shown()
        (best,) = (
            method
            for method, models in re.findall("<b>(.*?)[.]</b>(.*?)</p>", html)
            if any(
                needed[model] <= set(terms.split(", ")) for model, terms in re.findall(r"(\w+) model: (.*?)\.", models)
            )
        )
        estimate = value(next(row for row in table_rows(html) if row["Method"] == best)["Estimate"])
        assert question.key.right == [estimate]
        assert "true effect" not in plain(html)
        errors.append(estimate - numbers(question.explanation)[-1])
        ses.append(value(re.search(r"about ([\d.]+)\.", html)[1]))
    assert_within_mcse(errors, ses, rounding=0.001)


@pytest.mark.slow
def test_no_place_in_the_table_marks_the_estimate_to_report():
    wins = Counter()
    for question in questions(homework.which_to_report, CLASS):
        rows = [value(row["Estimate"]) for row in table_rows(question.shown())]
        for rule, order in (("row", rows), ("value", sorted(rows))):
            wins.update((rule, place) for place, row in enumerate(order) if row in question.key.right)
    assert max(wins.values()) / CLASS < 0.5


def test_every_process_has_a_sound_and_a_biased_analysis_by_each_method():
    processes = [process for process in PROCESSES if not process.confounding]
    assert all(homework._choices(p, method, works) for p in processes for method in METHODS for works in (False, True))


@pytest.mark.slow
def test_the_predicted_coverage_follows_from_the_prompt_and_is_what_a_simulation_finds():
    errors, ses = [], []
    for seed, question in enumerate(questions(homework.predict_coverage, 40)):
        small, bias, se, _, n = numbers(question.prompt)
        shift = bias / (se * np.sqrt(small / n))
        by_hand = ndtr(1.96 - shift) - ndtr(-1.96 - shift)
        assert abs(by_hand - homework.COVERAGES[question.key.right]) < 0.06
        process, _ = homework.coverage_world(np.random.default_rng(seed))
        (batch,) = process.draw(int(n), 2000, seed)
        estimates, own_ses = batch.estimate(0, ["aipw"])[0][1, 1, 0]
        errors.append(np.mean(abs(estimates - 2) < 1.96 * own_ses) - by_hand)
        ses.append(np.sqrt(by_hand * (1 - by_hand) / 2000))
    assert_within_mcse(errors, ses, rounding=0.005)


def test_one_persons_number_is_their_term_of_the_aipw_sum():
    for question in questions(homework.one_contribution, 50):
        a, (y, e, m1, m0) = "was treated" in question.prompt, numbers(question.prompt)
        expected = (a * y - (a - e) * m1) / e - ((1 - a) * y + (a - e) * m0) / (1 - e)
        assert question.key.right == [pytest.approx(expected)]


@pytest.mark.slow
@pytest.mark.parametrize("exercise", homework.EXERCISES, ids=lambda exercise: exercise.make.__name__)
def test_a_copied_or_fixed_answer_scores_near_chance(exercise):
    assert_hard_to_copy([question.key for question in questions(exercise.make, CLASS)])
