import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from simcore import Table2
from simcore.estimators.least_squares import least_squares
from simcore.estimators.printed import printed_regression
from simcore.lessons.table2.study import TERMS
from simcore.sampling.rows import moments_of


@pytest.mark.parametrize("n", [20, 2500, 40_000])
def test_the_batched_fit_equals_statsmodels_on_the_same_rows(n):
    study = Table2()
    table = study.regression(False).simulate([n], 4, study.seed, 0.9, route="rows").table()
    for replicate, ours in table.groupby("replicate"):
        data = study.dataset(n, False, replicate)
        if data.X.nunique() == 1:
            assert ours.estimate.isna().all()
            continue
        theirs = sm.OLS(data.Y, sm.add_constant(data[list(TERMS)])).fit()
        expected = np.column_stack([theirs.params, theirs.bse, theirs.conf_int(0.1)])[1:]
        np.testing.assert_allclose(ours[["estimate", "se", "lower", "upper"]], expected, rtol=1e-8)


def test_the_printed_regression_equals_statsmodels():
    data = Table2().dataset(80, True, 2)
    moments = moments_of(np.array_split(data[[*TERMS, "Y"]].to_numpy(float).T, 3, axis=1))
    ours, theirs = printed_regression(moments, TERMS, 0.8), sm.OLS(data.Y, sm.add_constant(data[list(TERMS)])).fit()
    expected = np.column_stack([theirs.params, theirs.bse, theirs.conf_int(0.2), theirs.pvalues])
    np.testing.assert_allclose(ours.coefficients.drop(columns="term"), expected[1:], rtol=1e-8)
    assert (ours.intercept, ours.r_squared) == pytest.approx((expected[0, 0], theirs.rsquared))


@given(st.integers(1, 8), st.integers(0, 10_000), st.integers(-5, 5), st.integers(0, 6))
def test_the_fit_equals_lstsq_whatever_the_units_and_origin(terms, seed, log_scale, log_shift):
    rows = np.random.default_rng(seed).standard_normal((terms + 1, 30))
    expected = np.linalg.lstsq(np.vstack([rows[:-1], np.ones(30)]).T, rows[-1])[0][:-1]
    rows[0] = (rows[0] + 10.0**log_shift) * 10.0**log_scale
    fit = least_squares(moments_of(np.array_split(rows, 3, axis=1)).cross_products[..., None])
    np.testing.assert_allclose(fit.coefficients[:, 0] * [10.0**log_scale, *[1] * (terms - 1)], expected, atol=1e-7)


@pytest.mark.parametrize("spoil", [lambda rows: 1.0, lambda rows: 0.1, lambda rows: 3 * rows[0] - rows[2]])
def test_a_constant_or_dependent_term_fails_its_own_dataset_only(spoil):
    good, bad = np.random.default_rng(1).standard_normal((2, 4, 30))
    bad[1] = spoil(bad)
    fit = least_squares(np.stack([moments_of([rows]).cross_products for rows in (good, bad)], axis=-1))
    assert np.isfinite(fit.coefficients[:, 0]).all()
    assert np.isnan(fit.coefficients[:, 1]).all()
