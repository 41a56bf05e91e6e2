"""Four estimators of the average treatment effect. Each serves cells and rows alike, for a batch of datasets."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy.special import ndtri

from simcore.estimators.nuisance import OutcomeFit, PropensityFit
from simcore.inputs import Real
from simcore.matrices import Array, row_dot, solve
from simcore.sampling.cells import Cells

Estimator = Literal["aipw", "tmle", "regression", "ipw"]
ESTIMATORS: tuple[Estimator, ...] = get_args(Estimator)
STANDARD_ERRORS = dict(zip(ESTIMATORS, ["influence function"] * 2 + ["sandwich"] * 2, strict=True))
BOUND = Real("the bound on the propensities", 0, 0.4)


class Effect(NamedTuple):
    estimate: Array  # (replicates,)
    se: Array


def aipw(cells: Cells, propensity: PropensityFit, outcome: OutcomeFit) -> Effect:
    """The mean of m(1, X) − m(0, X) + H·(Y − m(A, X))."""
    scores = outcome.effect + propensity.clever * outcome.residual
    estimate = cells.average(scores)
    return Effect(estimate, _standard_error(cells, scores - estimate[:, None], propensity.clever, ddof=1))


class Targeted(NamedTuple):
    epsilon: Array  # (replicates,)
    effect: Array  # Q(1, X) − Q(0, X)
    residual: Array  # Y − Q(A, X)


def target(cells: Cells, propensity: PropensityFit, outcome: OutcomeFit) -> Targeted:
    """Q = m + ε·H, with ε solving Σ H·(Y − Q) = 0: one clever covariate, and the identity link."""
    clever = propensity.clever
    epsilon = cells.average(clever * outcome.residual) / cells.average(clever**2)
    effect = outcome.effect + epsilon[:, None] * (propensity.treated_weight + propensity.untreated_weight)
    return Targeted(epsilon, effect, outcome.residual - epsilon[:, None] * clever)


def tmle(cells: Cells, propensity: PropensityFit, outcome: OutcomeFit) -> Effect:
    """The mean of Q(1, X) − Q(0, X)."""
    targeted = target(cells, propensity, outcome)
    estimate = cells.average(targeted.effect)
    influence = targeted.effect - estimate[:, None] + propensity.clever * targeted.residual
    return Effect(estimate, _standard_error(cells, influence, propensity.clever, ddof=1))


def regression(cells: Cells, outcome: OutcomeFit) -> Effect:
    """The mean of m(1, X) − m(0, X). The sandwich allows for the fitted coefficients and for the sampling of X."""
    estimate = cells.average(outcome.effect)
    influence = outcome.effect - estimate[:, None] + outcome.leverage * outcome.residual
    return Effect(estimate, _standard_error(cells, influence, outcome.leverage, ddof=0))


def ipw(cells: Cells, propensity: PropensityFit) -> Effect:
    """The difference between the arms' weighted means. The sandwich allows for the fitted propensities."""
    arms, weight = (cells.treated, 1 - cells.treated), np.abs(propensity.clever)
    treated, untreated = (arm * weight / cells.average(arm * weight)[:, None] for arm in arms)
    mean_1, mean_0 = cells.average(treated * cells.mean), cells.average(untreated * cells.mean)
    known = treated * (cells.mean - mean_1[:, None]) - untreated * (cells.mean - mean_0[:, None])

    design, e = propensity.design, propensity.unbounded
    score = cells.treated - e  # a weight's logarithm falls by this much for each unit of log-odds, unless clipped
    derivative = -design.total(cells.count * known * score * ~propensity.clipped)
    influence = known + score * design.predict(solve(design.factor(cells.count * e * (1 - e)), derivative))
    return Effect(mean_1 - mean_0, _standard_error(cells, influence, treated - untreated, ddof=0))


def _standard_error(cells: Cells, influence: Array, slope: Array, ddof: int) -> Array:
    """The SD of the rows' influence, over √n. `influence` is at each cell's mean outcome, and has `slope` in Y."""
    squares = row_dot(cells.count, influence**2) + row_dot(cells.spread, slope**2)
    return np.sqrt(squares / (cells.n - ddof) / cells.n)


def all_estimators(
    cells: Cells, propensities: list[PropensityFit], outcomes: list[OutcomeFit], names: Sequence[Estimator] = ESTIMATORS
) -> Array:
    """The estimators for every pair of fits: (propensity, outcome, estimator, estimate or se, replicates)."""
    results = np.empty((len(propensities), len(outcomes), len(names), 2, len(cells.mean)))
    for k, name in enumerate(names):
        if name == "regression":
            results[:, :, k] = [regression(cells, m) for m in outcomes]
        elif name == "ipw":
            results[:, :, k] = [[ipw(cells, e)] for e in propensities]
        else:
            robust = aipw if name == "aipw" else tmle
            results[:, :, k] = [[robust(cells, e, m) for m in outcomes] for e in propensities]
    return results


def wald(estimate: Array, se: Array, level: float) -> dict[str, Array]:
    """The columns of a table of estimates. Without a standard error an estimate counts as failed."""
    estimate, half = np.where(np.isfinite(se), estimate, np.nan), -ndtri((1 - level) / 2) * se
    return {"estimate": estimate, "se": se, "lower": estimate - half, "upper": estimate + half}
