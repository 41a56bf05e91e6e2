"""Simulate a least-squares regression on data from any structural model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from simcore.core.inputs import DATASET_ROWS, LARGEST_N, LARGEST_N_BY_ROWS, Choice, InputError, Whole, quote
from simcore.core.matrices import Array
from simcore.estimators.least_squares import critical_value, least_squares, residual_df
from simcore.graphs.model import StructuralModel
from simcore.sampling.direct import DirectSampler
from simcore.sampling.reduced_form import reduced_form
from simcore.sampling.rows import Moments, RowSampler, draw_rows, moments_of
from simcore.sampling.streams import blocks
from simcore.sampling.worlds import draw_worlds, even_worlds, world_of
from simcore.studies.effects import effects, population_covariance
from simcore.studies.performance import Estimates
from simcore.studies.study import Progress, no_progress, portion
from simcore.studies.theory import Theory

Target = Literal["total", "direct"]
Route = Literal["direct", "rows"]


def sample_size_rule(terms: int) -> Whole:
    why = f"Fitting {terms + 1} coefficients and their errors takes {terms + 2} rows."
    return Whole("n", terms + 2, LARGEST_N, why)


@dataclass(frozen=True)
class Regression:
    """The regression of `outcome` on `terms`. A term's `direct` effect holds the other terms fixed."""

    model: StructuralModel
    outcome: str
    terms: tuple[str, ...]
    target: Target = "direct"  # the effect that counts as the truth

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", tuple(self.terms))
        object.__setattr__(self, "target", Choice("target", get_args(Target))(self.target))
        if not self.terms or len(set(self.variables)) < len(self.variables):
            raise InputError("A regression needs at least one term, and may use each variable only once.")
        for name in self.variables:
            if self.model.node(name).hidden:
                raise InputError(f"{quote(name)} is hidden, so the regression cannot use it.")

    @property
    def variables(self) -> tuple[str, ...]:
        return (*self.terms, self.outcome)

    @property
    def route(self) -> Route:
        return "direct" if len(self.model.binary_nodes) <= 1 else "rows"

    def size_rule(self, route: Route | None = None) -> Whole:
        usual = sample_size_rule(len(self.terms))
        by_rows = replace(usual, name="When every row must be drawn, n", high=LARGEST_N_BY_ROWS)
        return {"direct": usual, "rows": by_rows}[route or self.route]

    def truth(self, worlds: Array) -> Array:
        """(terms, worlds)"""
        return effects(self.model, worlds, self.terms, self.outcome, held=self.terms if self.target == "direct" else ())

    def theory(self) -> Theory:
        worlds = even_worlds(self.model)
        return Theory.of(population_covariance(self.model, self.variables, worlds), self.truth(worlds))

    def simulate(
        self,
        sizes: Sequence[int],
        replicates: int,
        seed: int,
        level: float,
        route: Route | None = None,
        progress: Progress = no_progress,
    ) -> Estimates:
        """Fit `replicates` datasets of each size. Cells are keyed by n and term."""
        route = Choice("route", get_args(Route))(route or self.route)
        if route == "direct" and self.route == "rows":
            raise InputError("Cross-products can be drawn directly only for graphs with at most one binary node.")
        sizes = list(map(self.size_rule(route), sizes))
        dfs = [residual_df(n, len(self.terms)) for n in sizes]
        truth, estimate, se, limit = np.empty((4, len(sizes), len(self.terms), replicates))
        for block in blocks(seed, replicates):
            worlds = draw_worlds(self.model, block)
            sampler: DirectSampler | RowSampler
            if route == "direct":
                form = reduced_form(self.model, self.variables, worlds)
                sampler, covariance = DirectSampler(form, block), form.covariance()
            else:
                sampler = RowSampler(self.model, self.variables, worlds, block)
                covariance = population_covariance(self.model, self.variables, worlds)
            truth[..., block.span] = self.truth(worlds)
            limit[..., block.span] = least_squares(covariance).coefficients
            for i, n in enumerate(sizes):
                step = block.size / len(sizes) / replicates
                stretch = portion(progress, block.start / replicates + i * step, step)
                fit = least_squares(sampler.cross_products(n, stretch))
                estimate[i, :, block.span], se[i, :, block.span] = fit.coefficients, fit.standard_errors(dfs[i])
        half = se * np.array([critical_value(df, level) for df in dfs])[:, None, None]
        values = {"truth": truth, "estimate": estimate, "se": se, "lower": estimate - half, "upper": estimate + half}
        return Estimates(
            {"n": np.repeat(sizes, len(self.terms)), "term": np.tile(self.terms, len(sizes))},
            {name: array.reshape(-1, replicates) for name, array in (values | {"limit": limit}).items()},
        )

    def moments(self, n: int, seed: int, replicate: int) -> Moments:
        """Those of the regression's variables in `dataset`, without holding its rows."""
        chunks = draw_rows(self.model, world_of(self.model, seed, replicate - 1), n, seed, replicate - 1)
        kept = [self.model.position[name] for name in self.variables]
        return moments_of(chunk[kept] for chunk in chunks)

    def dataset(self, n: int, seed: int, replicate: int) -> pd.DataFrame:
        """Real rows from the world of one replicate, counted from 1: only the variables that the analyst sees."""
        n = DATASET_ROWS(n)
        world = world_of(self.model, seed, replicate - 1)
        seen = {node.name: i for i, node in enumerate(self.model.nodes) if not node.hidden}
        rows = np.hstack([chunk[list(seen.values())] for chunk in draw_rows(self.model, world, n, seed, replicate - 1)])
        table = pd.DataFrame(rows.T, columns=list(seen), copy=False)
        return table.astype({node.name: int for node in self.model.binary_nodes if not node.hidden})
