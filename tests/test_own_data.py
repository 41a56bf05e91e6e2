"""The defaults of `estimate_effect`, on data with poor overlap, rare events and outliers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.special import expit
from statsmodels.tools.numdiff import approx_fprime

from simcore import DoubleRobust, InputError, estimate_effect
from simcore.estimators.average_effect import aipw_on_treated, bounded_tmle
from simcore.estimators.logistic import logistic
from simcore.estimators.nuisance import OutcomeFit, weights_from
from simcore.lessons.double_robust.theory import fits
from simcore.sampling.cells import Cells
from tests.slow_effects import slow_bounded_tmle
from tests.support import assert_within_mcse

seeds = st.integers(0, 10_000)


def draw(seed=1, n=1000, slope=0.5, intercept=0.0, binary=False):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    a = (rng.random(n) < expit(intercept + slope * x)).astype(float)
    mean = a * (1 + x / 2) + x - 1
    y = rng.random(n) < expit(mean) if binary else mean + rng.normal(size=n)
    return pd.DataFrame({"x": x, "A": a, "Y": y.astype(float)})


def estimate(data, **options):
    usual = {"treatment": "A", "outcome": "Y", "propensity_terms": "x", "outcome_terms": "A * x"}
    return estimate_effect(data, **usual | options).set_index("estimator")


def propensities(data):
    return sm.Logit(data.A, sm.add_constant(data.x)).fit(disp=False, maxiter=100).predict()


def test_a_binary_outcome_gets_a_logistic_model_and_its_standard_errors():
    data = draw(slope=1.5, binary=True)
    x, a, y = data.to_numpy().T

    def terms(a):
        return np.column_stack([np.ones(len(x)), x, a + 0 * x, a * x])

    def equations(theta):
        m, m1, m0 = (expit(terms(arm) @ theta[:4]) for arm in (a, 1, 0))
        return np.vstack([terms(a).T * (y - m), m1 - m0 - theta[4]])

    beta = sm.Logit(y, terms(a)).fit(disp=False).params
    m1, m0 = expit(terms(1) @ beta), expit(terms(0) @ beta)
    theta, bound = np.append(beta, (m1 - m0).mean()), 5 / np.sqrt(1000) / np.log(1000)
    influence = np.linalg.solve(
        approx_fprime(theta, lambda t: equations(t).sum(axis=1), centered=True), equations(theta)
    )
    e = propensities(data).clip(bound, 1 - bound)
    scores = m1 - m0 + a / e * (y - m1) - (1 - a) / (1 - e) * (y - m0)
    expected = [
        (scores.mean(), scores.std(ddof=1) / np.sqrt(1000)),
        slow_bounded_tmle(a, y, e, m1, m0),
        (theta[4], np.linalg.norm(influence[4])),
        estimate(data, outcome_model="linear").loc["ipw", ["estimate", "se"]],
    ]
    table = estimate(data.astype({"Y": bool}))
    assert table.index.tolist() == ["aipw", "tmle", "regression", "ipw"]
    assert table.clipped_share.iloc[0] > 0
    np.testing.assert_allclose(table[["estimate", "se"]], expected, rtol=1e-6)


@given(seeds, st.floats(0, 12), st.floats(0, 3))
def test_the_logistic_update_is_solved_however_wild_the_weights_and_predictions(seed, steepness, wildness):
    rng = np.random.default_rng(seed)
    a, y = np.tile([0.0, 1.0], (3, 20)), rng.normal(size=(3, 40)) ** 3
    log_odds, (m, effect) = steepness * rng.uniform(-1, 1, a.shape), 10**wildness * rng.normal(size=(2, *a.shape))
    cells = Cells.of_rows(a, y)
    ours = bounded_tmle(cells, weights_from(cells, None, log_odds, 0), OutcomeFit(m, effect, y - m, None, a))
    expected = list(map(slow_bounded_tmle, a, y, expit(log_odds), m + (1 - a) * effect, m - a * effect))
    np.testing.assert_allclose(np.transpose(ours), expected, rtol=1e-5, atol=1e-8)


def test_a_simulated_replicates_bounded_tmle_is_that_of_its_rows():
    study = DoubleRobust(design="kang-schafer", n=300, replicates=3)
    expected = study.simulate().where(propensity="wrong", outcome="wrong", estimator="bounded_tmle").table().iloc[2]
    terms = ["X1", "X2", "X3", "X4"]
    ours = estimate(study.dataset(300, 3), propensity_terms=terms, outcome_terms=["A", *terms], bound=0).loc["tmle"]
    assert [ours.estimate, ours.se] == pytest.approx([expected.estimate, expected.se])


def test_an_impossible_estimate_is_marked_and_the_default_tmle_never_makes_one():
    data = draw(slope=4, intercept=-6, binary=True)
    data.loc[0] = [-3, 1, 1]
    for options, marked in [({}, []), ({"bound": 0}, ["aipw"]), ({"bound": 0, "tmle": "linear"}, ["aipw", "tmle"])]:
        table = estimate(data, outcome_terms="A + x", **options)
        assert table.out_of_range.equals(table.estimate.abs() > 1)
        assert table.out_of_range.equals(table.note.str.contains("whole range"))
        assert set(table.index[table.out_of_range]) <= set(marked)
        assert table.out_of_range.any() == bool(marked)


def test_overlap_is_reported_as_defined():
    data = draw(slope=2)
    e, row = propensities(data), estimate(data, bound=0.05).iloc[0]
    weights = data.A / e.clip(0.05, 0.95), (1 - data.A) / (1 - e.clip(0.05, 0.95))
    assert [row.effective_treated, row.effective_untreated] == pytest.approx([w.sum() ** 2 / (w @ w) for w in weights])
    assert [row.min_propensity, row.max_propensity] == pytest.approx([e.min(), e.max()])
    assert (row.bound, row.clipped_share) == (0.05, np.mean(np.abs(e - 0.5) > 0.45))


@pytest.mark.parametrize("bound", [None, 0])
def test_data_that_cannot_give_the_average_effect_say_so_whatever_the_bound(bound):
    data = draw(n=5000, slope=2.5, intercept=-5)
    table = estimate(data, bound=bound)
    assert table.poor_overlap.all()
    assert table.note.str.match("These data cannot give the average effect.*effect on the treated").all()
    swapped = estimate(data.assign(A=1 - data.A), bound=bound)
    assert swapped.poor_overlap.all()
    assert "effect on the treated" not in swapped.note.iloc[0]


def test_good_overlap_has_no_note_and_a_rare_random_treatment_is_not_poor_overlap():
    assert (estimate(draw()).note == "").all()
    rare = estimate(draw(n=5000, slope=0, intercept=-5.5))
    assert not rare.poor_overlap.any()
    assert rare.note.str.contains("The bound changed").tolist() == [True, True, False, True]


def test_a_tiny_sample_gets_a_bound_below_one_half_and_a_caution():
    row = estimate(draw(n=14, slope=0)).iloc[0]
    assert row.bound == 0.4
    assert "too few" in row.note


def test_the_effect_on_the_treated_is_unbiased_with_the_right_standard_error():
    process, replicates = DoubleRobust(steepness=2).patterns, 4000
    truth = np.average(process.outcome(1) - process.outcome(0), weights=process.chances * process.variables[3])
    datasets = [batch.cells for batch in process.draw(20_000, replicates, seed=1)]
    effect, se = np.hstack([aipw_on_treated(cells, *fits(process, cells, "right", "right", 0)) for cells in datasets])
    assert_within_mcse(
        [effect.mean() - truth, se.mean() / effect.std() - 1], np.array([effect.std(), 0.5**0.5]) / np.sqrt(replicates)
    )


def test_a_group_with_no_events_has_no_risk_in_either_arm():
    data = draw(binary=True).assign(safe=np.arange(1000) < 30)
    data.loc[data.safe, "Y"] = 0
    table, rest = estimate(data, outcome_terms="A * x + safe"), estimate(data[~data.safe])
    assert table.estimate["regression"] == pytest.approx(0.97 * rest.estimate["regression"])
    assert table.se["regression"] == pytest.approx(0.97 * rest.se["regression"], rel=0.01)
    assert table.note.str.contains("separation. in 30 of the rows").tolist() == [True, True, True, False]


def test_an_arm_with_no_events_has_no_risk():
    data = draw(binary=True).eval("Y = Y * (1 - A)")
    table = estimate(data, propensity_terms=[], outcome_terms="A")
    untreated = data.Y[data.A == 0]
    np.testing.assert_allclose(table.estimate, -untreated.mean(), rtol=1e-6)
    np.testing.assert_allclose(table.se, untreated.sem(), rtol=0.01)


def test_an_outcome_that_the_terms_predict_perfectly_is_refused_with_a_way_on():
    data = draw().eval("Y = x + A > 0")
    with pytest.raises(InputError, match=r'outcome perfectly.*outcome_model="linear"'):
        estimate(data)
    assert np.isfinite(estimate(data, outcome_model="linear").se).all()


def test_a_group_with_only_one_arm_is_refused_with_its_rows():
    data = draw().assign(rare=False)
    data.loc[[40, 50, 60], ["A", "rare"]] = [0, True]
    with pytest.raises(InputError, match=r"separation\) in 3 of the rows, first at 40"):
        estimate(data, propensity_terms="x + rare")


@given(seeds, st.integers(8, 60))
def test_separation_is_found_exactly_when_a_linear_program_finds_it(seed, n):
    rng = np.random.default_rng(seed)
    x, skewed, rare = rng.normal(size=n), rng.lognormal(0, 3, n), np.arange(n) < 3
    y = (rng.random(n) < expit(2 * x)).astype(float)
    columns = np.linalg.qr(np.column_stack([np.ones(n), x, skewed, rare]))[0].T
    signed = columns * (2 * y - 1)
    margin = -linprog(-signed.sum(axis=1), -signed.T, np.zeros(n), bounds=(-1, 1)).fun
    assert logistic(columns, y).separated.any() == (margin > 1e-6)


def test_a_far_outlier_is_not_mistaken_for_separation():
    data = draw()
    data.loc[0, ["x", "A"]] = [99_999, 1]
    assert estimate(data).min_propensity.iloc[0] == pytest.approx(propensities(data[1:]).min())


@pytest.mark.parametrize(
    ("change", "options", "said"),
    [
        ({"Y": 0}, {}, "same in every row"),
        ({"Y": ["<0.1" if row == 5 else "1.5" for row in range(1000)]}, {}, "has '<0.1' at 5"),
        ({"Y": pd.Timestamp("2020-01-01")}, {}, "must hold numbers"),
        ({}, {"outcome_model": "logistic"}, "0 or 1"),
        ({}, {"outcome_model": "probit"}, "auto, linear, logistic"),
        ({}, {"tmle": "other"}, "bounded, linear"),
        ({}, {"propensity_terms": None}, "text or a list"),
    ],
)
def test_requests_that_cannot_be_met_are_refused_by_name(change, options, said):
    with pytest.raises(InputError, match=said):
        estimate(draw().assign(**change), **options)
