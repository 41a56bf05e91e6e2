"""Stacked sandwich standard errors for AIPW and TMLE, which allow for both models' having been fitted.

Stack the two models' score equations, any targeting equation and the estimator's own. Each depends only on those
before it, so the sandwich needs no large matrix. A row's influence is its term with the fits held fixed, plus its
influence by way of each model's coefficients. For those, each estimator here gives its term's derivatives.
"""

from typing import NamedTuple

import numpy as np

from simcore.core.matrices import Array
from simcore.estimators.average_effect import EDGE, Effect, UpdatedArm, bounded_target, standard_error, target
from simcore.estimators.nuisance import OutcomeFit, PropensityFit
from simcore.sampling.cells import Cells


class Term(NamedTuple):
    """What a row adds to a mean, and its derivatives. Each is (replicates, cells)."""

    value: Array
    by_y: Array
    by_log_odds: Array  # of treatment
    by_observed: Array  # m(A, X)
    by_effect: Array  # m(1, X) − m(0, X)


def _stacked(cells: Cells, propensity: PropensityFit, outcome: OutcomeFit, estimate: Array, term: Term) -> Effect:
    assert outcome.pull, "a learner has no estimating equations"
    pull = outcome.pull(term.by_observed, term.by_effect)
    influence = term.value - estimate[:, None] + propensity.influence(cells, term.by_log_odds) + pull * outcome.residual
    return Effect(estimate, standard_error(cells, influence, term.by_y + pull, ddof=0))


def aipw(cells: Cells, propensity: PropensityFit, outcome: OutcomeFit) -> Effect:
    """The term is m(1, X) − m(0, X) + H·(Y − m). The derivative of H by the log-odds is 1 − |H|."""
    clever, residual = propensity.clever, outcome.residual
    scores = outcome.effect + clever * residual
    term = Term(scores, clever, (1 - np.abs(clever)) * residual, -clever, np.ones_like(clever))
    return _stacked(cells, propensity, outcome, cells.average(scores), term)


def tmle(cells: Cells, propensity: PropensityFit, outcome: OutcomeFit) -> Effect:
    """The term is Q(1, X) − Q(0, X) + k·H·(Y − Q), where k makes the derivative of its mean by ε zero."""
    clever, w1, w0 = propensity.clever, propensity.treated_weight, propensity.untreated_weight
    targeted = target(cells, propensity, outcome)
    epsilon, k = targeted.epsilon[:, None], (cells.average(w1 + w0) / cells.average(clever**2))[:, None]
    by_log_odds = epsilon * (w0 - w1) + k * (1 - np.abs(clever)) * (targeted.residual - epsilon * clever)
    slope = k * clever
    term = Term(targeted.effect + slope * targeted.residual, slope, by_log_odds, -slope, np.ones_like(clever))
    return _stacked(cells, propensity, outcome, cells.average(targeted.effect), term)


def bounded_tmle(cells: Cells, propensity: PropensityFit, outcome: OutcomeFit) -> Effect:
    """Each arm's term is Q(a, X) + ka·wa·(Y − Q(a, X)), with ka as k above. The outcome's range is taken as fixed."""
    span, y, treated, untreated = bounded_target(cells, propensity, outcome)

    def parts(arm: UpdatedArm) -> tuple[Array, Array]:
        """ka·wa, and the term's derivative by m(a, X), which is zero where m was clipped."""
        by_epsilon, m = arm.after * (1 - arm.after), np.clip(arm.before, EDGE, 1 - EDGE)
        weight = arm.weight * (cells.average(by_epsilon) / cells.average(arm.weight * by_epsilon))[:, None]
        return weight, (1 - weight) * by_epsilon / (m * (1 - m)) * (m == arm.before)

    (w1, by_m1), (w0, by_m0), a = parts(treated), parts(untreated), cells.treated
    effect = span[:, None] * (treated.after - untreated.after)
    correction = span[:, None] * (w1 * (y - treated.after) - w0 * (y - untreated.after))
    by_log_odds = correction * (propensity.unbounded - a)
    term = Term(effect + correction, w1 - w0, by_log_odds, by_m1 - by_m0, (1 - a) * by_m1 + a * by_m0)
    return _stacked(cells, propensity, outcome, cells.average(effect), term)
