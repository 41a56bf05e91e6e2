"""Estimators of the average treatment effect, for a batch of datasets. All but one serve cells and rows alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtri

from simcore.core.inputs import Real
from simcore.core.matrices import Array, row_dot
from simcore.estimators.nuisance import OutcomeFit, PropensityFit
from simcore.sampling.cells import Cells

Estimator = Literal["aipw", "tmle", "bounded_tmle", "regression", "ipw"]
BOUND = Real("the bound on the propensities", 0, 0.4)
EDGE = 0.0005  # how near to 0 or 1 a rescaled prediction may start, as in R's tmle
SOLVED = 1e-12  # the weighted mean residual that a logistic update may leave
UPDATE_STEPS = 50


class Effect(NamedTuple):
    estimate: Array  # (replicates,)
    se: Array


def aipw(cells: Cells, propensity: PropensityFit, outcome: OutcomeFit) -> Effect:
    """The mean of m(1, X) − m(0, X) + H·(Y − m(A, X))."""
    scores = outcome.effect + propensity.clever * outcome.residual
    estimate = cells.average(scores)
    return Effect(estimate, standard_error(cells, scores - estimate[:, None], propensity.clever, ddof=1))


def aipw_on_treated(cells: Cells, propensity: PropensityFit, outcome: OutcomeFit) -> Effect:
    """The effect on the treated: the mean of [A − (1 − A)·e/(1 − e)]·(Y − m(0, X)), over the share treated.

    A small e gives a small weight here, so only the upper bound applies.
    """
    share = cells.average(cells.treated)[:, None]
    e = np.minimum(propensity.unbounded, 1 / propensity.treated_weight)
    odds = e / np.maximum(1 - e, 1 / propensity.untreated_weight)
    weight = (cells.treated - (1 - cells.treated) * odds) / share
    scores = weight * (cells.mean - outcome.if_untreated)
    estimate = cells.average(scores)
    return Effect(estimate, standard_error(cells, scores - cells.treated / share * estimate[:, None], weight, ddof=1))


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
    """The mean of Q(1, X) − Q(0, X) after the linear update, which poor overlap can send anywhere."""
    targeted = target(cells, propensity, outcome)
    return _plug_in(cells, propensity, targeted.effect, targeted.residual)


class UpdatedArm(NamedTuple):
    """Arrays are (replicates, rows). Predictions are on the scale of `Rescaled.y`."""

    weight: Array  # A/e for the treated, and (1 − A)/(1 − e) for the untreated
    before: Array  # m(a, X)
    after: Array  # Q(a, X)


class Rescaled(NamedTuple):
    span: Array  # the outcome's range, (replicates,)
    y: Array  # from 0 to 1
    treated: UpdatedArm
    untreated: UpdatedArm


def bounded_target(cells: Cells, propensity: PropensityFit, outcome: OutcomeFit) -> Rescaled:
    """With Y and m rescaled to [0, 1], logit Q(a, X) = logit m(a, X) + εa, where εa solves Σ wa·(Y − Q(a, X)) = 0.

    Each cell must be one row, or copies of one.
    """
    present = cells.count > 0
    least = np.where(present, cells.mean, np.inf).min(axis=1, keepdims=True)
    span = np.where(present, cells.mean, -np.inf).max(axis=1, keepdims=True) - least
    y = (cells.mean - least) / span

    def updated(weight: Array, prediction: Array) -> UpdatedArm:
        before = (prediction - least) / span
        return UpdatedArm(weight, before, _logistic_update(before, y, cells.count * weight))

    treated = updated(cells.treated * propensity.treated_weight, outcome.if_treated)
    untreated = updated((1 - cells.treated) * propensity.untreated_weight, outcome.if_untreated)
    return Rescaled(span[:, 0], y, treated, untreated)


def bounded_tmle(cells: Cells, propensity: PropensityFit, outcome: OutcomeFit) -> Effect:
    """The same mean after a logistic update, which keeps Q within the outcome's range."""
    span, y, treated, untreated = bounded_target(cells, propensity, outcome)
    effect = treated.after - untreated.after
    estimate, se = _plug_in(cells, propensity, effect, y - untreated.after - cells.treated * effect)
    return Effect(span * estimate, span * se)


def _logistic_update(prediction: Array, y: Array, weight: Array) -> Array:
    """Predictions moved by one amount on the log-odds scale, until their weighted mean is y's: (replicates, rows).

    The odds of that mean are concave in exp(ε), and their inverse in exp(−ε). Newton's method on whichever is too
    small therefore never overshoots, as it can on ε itself.
    """
    total = weight.sum(axis=1)
    goal = np.clip(row_dot(weight, y) / total, SOLVED, 1 - SOLVED)  # 0 or 1 would need an infinite ε
    q = np.clip(prediction, EDGE, 1 - EDGE)
    odds_against, epsilon = 1 / q - 1, np.zeros(len(q))
    for _ in range(UPDATE_STEPS):
        weighted = weight * q
        mean = weighted.sum(axis=1) / total
        gap = np.where(np.abs(goal - mean) <= SOLVED, 0, goal - mean)
        if not (np.abs(gap) > 0).any():
            break
        slope = np.maximum(mean - row_dot(weighted, q) / total, SOLVED)
        room = np.where(gap > 0, (1 - mean) / (1 - goal), mean / goal)
        epsilon += np.sign(gap) * np.log1p(np.abs(gap) * room / slope)
        q = 1 / (1 + odds_against * np.exp(-epsilon)[:, None])
    return np.where((gap == 0)[:, None], q, np.nan)


def _plug_in(cells: Cells, propensity: PropensityFit, effect: Array, residual: Array) -> Effect:
    """A TMLE, from its updated predictions: `effect` is Q(1, X) − Q(0, X), and `residual` is Y − Q(A, X)."""
    estimate = cells.average(effect)
    influence = effect - estimate[:, None] + propensity.clever * residual
    return Effect(estimate, standard_error(cells, influence, propensity.clever, ddof=1))


def regression(cells: Cells, outcome: OutcomeFit) -> Effect:
    """The mean of m(1, X) − m(0, X). The sandwich allows for the fitted coefficients and for the sampling of X."""
    estimate = cells.average(outcome.effect)
    influence = outcome.effect - estimate[:, None] + outcome.leverage * outcome.residual
    return Effect(estimate, standard_error(cells, influence, outcome.leverage, ddof=0))


def ipw(cells: Cells, propensity: PropensityFit) -> Effect:
    """The difference between the arms' weighted means. The sandwich allows for the fitted propensities."""
    arms, weight = (cells.treated, 1 - cells.treated), np.abs(propensity.clever)
    treated, untreated = (arm * weight / cells.average(arm * weight)[:, None] for arm in arms)
    mean_1, mean_0 = cells.average(treated * cells.mean), cells.average(untreated * cells.mean)
    known = treated * (cells.mean - mean_1[:, None]) - untreated * (cells.mean - mean_0[:, None])

    # A weight's logarithm falls by A − e for each unit of log-odds.
    influence = known + propensity.influence(cells, known * (propensity.unbounded - cells.treated))
    return Effect(mean_1 - mean_0, standard_error(cells, influence, treated - untreated, ddof=0))


def standard_error(cells: Cells, influence: Array, slope: Array, ddof: int) -> Array:
    """The SD of the rows' influence, over √n. `influence` is at each cell's mean outcome, and has `slope` in Y."""
    squares = row_dot(cells.count, influence**2) + row_dot(cells.spread, slope**2)
    return np.sqrt(squares / (cells.n - ddof) / cells.n)


class Method(NamedTuple):
    effect: Callable[..., Effect]  # takes the cells, and then the fits that it uses
    se_method: str
    uses_propensity: bool = True
    uses_outcome: bool = True
    needs_rows: bool = False

    @property
    def models(self) -> list[str]:
        return [model for model, used in (("propensity", self.uses_propensity), ("outcome", self.uses_outcome)) if used]


ESTIMATORS: dict[Estimator, Method] = {
    "aipw": Method(aipw, "influence function"),
    "tmle": Method(tmle, "influence function"),
    "bounded_tmle": Method(bounded_tmle, "influence function", needs_rows=True),
    "regression": Method(regression, "sandwich", uses_propensity=False),
    "ipw": Method(ipw, "sandwich", uses_outcome=False),
}


def all_estimators(
    cells: Cells,
    propensities: list[PropensityFit],
    outcomes: list[OutcomeFit],
    names: Sequence[Estimator],
    methods: Mapping[Estimator, Method] = ESTIMATORS,
) -> Array:
    """The estimators for every pair of fits: (propensity, outcome, estimator, estimate or se, replicates)."""
    results = np.empty((len(propensities), len(outcomes), len(names), 2, len(cells.mean)))
    for k, name in enumerate(names):
        method = methods[name]
        # An estimator that ignores a model is computed once, and broadcast over that model's fits.
        firsts = [[fit] for fit in propensities] if method.uses_propensity else [[]]
        seconds = [[fit] for fit in outcomes] if method.uses_outcome else [[]]
        results[:, :, k] = [[method.effect(cells, *first, *second) for second in seconds] for first in firsts]
    return results


def wald(estimate: Array, se: Array, level: float) -> dict[str, Array]:
    """The columns of a table of estimates. Without a standard error an estimate counts as failed."""
    estimate, half = np.where(np.isfinite(se), estimate, np.nan), -ndtri((1 - level) / 2) * se
    return {"estimate": estimate, "se": se, "lower": estimate - half, "upper": estimate + half}
