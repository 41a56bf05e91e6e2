"""The stacked sandwich and the bootstrap, in the studies and in `estimate_effect`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logit
from statsmodels.tools.numdiff import approx_fprime

from simcore import DoubleRobust, InputError, estimate_effect
from simcore.estimators.bootstrap import RESAMPLES, resamples, spread_of
from tests.slow_effects import four_pattern_terms, kang_schafer_terms, slow_bootstrap
from tests.support import assert_within_mcse, run_command

TERMS = {"treatment": "A", "outcome": "Y", "propensity_terms": "x", "outcome_terms": "A * x"}
PATTERNS = {"propensity_terms": "X1 + X2", "outcome_terms": "X1 + X2 + A + A:X1:X2", "tmle": "linear"}


def draw(n=300, binary=False, seed=1):
    """Both models of TERMS are wrong, so that no derivative vanishes."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    a = (rng.random(n) < expit(x + 0.4 * x**2 - 0.5)).astype(float)
    mean = a * (1 + x / 2) + x - 0.5 * x**2
    return pd.DataFrame({"x": x, "A": a, "Y": 1.0 * (rng.random(n) < expit(mean)) if binary else rng.normal(mean)})


def estimate(data, **options):
    return estimate_effect(data, **TERMS | options).set_index("estimator")


def resampled_rows(n, seed, group=0):
    return np.concatenate(list(resamples(n, seed, group)))


def stacked_equations(data, bound, link):
    """Each row's terms, given all the parameters. The last five are the estimates."""
    x, a, y = data.to_numpy().T
    one, least, span = np.ones(len(x)), y.min(), np.ptp(y)

    def terms(arm):
        return np.array([one, x, arm * one, arm * x])

    def equations(theta):
        gamma, beta, (epsilon, shift1, shift0, mean0), estimates = np.split(theta, [2, 6, 10])
        aipw, tmle, bounded, regression, ipw = estimates
        fitted = expit(gamma @ [one, x])
        e, (m, m1, m0) = fitted.clip(bound, 1 - bound), (link(beta @ terms(arm)) for arm in (a, 1, 0))
        w1, w0 = a / e, (1 - a) / (1 - e)
        q1, q0 = (
            least + span * expit(logit(np.clip((each - least) / span, 0.0005, 0.9995)) + shift)
            for each, shift in ((m1, shift1), (m0, shift0))
        )
        h = w1 - w0
        targeting = [h * (y - m - epsilon * h), w1 * (y - q1), w0 * (y - q0), w0 * (y - mean0)]
        own = [m1 - m0 + h * (y - m) - aipw, m1 - m0 + epsilon / (e * (1 - e)) - tmle, q1 - q0 - bounded]
        own += [m1 - m0 - regression, w1 * (y - mean0 - ipw)]
        return np.vstack([(a - fitted) * [one, x], terms(a) * (y - m), *targeting, *own])

    return equations


@pytest.mark.slow
@pytest.mark.parametrize("bound", [0, 0.2])
@pytest.mark.parametrize(("binary", "model"), [(False, "linear"), (True, "logistic"), (True, "linear")])
def test_every_sandwich_equals_numerical_differentiation_of_the_stacked_equations(bound, binary, model):
    """A linear model of a 0/1 outcome predicts outside its range, where the bounded TMLE clips it."""
    data = draw(binary=binary)
    equations, theta = stacked_equations(data, bound, expit if model == "logistic" else np.asarray), np.zeros(15)
    for solved in [6] * 10 + [15] * 15:  # the models first, since the rest start from them
        jacobian = approx_fprime(theta, lambda t: equations(t).sum(axis=1), centered=True)
        theta[:solved] -= np.linalg.solve(jacobian[:solved, :solved], equations(theta).sum(axis=1)[:solved])
    expected = np.column_stack([theta, np.linalg.norm(np.linalg.solve(jacobian, equations(theta)), axis=1)])[10:]
    for update, rows in (("linear", [0, 1, 3, 4]), ("bounded", [0, 2, 3, 4])):
        table = estimate(data, bound=bound, outcome_model=model, tmle=update, interval="sandwich")
        assert (table.clipped_share.aipw > 0) == (bound > 0)
        assert (table.se_method == "sandwich").all()
        np.testing.assert_allclose(table[["estimate", "se"]], expected[rows], rtol=1e-6)


@settings(max_examples=20)
@given(st.integers(0, 10_000), st.sampled_from([0, 0.25]), st.sampled_from([0, 1]))
def test_the_sandwich_is_the_same_on_cells_as_on_rows(seed, bound, confounding):
    study = DoubleRobust(n=300, replicates=1, seed=seed, bound=bound, confounding=confounding, interval="sandwich")
    by_cells = study.simulate().where(propensity="wrong", outcome="right").table()
    by_rows = estimate(study.dataset(300), **PATTERNS, bound=bound, interval="sandwich")
    np.testing.assert_allclose(by_rows[["estimate", "se"]], by_cells[["estimate", "se"]], rtol=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("interval", ["sandwich", "bootstrap"])
def test_kang_schafers_intervals_are_those_of_estimate_effect(interval):
    study = DoubleRobust(design="kang-schafer", n=150, replicates=1, bound=0.05, interval=interval)
    ours = study.simulate().where(propensity="wrong", outcome="wrong").table().query("estimator != 'tmle'")
    terms = {"propensity_terms": "X1 + X2 + X3 + X4", "outcome_terms": "X1 + X2 + X3 + X4 + A"}
    np.testing.assert_allclose(estimate(study.dataset(150), **terms, bound=0.05, interval=interval).se, ours.se, 1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(("design", "replicate", "group"), [("workshop", 27, 8), ("kang-schafer", 4, 1)])
def test_the_bootstrap_equals_a_statsmodels_loop_over_the_same_resamples_of_the_same_rows(design, replicate, group):
    study, by_rows = (
        DoubleRobust(design=design, n=300, replicates=replicate, interval="bootstrap"),
        design != "workshop",
    )
    rows, terms = study.dataset(300, replicate), kang_schafer_terms if by_rows else four_pattern_terms
    data = rows.A.to_numpy(float), rows.Y.to_numpy(), rows.filter(like="Z" if by_rows else "X").to_numpy(float).T
    expected = slow_bootstrap(*data, terms, resampled_rows(300, study.seed, group), by_rows)
    np.testing.assert_allclose(study.simulate().values["se"][:, -1], expected, rtol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("interval", ["sandwich", "bootstrap"])
def test_with_one_model_wrong_the_intervals_cover_as_promised(interval):
    """Where the influence function's cover 87% or 98%."""
    study = DoubleRobust(n=5000, propensity_interaction=-2, estimators=["aipw", "tmle"], interval=interval)
    summary = study.summary()
    cells = summary[summary.propensity != summary.outcome]
    assert_within_mcse(cells.coverage - 0.95, np.sqrt(0.95 * 0.05 / study.replicates))
    assert_within_mcse(cells.model_se - cells.empirical_sd, cells.empirical_sd_mcse)
    assert (summary.se_method == interval).all()
    np.testing.assert_allclose(summary.limit_se_ratio, 1, rtol=1e-6)
    promised = 2 * stats.t.cdf(stats.norm.ppf(0.975), RESAMPLES - 1) - 1 if interval == "bootstrap" else 0.95
    np.testing.assert_allclose(cells.expected_coverage, promised, rtol=1e-6)


@pytest.mark.slow
def test_the_interval_changes_no_estimate_and_more_replicates_keep_the_first():
    usual, few, more = (
        DoubleRobust(n=200, replicates=replicates, interval=interval).simulate().values
        for replicates, interval in ((30, "influence"), (30, "bootstrap"), (60, "bootstrap"))
    )
    np.testing.assert_array_equal(usual["estimate"], few["estimate"])
    np.testing.assert_allclose(few["se"], more["se"][:, :30], rtol=1e-10)


@pytest.mark.slow
def test_a_studys_failed_resamples_are_those_that_lack_a_cell():
    study = DoubleRobust(n=40, replicates=5, interval="bootstrap")
    cells = study.simulate().where(propensity="right", outcome="right", estimator="aipw").table()
    for cell in cells.itertuples():
        kinds = study.dataset(40, cell.replicate).groupby(["X1", "X2", "A"]).ngroup().to_numpy()
        lacking = [len(set(kinds[rows])) < 8 for rows in resampled_rows(40, study.seed, cell.replicate - 1)]
        assert cell.failed_resample_share == np.mean(lacking) > 0


@pytest.mark.slow
@pytest.mark.parametrize("design", ["workshop", "kang-schafer"])
@pytest.mark.parametrize("interval", ["sandwich", "bootstrap"])
def test_the_smallest_samples_give_counts_and_no_warning(design, interval):
    summary = DoubleRobust(design=design, n=[10, 14], replicates=30, interval=interval).summary()
    assert summary.failed.any()
    assert (summary.model_se.notna() == (summary.replicates > 0)).all()


def test_too_few_fitted_resamples_give_no_standard_error():
    estimates = np.where(np.arange(RESAMPLES) < [[0], [19], [20]], np.arange(RESAMPLES), np.nan)
    se, failed = spread_of(estimates)
    np.testing.assert_allclose(se, [np.nan, np.nan, np.std(range(20), ddof=1)])
    assert failed.tolist() == [200, 181, 180]


@pytest.mark.slow
def test_the_bootstrap_of_a_table_is_estimate_effect_on_each_resample():
    """One rare group is often missing, which is harmless, or has one arm, which the propensity model refuses."""
    data = draw(150, binary=True)
    data["rare"] = 1.0 * data.index.isin(data.groupby("A").head(1).index)
    options = {"propensity_terms": "x + rare", "bound": 0.05}
    expected = []
    for rows in resampled_rows(150, 7):
        again = data.iloc[rows]
        fits = again.A[again.rare == 1].nunique() != 1
        terms = "x + rare" if fits and again.rare.any() else "x"
        found = estimate(again, **options | {"propensity_terms": terms}).estimate
        expected.append(found.where(fits | (found.index == "regression")))
    table, expected = estimate(data, **options, interval="bootstrap", seed=7), pd.DataFrame(expected)
    np.testing.assert_allclose(table.se, expected.std(), rtol=1e-6)
    assert table.failed_resamples.tolist() == expected.isna().sum().tolist()
    assert f"{table.failed_resamples.aipw} of the 200 resamples" in table.note.aipw
    assert "resamples" not in table.note.regression


@pytest.mark.slow
def test_a_table_whose_resamples_nearly_all_fail_keeps_its_estimates_and_says_why():
    data = draw(60).assign(A=np.arange(60) % 2, pair=np.arange(60) // 2)
    row = estimate(data, propensity_terms="C(pair)", interval="bootstrap").loc["aipw"]
    assert np.isfinite(row.estimate)
    assert np.isnan([row.se, row.lower, row.upper]).all()
    assert "there is no interval" in row.note


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--interval", "jackknife"], "one of influence, sandwich, bootstrap"),
        (["--interval", "bootstrap", "--n", 5001], "at most 5,000"),
        (["--interval", "bootstrap", "--replicates", 200_000], "40,000,000 resamples"),
        (["--interval", "bootstrap", "--replicates", 6000, "--design", "kang-schafer"], "resampled rows"),
    ],
)
def test_a_bootstrap_past_its_limits_is_refused(capsys, arguments, said):
    status, _, error = run_command(capsys, "double-robust", *arguments)
    assert (status, said in error) == (2, True)


def test_a_table_too_long_to_resample_is_refused():
    with pytest.raises(InputError, match="up to 100,000 rows"):
        estimate(draw(100_001), interval="bootstrap")
