"""How far one dataset's arms overlap, and what that means for its estimates."""

from dataclasses import dataclass

import numpy as np

from simcore.core.matrices import Array
from simcore.estimators.average_effect import BOUND
from simcore.estimators.nuisance import PropensityFit

MANY = 0.1  # a share of the rows that is too large to overlook
RARE = 0.1  # a row's chance of an arm is rare below this fraction of that arm's share of all rows


def usual_bound(n: int) -> float:
    """The rule of Gruber and others (2022). It passes the largest bound allowed below 19 rows."""
    return min(5 / (np.sqrt(n) * np.log(n)), BOUND.high)


@dataclass(frozen=True)
class Overlap:
    """The columns of `estimate_effect` that describe the propensities."""

    clipped_share: float
    min_propensity: float  # as fitted, before any bound
    max_propensity: float
    effective_treated: float  # (Σw)²/Σw²: how many equally weighted rows would be as precise
    effective_untreated: float
    unmatched_share: float
    poor_overlap: bool

    @classmethod
    def of(cls, treated: Array, fit: PropensityFit) -> "Overlap":
        e, weight = fit.unbounded[0], np.abs(fit.clever[0])
        sizes = [weight[treated == arm].sum() ** 2 / (weight[treated == arm] ** 2).sum() for arm in (1, 0)]
        share = unmatched(treated, fit).mean()
        return cls(fit.clipped.mean(), e.min(), e.max(), sizes[0], sizes[1], share, bool(share > MANY))


def unmatched(treated: Array, fit: PropensityFit) -> Array:
    """Whether each row is of a kind that one arm almost never has.

    Its chance of that arm is below the usual bound, whichever bound is in use. It is also far below the arm's share of
    the rows, since a treatment that is rare but random has perfect overlap.
    """
    e, bound, share = fit.unbounded[0], usual_bound(len(treated)), treated.mean()
    return (e < min(bound, RARE * share)) | (1 - e < min(bound, RARE * (1 - share)))
