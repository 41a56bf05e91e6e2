"""Linear algebra on stacks of small matrices.

The stack is the last axis, so each step is one vector operation over all replicates. For matrices this small that
is several times faster than LAPACK, and one singular matrix does not stop the others.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

# A variable that keeps less than this share of its variance, given the earlier ones, is a combination of them.
DEPENDENT = 1e-12


def gram(factor: Array) -> Array:
    """F·F′: (m, k, stack) → (m, m, stack)."""
    return np.einsum("ikr,jkr->ijr", factor, factor)


def cholesky(matrix: Array) -> Array:
    """Lower factors of positive semi-definite matrices (m, m, stack). A dependent variable gets a zero column."""
    lower = np.zeros_like(matrix)
    for j in range(len(matrix)):
        column = matrix[j:, j] - np.einsum("ikr,kr->ir", lower[j:, :j], lower[j, :j])
        pivot = np.where(column[0] > DEPENDENT * matrix[j, j], column[0], np.inf)
        np.multiply(column, 1 / np.sqrt(pivot), out=lower[j:, j])
    return lower


def invert_lower(lower: Array) -> Array:
    """Inverses of lower-triangular matrices (m, m, stack)."""
    inverse = np.zeros_like(lower)
    for i in range(len(lower)):
        inverse[i, i] = 1 / lower[i, i]
        inverse[i, :i] = np.einsum("kr,kjr->jr", lower[i, :i], inverse[:i, :i]) * -inverse[i, i]
    return inverse
