"""One student's linear world: a graph, its coefficients, a regression, and the seed of a dataset."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import prod
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator
from scipy.special import stdtr

from simcore.core.matrices import Array
from simcore.estimators.least_squares import least_squares, residual_df
from simcore.graphs.layout import Point
from simcore.graphs.paths import Edge
from simcore.graphs.verdicts import Dag, Verdict, reachable

Names = tuple[str, ...]
ROWS = 2000


class Coefficient(NamedTuple):
    estimate: float
    se: float
    p_value: float


@dataclass(frozen=True)
class World:
    """Each variable is the weighted sum of its causes, plus normal noise of variance 1."""

    places: Mapping[str, Point]  # a hidden cause without one is drawn as a two-headed arrow
    arrows: Mapping[Edge, float]
    hidden: Names
    outcome: str
    term: str  # the variable that the question is about
    controls: Names = ()  # the regression's other terms
    rivals: tuple[Names, ...] = ()  # the controls of other regressions, to compare with it
    sound: str = ""  # a control whose own row the question vouches for
    seed: int = 0

    def redrawn(self, rng: Generator) -> Self:
        """With round coefficients and a dataset of its own."""
        values = rng.integers(3, 13, len(self.arrows)) / np.where(rng.random(len(self.arrows)) < 0.35, -10, 10)
        return replace(self, arrows=dict(zip(self.arrows, values.tolist(), strict=True)), seed=int(rng.integers(2**63)))

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With measured causes renamed."""

        def new(old: Names) -> Names:
            return tuple(names.get(name, name) for name in old)

        return replace(
            self,
            places=dict(zip(new(tuple(self.places)), self.places.values(), strict=True)),
            arrows={(names.get(a, a), names.get(b, b)): value for (a, b), value in self.arrows.items()},
            term=names.get(self.term, self.term),
            controls=new(self.controls),
            rivals=tuple(map(new, self.rivals)),
        )

    @cached_property
    def dag(self) -> Dag:
        return Dag(self.arrows)

    @property
    def terms(self) -> list[str]:
        return sorted((self.term, *self.controls), key=lambda name: (name != self.sound, name))

    @property
    def candidates(self) -> list[str]:
        """What could be adjusted for."""
        return sorted(name for name in self.places if name not in (self.term, self.outcome, *self.hidden))

    def verdict(self, controls: Collection[str], term: str = "") -> Verdict:
        return self.dag.verdict(term or self.term, self.outcome, sorted(controls))

    def paths(self, start: str, held: Collection[str] = ()) -> Iterator[Names]:
        """The directed paths to the outcome that pass through nothing `held`."""
        leads_there = reachable(self.dag.parents, [self.outcome], avoiding=held)

        def onward(path: Names) -> Iterator[Names]:
            if path[-1] == self.outcome:
                yield path
            for child in sorted(self.dag.children[path[-1]] & leads_there):
                yield from onward((*path, child))

        return onward((start,))

    def along(self, path: Names) -> list[float]:
        return [self.arrows[edge] for edge in pairwise(path)]

    def carried_by(self, paths: Sequence[Names]) -> float:
        return sum(prod(self.along(path)) for path in paths)

    @cached_property
    def _effects(self) -> dict[str, Array]:
        """For each variable, the total effect on it of every variable in turn."""
        index = {name: i for i, name in enumerate(dict.fromkeys([*self.places, *self.hidden]))}
        direct = np.zeros((len(index), len(index)))
        for (source, target), value in self.arrows.items():
            direct[index[target], index[source]] = value
        return dict(zip(index, np.linalg.inv(np.eye(len(index)) - direct), strict=True))

    def total_effect(self, term: str) -> float:
        return float(self._effects[self.outcome][list(self._effects).index(term)])

    def limits(self, terms: Sequence[str]) -> dict[str, float]:
        """The regression's coefficients with endless data."""
        loadings = np.array([self._effects[name] for name in terms])
        return dict(zip(terms, np.linalg.lstsq(loadings.T, self._effects[self.outcome])[0].tolist(), strict=True))

    @cached_property
    def dataset(self) -> dict[str, Array]:
        """The variables that its regressions use."""
        names = sorted({self.outcome, self.term, *self.controls}.union(*self.rivals))
        root = np.linalg.qr(np.array([self._effects[name] for name in names]).T).R  # of their covariance
        noise = np.random.default_rng(self.seed).standard_normal((len(names), ROWS))
        return dict(zip(names, (root.T * np.sign(root.diagonal())) @ noise, strict=True))

    def fit(self, terms: Sequence[str]) -> dict[str, Coefficient]:
        rows = np.array([self.dataset[name] for name in (*terms, self.outcome)])
        rows -= rows.mean(axis=1, keepdims=True)
        fit, df = least_squares((rows @ rows.T)[..., None]), residual_df(ROWS, len(terms))
        estimate, se = fit.coefficients[:, 0], fit.standard_errors(df)[:, 0]
        p_value = 2 * stdtr(df, -abs(estimate / se))
        return dict(zip(terms, map(Coefficient, estimate.tolist(), se.tolist(), p_value.tolist()), strict=True))
