"""True effects and the population covariance, from a model's equations.

With at most one binary node both are exact. With more they are quasi-Monte Carlo integrals over POINTS rows.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
from scipy.special import expit, logit, ndtri

from simcore.graphs.model import Node, StructuralModel
from simcore.inputs import InputError
from simcore.matrices import Array
from simcore.sampling.reduced_form import reduced_form
from simcore.sampling.rows import apply_equations

POINTS = 2**16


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
            switched, slope = _switch(model, worlds, node, outcome, held)
            reach[node.name], onward = switched.mean(keepdims=True), (switched * slope).mean(keepdims=True)
        elif node.binary and passes_on and (index := reduced_form(model, [outcome], worlds).index):
            onward = onward * index.average_slope()
        for parent, arrow in model.parents[node.name] if passes_on else ():
            reach[parent] = reach.get(parent, 0) + worlds[arrow] * onward
            if node.binary or node.name in curved:
                curved.add(parent)
    return np.array([reach.get(cause, np.zeros(worlds.shape[1])) for cause in causes])


def _switch(
    model: StructuralModel, worlds: Array, node: Node, outcome: str, held: Collection[str]
) -> tuple[Array, Array]:
    """For each row: what switching a binary node on does to the outcome, and its chance's slope in its log-odds."""
    if model.random_arrows:
        raise InputError("Effects through several binary nodes need fixed coefficients, not ones with a spread.")
    (noise, thresholds, values), at = _even_rows(model), model.position
    fixed = {name: values[at[name]] for name in held}
    on, off = (
        apply_equations(model, worlds[:, 0], noise.copy(), thresholds, {**fixed, node.name: value})[at[outcome]]
        for value in (1.0, 0.0)
    )
    log_odds = node.intercept + node.noise_sd * noise[at[node.name]]
    log_odds += sum(worlds[arrow, 0] * values[at[parent]] for parent, arrow in model.parents[node.name])
    return on - off, expit(log_odds) * expit(-log_odds)


@lru_cache(maxsize=1)
def _even_rows(model: StructuralModel) -> tuple[Array, Array, Array]:
    """The noise, thresholds and values of rows spread evenly over the population."""
    from scipy.stats import qmc  # slow to import

    k = len(model.nodes)
    points = np.ascontiguousarray(qmc.Sobol(k + len(model.binary_nodes), rng=0).random(POINTS).T) + 2.0**-31
    noise, thresholds = ndtri(points[:k]), logit(points[k:])
    world = np.array([arrow.coefficient for arrow in model.arrows], float)
    return noise, thresholds, apply_equations(model, world, noise.copy(), thresholds)


def population_covariance(model: StructuralModel, variables: Sequence[str], worlds: Array) -> Array:
    """(variables, variables, worlds). Several binary nodes in random worlds would take too long, and get NaN."""
    if len(model.binary_nodes) <= 1:
        return reduced_form(model, variables, worlds).covariance()
    if model.random_arrows:
        return np.full((len(variables), len(variables), worlds.shape[1]), np.nan)
    return np.cov(_even_rows(model)[2][[model.position[name] for name in variables]])[..., None]
