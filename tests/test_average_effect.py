import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore import DoubleRobust, InputError, estimate_effect
from simcore.estimators.average_effect import target
from simcore.lessons.double_robust.theory import fits
from tests.slow_effects import four_pattern_terms, kang_schafer_terms, slow_effects
from tests.support import REFERENCE

DATA = pd.read_csv(REFERENCE / "one_dataset.csv")
PROPENSITY = {"right": "X1 * X2", "wrong": ["X1", "X2"]}
OUTCOME = {"right": "X1 + X2 + A + A:X1:X2", "wrong": ["X1", "X2", "A"]}
LINEAR = {"bound": 0, "tmle": "linear", "outcome_model": "linear"}
seeds = st.integers(0, 10_000)


def estimate(data, propensity="wrong", outcome="wrong", **options):
    terms = {"propensity_terms": PROPENSITY[propensity], "outcome_terms": OUTCOME[outcome]}
    return estimate_effect(data, **{"treatment": "A", "outcome": "Y"} | terms | options).set_index("estimator")


@pytest.mark.parametrize("scenario", json.loads((REFERENCE / "one_dataset.json").read_text())["scenarios"])
def test_one_dataset_gives_what_other_packages_give(scenario):
    table = estimate(DATA, scenario["propensity"], scenario["outcome"], **LINEAR)
    for name in ("aipw", "tmle"):
        assert table.loc[name, ["estimate", "se"]].tolist() == pytest.approx(
            [scenario[name], scenario[f"{name}_se"]], abs=1e-8
        )


@pytest.mark.parametrize("design", ["workshop", "kang-schafer"])
def test_the_batched_estimators_equal_a_statsmodels_loop_on_the_same_rows(design):
    study = DoubleRobust(design=design, n=400, replicates=8)
    for replicate, ours in study.estimates().groupby("replicate"):
        rows = study.dataset(400, replicate)
        covariates = rows.filter(like="X" if design == "workshop" else "Z").to_numpy(float).T
        terms = (four_pattern_terms if design == "workshop" else kang_schafer_terms)(*covariates)
        expected = list(slow_effects(rows.A.to_numpy(float), rows.Y.to_numpy(), *terms, design == "kang-schafer"))
        np.testing.assert_allclose(ours[["estimate", "se"]], expected, rtol=1e-7)


@given(seeds, st.integers(20, 300), st.sampled_from(["right", "wrong"]), st.sampled_from([0, 0.25]))
def test_cells_and_rows_give_the_same_estimates_and_fail_together(seed, n, propensity, bound):
    study = DoubleRobust(n=n, replicates=1, seed=seed, bound=bound)
    by_cells = study.simulate().where(propensity=propensity, outcome="right").table()[["estimate", "se"]]
    if by_cells.isna().any(axis=None):
        with pytest.raises(InputError, match=r"separation|collinear"):
            estimate(study.dataset(n), propensity, "right", bound=bound)
    else:
        by_rows = estimate(study.dataset(n), propensity, "right", bound=bound, tmle="linear")
        np.testing.assert_allclose(by_rows[["estimate", "se"]], by_cells, rtol=1e-7)


@given(seeds, st.floats(-1e3, 1e3).filter(lambda a: abs(a) > 1e-3), st.floats(-1e4, 1e4))
def test_rescaling_the_outcome_rescales_estimate_and_error(seed, a, b):
    rows = DoubleRobust(seed=seed).dataset(300)
    before, after = estimate(rows), estimate(rows.assign(Y=a * rows.Y + b))
    np.testing.assert_allclose(after[["estimate", "se"]], before[["estimate", "se"]] * [a, abs(a)], rtol=1e-7)


@given(seeds)
def test_swapping_the_arms_flips_the_sign(seed):
    rows = DoubleRobust(seed=seed).dataset(300)
    before, after = estimate(rows), estimate(rows.assign(A=1 - rows.A))
    np.testing.assert_allclose(after[["estimate", "se"]], before[["estimate", "se"]] * [-1, 1], rtol=1e-8)


@given(seeds, st.floats(-3, 3), st.sampled_from([0, 0.2]))
def test_the_targeting_equation_holds(seed, interaction, bound):
    process = DoubleRobust(propensity_interaction=interaction).patterns
    cells = process.one(2000, seed, 0)
    e, m = fits(process, cells, "wrong", "wrong", bound)
    assert abs(cells.average(e.clever * target(cells, e, m).residual)[0]) < 1e-12


def test_data_as_people_keep_them_give_the_same_answer():
    untidy = pd.DataFrame(
        {
            "birth year": 2000 + DATA.X1,
            "site": DATA.X2.map({-1: "north", 1: "south"}),
            "got drug": DATA.A == 1,
            "Y": DATA.Y.astype("Float64"),
            "notes": None,
        }
    ).set_axis(["row"] * len(DATA))
    terms = {"propensity_terms": ["birth year", "site"], "outcome_terms": "I(`birth year`**2) + C(site) + `got drug`"}
    pd.testing.assert_frame_equal(estimate(untidy, treatment="got drug", **terms), estimate(DATA))


def test_with_no_covariates_every_estimator_is_the_difference_in_means():
    table = estimate(DATA, propensity_terms=[], outcome_terms="C(A) - 1")
    assert table.estimate.tolist() == pytest.approx([DATA.groupby("A").Y.mean().diff()[1]] * 4)


@pytest.mark.parametrize(
    ("change", "options", "said"),
    [
        ({"X1": DATA.X1.mask(DATA.index == 7)}, {}, "'X1' is missing or infinite in 1 of the rows, first at 7"),
        ({"Y": DATA.Y.mask(DATA.index < 2, np.inf)}, {}, "'Y' is missing or infinite in 2"),
        ({"A": DATA.A + 1}, {}, "both 0 and 1"),
        ({"A": 1}, {}, "both 0 and 1"),
        ({"A": DATA.A.map({0: "no", 1: "yes"})}, {}, "must hold numbers"),
        ({"X3": 2 * DATA.X1 - DATA.X2}, {"propensity_terms": "X1 + X2 + X3"}, "propensity.*collinear: 'X3'"),
        ({"X3": 0.1}, {"outcome_terms": "A + X3"}, "outcome.*collinear: 'X3'"),
        ({"X1": DATA.A + DATA.Y / 100}, {}, "separation"),
        ({"X1": DATA.Y.astype(str)}, {}, "text with 500 categories"),
        ({}, {"outcome_terms": "X1"}, "must include the treatment"),
        ({}, {"propensity_terms": "X1 + Y"}, "cannot use 'Y'"),
        ({}, {"propensity_terms": "X9"}, "no column called 'X9'"),
        ({}, {"outcome_terms": "Y ~ A"}, "no ~"),
        ({}, {"outcome_terms": "A + (X1"}, "Cannot read"),
        ({}, {"outcome_terms": "A + log(X1)"}, "not a finite number"),
    ],
)
def test_data_that_cannot_be_used_are_refused_by_name(change, options, said):
    with pytest.raises(InputError, match=said):
        estimate(DATA.assign(**change), **options)
