"""A study made of three plain functions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from simcore import InputError, row_study, summarise
from simcore.teaching.lesson import Box, Lesson, Slider
from tests.support import assert_within_mcse


def draw(rng, n, sd):
    return {"y": rng.normal(2, sd, n)}


def estimate(rows, n):
    y = rows["y"]
    return {"mean": (y.mean(), y.std(ddof=1) / n**0.5), "first": (y[0] if y[1] > 2 else np.nan, 1.0)}


def truth():
    return 2


def theory(n, level):
    return {"mean": {"expected_coverage": 2 * stats.t.cdf(stats.norm.isf((1 - level) / 2), n - 1) - 1}}


Means = row_study("Means", draw, estimate, truth, theory, n=(4, 30), sd=(1.0, 3.0))


def test_a_normal_interval_covers_as_students_distribution_says_and_theory_finds_its_cells_by_key():
    cells = Means(replicates=3000, sd=3).summary()
    means, firsts = cells[cells.estimator == "mean"], cells[cells.estimator == "first"]
    assert means.expected_coverage.tolist() == pytest.approx([0.855, 0.940], abs=0.001)
    assert_within_mcse(means.coverage - means.expected_coverage, means.coverage_mcse)
    assert firsts.expected_coverage.isna().all()
    assert_within_mcse(firsts.failed / 3000 - 0.5, (0.25 / 3000) ** 0.5)


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1), st.integers(1, 6), st.sampled_from([4, 30]))
def test_a_replicate_is_the_fit_to_its_dataset_whatever_else_was_asked_for(seed, replicate, n):
    study = Means(seed=seed, replicates=6)
    row = study.estimates().query(f"n == {n} and sd == 3 and estimator == 'mean' and replicate == {replicate}")
    assert row.estimate.item() == pytest.approx(study.dataset(n, replicate, sd=3).y.mean())
    alone = Means(seed=seed, replicates=replicate, n=n, sd=3).estimates().query("estimator == 'mean'")
    assert alone.estimate.iloc[-1] == row.estimate.item()


def test_a_misspelt_setting_of_a_dataset_is_refused():
    with pytest.raises(InputError, match="'ds' is not a setting"):
        Means().dataset(5, ds=3)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"boxes": [Box("ds", "A box")]}, "n, sd, and not 'ds'"),
        ({"slider": Slider((1, 2), 1, "level")}, "not 'level'"),
        ({"slider": Slider((4, 7.5), 4)}, "whole number.*not 7.5"),
        (
            {"study": row_study("Misnamed", draw, estimate, truth, sd=1.0), "slider": Slider((4, 9))},
            "own name, Misnamed",
        ),
    ],
)
def test_a_lesson_that_does_not_fit_its_study_is_refused_at_once(changed, message):
    words = dict.fromkeys(["name", "title", "question", "story", "process", "estimand", "methods"], "Words")
    with pytest.raises(InputError, match=message):
        Lesson(**words, **{"study": Means} | changed)


def test_its_summary_is_that_of_its_estimates_and_it_travels_to_a_worker():
    study = pickle.loads(pickle.dumps(Means(replicates="50", sd="1, 2")))
    expected = summarise(study.estimates(), list(study.KEYS))
    pd.testing.assert_frame_equal(study.summary()[expected.columns], expected, check_dtype=False)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"draw": lambda rng, size: 0}, "draw asks for 'size'"),
        ({"truth": lambda rows: 0}, "truth asks for 'rows'"),
        ({"truth": lambda: {"mean": 2}}, "no value for 'first'"),
        ({"estimate": lambda rows: {"mean": 2.0}}, "must return a dict"),
        ({"estimate": lambda rows: {"mean": (2.0, 1.0, np.ones(2))}}, "must return a dict"),
        ({"estimate": lambda rows: np.linalg.inv(np.zeros((2, 2)))}, "estimate raised LinAlgError.*'n': 100.*NaN"),
        ({"draw": lambda n: {"y": np.random.default_rng().normal(size=n)}}, "from `rng`"),
        ({"estimate": lambda rows: (2.0, 1.0)}, "must return a dict"),
        ({"estimate": lambda rows: {str(rows["y"][0]): (1, 1)}}, "the same estimators"),
        ({"theory": lambda: {"maen": {"limit_bias": 0}}}, "not simulated.*maen"),
        ({"theory": lambda: {"mean": {"coverage": 1}}}, "would replace a simulated one"),
        ({"sd": "wide"}, "sd must be a number"),
        ({"n": (100_000,), "replicates": 20_000}, "rows, and the limit"),
    ],
)
def test_a_mistake_in_a_study_is_named(changed, message):
    parts = {"draw": draw, "estimate": estimate, "truth": truth, "sd": 1.0, "replicates": 3} | changed
    with pytest.raises(InputError, match=message):
        row_study("Mistaken", **parts)().summary()
