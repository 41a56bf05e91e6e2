"""Logistic regression on one real dataset, which may have far outliers, or groups with only one kind of response."""

from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from simcore.core.matrices import Array

STEPS = 100  # only rows separated by a narrow margin use them all
SETTLED = 1e-12  # the last step's gain in log-likelihood, for each row
DAMPING = 1e-14  # keeps the information invertible where rows are predicted perfectly
MOVING = 0.1  # a separated row's log-odds grow by about 1 at every step, for ever


class Logistic(NamedTuple):
    coefficients: Array  # (columns,)
    information: Array  # (columns, columns)
    separated: NDArray[np.bool_]  # (rows,): the fit tends to exactly 0 or 1, and has been taken almost there


def logistic(columns: Array, response: Array) -> Logistic:
    """Newton's method on orthonormal columns (columns, rows), halving any step that lowers the likelihood."""
    sign = 2 * response - 1
    coefficients, log_odds = np.zeros(len(columns)), np.zeros(len(response))
    loss = len(response) * np.log(2)
    for steps in count():
        miss = expit(-sign * log_odds)  # the fitted chance of the other response
        score = columns @ (sign * miss)
        information = (columns * (miss * (1 - miss))) @ columns.T + DAMPING * np.eye(len(columns))
        step = np.linalg.solve(information, score)
        change = step @ columns
        if step @ score < SETTLED * len(response) or steps == STEPS:
            break
        while (new_loss := np.logaddexp(0, -sign * (log_odds + change)).sum()) > loss:
            step, change = step / 2, change / 2
        coefficients, log_odds, loss = coefficients + step, log_odds + change, new_loss
    return Logistic(coefficients + step, information, sign * change > MOVING)
