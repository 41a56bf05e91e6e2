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
SMALL = 16  # above this size BLAS wins, even after rearranging the stack for it

# glibc hands freed memory back to the system until one large block has been freed, and keeps it after that. Freeing
# this untouched block therefore saves later arrays their page faults, which are a third of a small study's time.
np.empty(16 * 2**20, np.uint8)


def row_dot(left: Array, right: NDArray) -> Array:
    """Dot products along the last axis. BLAS is called once a row, which pays only for long rows."""
    return np.vecdot(left, right) if left.shape[-1] > SMALL else np.einsum("...i,...i->...", left, right)


def gram(factor: Array) -> Array:
    """F·F′: (m, k, stack) → (m, m, stack)."""
    if len(factor) <= SMALL:
        return np.einsum("ikr,jkr->ijr", factor, factor)
    stack_first = np.ascontiguousarray(factor.transpose(2, 0, 1))
    return np.ascontiguousarray((stack_first @ stack_first.mT).transpose(1, 2, 0))


def multiply(left: Array, right: Array) -> Array:
    """(m, k, stack or 1) times (k, l, stack) → (m, l, stack)."""
    if left.shape[-1] == 1:
        return np.tensordot(left[..., 0], right, 1)
    return np.einsum("ijr,jkr->ikr", left, right)


def cholesky(matrix: Array, dependent: float = 0) -> Array:
    """Lower factors of positive semi-definite matrices (m, m, stack).

    A dependent variable's column is filled with `dependent`. If that is NaN, so is all that is solved with the factor.
    """
    lower, least = np.zeros(matrix.shape), DEPENDENT * matrix.diagonal().T
    stand_in = np.inf if dependent == 0 else np.nan
    for j in range(len(matrix)):
        column = matrix[j:, j] - np.einsum("ikr,kr->ir", lower[j:, :j], lower[j, :j]) if j else matrix[:, 0]
        np.divide(column, np.sqrt(np.where(column[0] > least[j], column[0], stand_in)), out=lower[j:, j])
    return lower


def solve(lower: Array, vector: Array) -> Array:
    """x such that L·L′·x = vector: (m, m, stack), (m, stack) → (m, stack)."""
    x = np.array(vector, order="C")
    for i, row in enumerate(x):
        row /= lower[i, i]
        if i + 1 < len(x):
            x[i + 1 :] -= lower[i + 1 :, i] * row
    for i, row in reversed(list(enumerate(x))):
        row /= lower[i, i]
        if i > 0:
            x[:i] -= lower[i, :i] * row
    return x


def invert_lower(lower: Array) -> Array:
    """Inverses of lower-triangular matrices (m, m, stack)."""
    inverse = np.zeros_like(lower)
    for i in range(len(lower)):
        inverse[i, i] = 1 / lower[i, i]
        inverse[i, :i] = np.einsum("kr,kjr->jr", lower[i, :i], inverse[:i, :i]) * -inverse[i, i]
    return inverse
