"""Cross-product matrices drawn without rows, by Bartlett's decomposition. The cost does not grow with n."""

from collections.abc import Callable

import numpy as np

from simcore.core.matrices import Array, cholesky, gram, multiply
from simcore.sampling.binary_index import IndexSampler
from simcore.sampling.reduced_form import ReducedForm
from simcore.sampling.streams import Block, Purpose


class SharedChiSquares:
    """Exact chi-square draws (count, replicates) that move smoothly with their degrees of freedom.

    This is one round of Marsaglia and Tsang's gamma sampler on normals and uniforms that every n shares. The few
    proposals that it rejects are drawn afresh.
    """

    def __init__(self, normals: Array, block: Block) -> None:
        self.normals, self.block = normals, block
        self.thresholds = -block.stream(Purpose.ACCEPT).standard_exponential(normals.T.shape).T - normals**2 / 2

    def draw(self, df: Array) -> Array:
        """`df` is (count,). Zero degrees of freedom give zero."""
        d = np.maximum(df[:, None], 2) / 2 - 1 / 3
        root = np.maximum(1 + self.normals / np.sqrt(9 * d), 1e-100)
        cube = root * root * root
        draws = 2 * d * cube
        rejected = (self.thresholds >= d * (1 - cube + np.log(cube))) | (df[:, None] < 2)
        if rejected.any():
            replicate, row = np.nonzero(rejected.T)
            draws[row, replicate] = self.block.stream(Purpose.REDRAW, int(df[0])).gamma(df[row] / 2, 2)
        return draws


class DirectSampler:
    """Centred cross-products for a block of replicates. Each replicate keeps its Gaussian noise at every n."""

    def __init__(self, form: ReducedForm, block: Block) -> None:
        self.form, self.noise_factor = form, cholesky(form.noise_covariance)
        m = len(self.noise_factor)
        # Two full columns for the directions of B and t, then Bartlett's triangle.
        used = np.tri(m, m + 2, 2, dtype=bool)
        normals = block.stream(Purpose.NOISE).standard_normal((block.size, 3 + used.sum())).T
        self.standard = np.zeros((m, m + 2, block.size))
        self.standard[used] = normals[3:]
        self.diagonal = np.arange(m), np.arange(m) + 2
        self.chi_squares = SharedChiSquares(self.standard[self.diagonal], block)
        self.index = form.index and IndexSampler(form.index, block, normals[:3].copy())

    def cross_products(self, n: int, progress: Callable[[float], object]) -> Array:
        """(variables, variables, replicates)"""
        progress(0)
        df = np.maximum(n - 3.0 - np.arange(len(self.standard)), 0)  # the mean, B and t each take one
        self.standard[self.diagonal] = np.sqrt(self.chi_squares.draw(df))
        factor = multiply(self.noise_factor, self.standard[:, : n - 1])
        if self.index:
            factor[:, :2] += self.form.binary_part(*self.index.factor(n))
        return gram(factor)
