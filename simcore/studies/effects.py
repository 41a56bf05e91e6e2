"""True effects and the population covariance, from a model's equations.

With at most one binary node both are exact. With more they are numerical integrals.
"""

from collections.abc import Collection, Sequence

import numpy as np

from simcore.core.inputs import InputError
from simcore.core.matrices import Array
from simcore.graphs.model import StructuralModel
from simcore.sampling.reduced_form import reduced_form
from simcore.sampling.rows import draw_rows
from simcore.studies.binary_population import binary_population

ROWS = 2**16


def effects(model: StructuralModel, worlds: Array, causes: Sequence[str], outcome: str, held: Collection[str]) -> Array:
    """Each cause's effect on the outcome, (causes, worlds), along the directed paths that avoid `held`.

    A binary cause goes from 0 to 1. For any other it is the slope, averaged over the population where it passes through
    a binary node.
    """
    reach, curved = {outcome: np.ones(worlds.shape[1])}, set()
    for node in reversed(model.order):
        if node.name not in reach:
            continue
        passes_on = node.name not in held and bool(model.parents[node.name])
        onward = reach[node.name]
        if node.binary and len(model.binary_nodes) > 1 and (passes_on or node.name in curved):
            if model.random_arrows:
                raise InputError(
                    "Effects through several binary nodes need fixed coefficients, not ones with a spread."
                )
            reach[node.name], onward = np.array(binary_population(model).switch(node.name, outcome, held))[:, None]
        elif node.binary and passes_on and (index := reduced_form(model, [outcome], worlds).index):
            onward = onward * index.average_slope()
        for parent, arrow in model.parents[node.name] if passes_on else ():
            reach[parent] = reach.get(parent, 0) + worlds[arrow] * onward
            if node.binary or node.name in curved:
                curved.add(parent)
    return np.array([reach.get(cause, np.zeros(worlds.shape[1])) for cause in causes])


def population_covariance(model: StructuralModel, variables: Sequence[str], worlds: Array) -> Array:
    """(variables, variables, worlds). Several binary nodes in random worlds would take too long, and get NaN."""
    if len(model.binary_nodes) <= 1:
        return reduced_form(model, variables, worlds).covariance()
    if model.random_arrows:
        return np.full((len(variables), len(variables), worlds.shape[1]), np.nan)
    return binary_population(model).covariance(variables)[..., None]


def spread_over_se(model: StructuralModel, variables: Sequence[str], world: Array) -> Array:
    """The large-sample SD of each coefficient over its usual standard error, (terms, 1). The outcome comes last.

    Binary nodes can make the residual variance uneven. This is the sandwich on one large dataset, and is exactly 1
    wherever that dataset cannot tell it from 1.
    """
    kept = [model.position[name] for name in variables]
    rows = np.hstack([chunk[kept] for chunk in draw_rows(model, world, ROWS, seed=0, replicate=0)])
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.maximum(rows.std(axis=1, keepdims=True), 1e-300)
    terms, outcome = rows[:-1], rows[-1]
    pulls = np.linalg.pinv(terms @ terms.T, hermitian=True) @ terms
    residuals = outcome - (pulls @ outcome) @ terms
    squares, weights = residuals**2 / max(np.mean(residuals**2), 1e-300), pulls**2
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    excess = weights @ (squares - 1)
    error = np.sqrt(weights**2 @ (squares - 1) ** 2)
    return np.sqrt(1 + np.where(np.abs(excess) > 4 * error, excess, 0))[:, None]
