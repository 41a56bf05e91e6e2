"""The Stan programs, against each other and against the exact posterior."""

from dataclasses import asdict

import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.tools.numdiff import approx_fprime

from simcore import Table2, run_stan
from simcore.lessons.exact_study import sampler
from simcore.lessons.exact_study.requests import COLUMNS, Request, flagged
from simcore.lessons.table2.study import TERMS
from simcore.stan.posterior import Posterior, Priors
from tests.support import FALSE_ALARM, assert_within_mcse

pytestmark = pytest.mark.usefixtures("stan")
STUDY = Table2(worlds="fixed", confounded=True)


def rows(n):
    data = STUDY.dataset(n, True)
    return data[list(TERMS)].to_numpy(float).T, data.Y.to_numpy()


@pytest.mark.parametrize("n", [7, 12, 60, 2500])
@pytest.mark.parametrize("priors", [None, Priors(1, 0.5, np.array([1, 2, 0.1, 1, 3]), 2)])
def test_the_fast_and_rowwise_log_densities_differ_by_a_constant(n, priors):
    x, y = rows(n)
    posterior, rng = Posterior.of(x, y, priors), np.random.default_rng(1)
    data = {"N": n, "K": len(x), "X": x.T, "y": y, **asdict(priors or Priors.scaled_to(x, y))}
    differences = []
    for point in rng.normal(0, 1.5, (5, 7)):
        *beta, intercept, sigma = posterior.parameters(point)
        values = {"alpha": intercept + x.mean(axis=1) @ beta, "beta": beta, "sigma": sigma}
        slow = sampler.model("rowwise").log_prob(values, data, jacobian=False, sig_figs=16).lp__[0]
        fast = sampler.model("fast").log_prob({"z": point[:-1], "w": point[-1]}, posterior.data, sig_figs=16).lp__[0]
        jacobian = approx_fprime(point, posterior.parameters, centered=True)
        differences.append(slow + np.linalg.slogdet(jacobian)[1] - fast)
    assert np.ptp(differences) < 1e-5


def exact_marginals(x, y):
    """Given σ the posterior is Gaussian. Returns the weights of a grid of σ, with means and SDs (grid, parameters)."""
    n, sd = len(y), y.std(ddof=1)
    design = np.column_stack([x.T - x.mean(axis=1), np.ones(n)])
    prior_mean, prior_sd = np.append(0 * x[:, 0], y.mean()), 2 * sd / np.append(x.std(axis=1, ddof=1), 1)
    uncentre = np.vstack([np.eye(6)[:5], np.append(-x.mean(axis=1), 1)])
    centre = np.sqrt(np.linalg.lstsq(design, y)[1][0] / (n - 6))
    sigmas, log_weights, means, sds = centre * np.exp(np.linspace(-9, 9, 2001) / np.sqrt(n - 6)), [], [], []
    for sigma in sigmas:
        covariance = np.linalg.inv(design.T @ design / sigma**2 + np.diag(prior_sd**-2))
        mean = covariance @ (design.T @ y / sigma**2 + prior_mean / prior_sd**2)
        misfit = np.sum((y - design @ mean) ** 2) / sigma**2 + np.sum(((mean - prior_mean) / prior_sd) ** 2)
        log_weights.append((1 - n) * np.log(sigma) - sigma / sd + (np.linalg.slogdet(covariance)[1] - misfit) / 2)
        means.append(np.append(uncentre @ mean, sigma))
        sds.append(np.append(np.sqrt(np.diag(uncentre @ covariance @ uncentre.T)), sigma / 200 / np.sqrt(n)))
    weights = np.exp(log_weights - np.max(log_weights))
    return weights / weights.sum(), np.array(means), np.array(sds)


@pytest.mark.parametrize("n", [12, 60, 5000])
def test_means_and_intervals_match_exact_quadrature(n):
    weights, means, sds = exact_marginals(*rows(n))
    fit = sampler.fit(Request("study", Table2(worlds="fixed", confounded=True, n=n)), 0)
    found = dict(zip(COLUMNS, fit.results.T, strict=True))
    assert_within_mcse(found["estimate"] - weights @ means, found["se"] / np.sqrt(found["ess"]))
    for end, share in (("lower", 0.05), ("upper", 0.95)):

        def excess(value, i, share=share):
            return weights @ stats.norm.cdf(value, means[:, i], sds[:, i]) - share

        exact = [optimize.brentq(excess, -99, 99, args=(i,)) for i in range(7)]
        assert_within_mcse(found[end] - exact, sampler.array_stats.mcse(fit.draws, method="quantile", prob=share))


def test_least_squares_beside_the_posterior_is_that_of_the_same_rows():
    study = Table2(n=200, confounded=False, replicates=2)
    ours = run_stan(study, workers=1).estimates(terms_only=True)
    expected = (
        study.regression(False)
        .simulate([200], 2, study.seed, 0.9, "rows")
        .table()
        .sort_values("replicate", kind="stable")
    )
    names = ["estimate", "se", "lower", "upper"]
    np.testing.assert_allclose(
        ours[["truth", *(f"ols_{name}" for name in names)]], expected[["truth", *names]], rtol=1e-8
    )


def test_chains_that_disagree_are_flagged():
    draws = np.random.default_rng(1).standard_normal((2, 4, 1000))
    for shift, expected in ((0, False), (1, True)):
        draws[1, 0] += shift
        found = sampler.summarise_draws(draws, np.zeros(2), 0.9)
        assert flagged(np.column_stack([found.get(name, np.zeros(2)) for name in COLUMNS])) == expected


def test_ranks_are_flat_under_the_model_and_not_with_a_hidden_confounder():
    p_values = (
        run_stan(Table2(n=500, replicates=100, worlds="fixed"), calibration=True)
        .summary()
        .set_index(["confounded", "term"])
        .uniformity_p
    )
    assert p_values[False].min() > FALSE_ALARM / 5
    assert p_values[True][["Z", "W"]].max() < FALSE_ALARM / 5  # the terms that U drives most
