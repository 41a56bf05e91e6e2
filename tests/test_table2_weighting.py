"""Weighting in the Table 2 study, against statsmodels and outside figures."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from simcore import InputError, Table2
from simcore.estimators import weighting
from simcore.estimators.nuisance import Design, fit_propensity
from simcore.lessons.table2 import weighting as module
from simcore.lessons.table2.study import CONTROLS
from simcore.lessons.table2.weighting import DRAWS, Table2Weighting
from simcore.sampling.cells import Cells
from simcore.sampling.streams import BLOCK, Purpose, stream
from tests.support import assert_within_mcse


def by_statsmodels(treated, outcome, columns, normals):
    """The fitted weights, then an estimate and SE with those weights and one by Rubin's rules."""
    logit = sm.Logit(treated, columns).fit(disp=0, tol=1e-12)
    root = np.linalg.inv(np.linalg.cholesky(-logit.model.hessian(logit.params)))
    np.testing.assert_allclose(root.T @ root, logit.cov_params(), rtol=1e-6, atol=1e-9)

    def weights(coefficients):
        return 1 / expit((2 * treated - 1) * (columns @ coefficients))

    def difference(coefficients):
        fit = sm.WLS(outcome, sm.add_constant(treated), weights(coefficients)).fit(cov_type="HC0")
        return fit.params[1], fit.bse[1]

    estimates, errors = np.transpose([difference(logit.params + draw @ root) for draw in normals])
    variance = np.mean(errors**2) + (1 + 1 / len(normals)) * estimates.var(ddof=1)
    return weights(logit.params), difference(logit.params), (estimates.mean(), np.sqrt(variance))


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"n": 60, "confounded": False},
        {"n": 3000, "confounded": True, "outcome_sd": 1000, "level": 0.8},
        {"n": 400, "confounded": True, "worlds": "fixed", "strength": 3, "controls": "L,W"},
        {"n": 100, "confounded": False, "controls": []},
    ],
)
def test_each_replicate_is_what_statsmodels_finds_in_its_rows(settings):
    study = Table2Weighting(replicates=3, seed=4, **settings)
    for replicate, found in study.estimates().groupby("replicate"):
        found = found.set_index("estimator")
        rows = study.dataset(study.n[0], study.confounded[0], replicate)
        treated, controls = rows.X.to_numpy(), rows[list(study.terms[1:])]
        columns = np.column_stack([np.ones(len(rows)), controls - controls.mean()])
        normals = stream(4, Purpose.POSTERIOR, replicate - 1).standard_normal((DRAWS, len(study.terms)))
        weights, fixed, bayesian = by_statsmodels(treated, rows.Y.to_numpy(), columns, normals)
        interval = sm.OLS(rows.Y, sm.add_constant(rows[list(study.terms)])).fit().conf_int(1 - study.level).loc["X"]

        np.testing.assert_allclose(found.loc["least_squares", ["lower", "upper"]].astype(float), interval)
        np.testing.assert_allclose(found.loc["ipw_fixed", ["estimate", "se"]].astype(float), fixed, rtol=1e-7)
        assert found.estimate["ipw"] == pytest.approx(fixed[0])
        assert (found.estimate["ipw_bayesian"], found.se["ipw_bayesian"]) == pytest.approx(
            bayesian, abs=1e-4 * fixed[1]
        )
        for name in CONTROLS:
            for when, each in (("before", 1), ("after", weights)):
                gap = sm.WLS(rows[name], sm.add_constant(rows.X), each).fit().params["X"] / rows[name].std()
                assert found[f"imbalance_{when}_{name}"]["ipw"] == pytest.approx(abs(gap))


def test_weights_too_large_for_single_precision_still_give_the_right_answer():
    rng = np.random.default_rng(1)
    columns, outcome = np.array([np.ones(40), rng.normal(size=40)]), rng.normal(size=40)
    treated, normals = np.arange(40.0) % 2, 150 * rng.normal(size=(1, 20, 2))
    rows = Cells.of_rows(treated[None], outcome[None])
    found = weighting.bayesian(rows, fit_propensity(rows, Design(columns[None])), normals)

    logit = sm.Logit(treated, columns.T).fit(disp=0)
    root = np.linalg.inv(np.linalg.cholesky(np.linalg.inv(logit.cov_params())))
    weights = 1 / expit((2 * treated - 1) * ((logit.params + normals[0] @ root) @ columns))
    assert weights.max() > np.finfo(np.float32).max
    first, second = (np.average(np.tile(outcome, (20, 1)), 1, weights * arm) for arm in (treated, 1 - treated))
    assert found.estimate[0] == pytest.approx(np.mean(first - second), abs=1e-4)


@pytest.mark.slow
def test_fixed_weights_cover_96_percent_and_bayesian_ones_98_where_90_is_promised():
    """Those two figures are an independent prototype's, to the nearest point."""
    cells = Table2Weighting(n=2500, confounded=True, replicates=1000).summary().set_index("estimator")
    expected = np.array([0.9, 0.9, 0.96, 0.98])
    assert_within_mcse(cells.coverage - expected, np.sqrt(expected * (1 - expected) / 1000), [0, 0, 0.005, 0.005])
    assert cells.mean_half_width.is_monotonic_increasing
    assert (cells.imbalance_after_Z < cells.imbalance_before_Z / 5).all()


@pytest.mark.slow
def test_without_controls_weighting_has_the_bias_of_least_squares():
    settings = {"n": 1000, "confounded": True, "controls": [], "replicates": 300}
    cells, limit = Table2Weighting(**settings).summary(), Table2(**settings).theory()["limit_bias"][0]
    assert_within_mcse(cells.bias - limit, cells.bias_mcse)
    assert (limit > 5 * cells.bias_mcse).all()


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("n", "strength"), [(7, 1), (30, 1), (200, 10)])
def test_a_dataset_that_cannot_be_weighted_is_counted_and_left_out_for_all(n, strength):
    study = Table2Weighting(n=n, confounded=True, strength=strength, replicates=200)
    fitted, cells = study.simulate().fitted, study.summary()
    assert (fitted == fitted[0]).all()
    assert set(cells.failed) == {200 - fitted[0].sum()} != {0}
    assert cells[["coverage", "bias", "mean_half_width", "imbalance_after_W"]].notna().all(axis=None)
    for replicate in np.flatnonzero(fitted[0])[:20]:
        assert study.dataset(n, True, replicate + 1).X.nunique() == 2


@pytest.mark.slow
def test_a_replicate_depends_on_neither_its_batch_nor_the_other_cells(monkeypatch):
    shares = []
    whole = Table2Weighting(n=40, confounded=False, replicates=BLOCK + 2).simulate()
    monkeypatch.setattr(module, "BATCH_ROWS", 130)
    few = Table2Weighting(n=[30, 40], replicates=8).simulate(shares.append).where(n=40, confounded=False)
    assert shares == sorted(shares)
    assert 0.9 < shares[-1] < 1
    np.testing.assert_allclose(few.values["upper"], whole.values["upper"][:, :8], rtol=1e-5)
    rows = Table2().dataset(40, False, BLOCK + 2)
    last = sm.OLS(rows.Y, sm.add_constant(rows[["X", *CONTROLS]])).fit().params["X"]
    assert whole.values["estimate"][0, -1] == pytest.approx(last)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"n": 10_001}, "10,000"), ({"n": 6}, "7 rows"), ({"n": 10_000, "replicates": 100_000}, "fewer replicates")],
)
def test_a_study_past_its_limits_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Table2Weighting(**settings)
