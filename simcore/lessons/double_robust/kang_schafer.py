"""The design of Kang and Schafer (2007), to which we add a treatment effect of 10.

    Z1…Z4 ~ N(0, 1);  logit e0 = −Z1 + 0.5·Z2 − 0.25·Z3 − 0.1·Z4
    Y = 210 + 10·A + 27.4·Z1 + 13.7·(Z2 + Z3 + Z4) + N(0, outcome_sd)

The right models are linear in the Z's. The wrong ones see only the transformations X1…X4. With both wrong, the
median error of AIPW is about −6 at n = 1,000, and a few datasets are wrong by far more.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from simcore.core.matrices import Array
from simcore.estimators.nuisance import Design, OutcomeDesign
from simcore.lessons.double_robust.batch import MODELS, Batch
from simcore.sampling.cells import Cells
from simcore.sampling.streams import Purpose, stream

CHUNK = 64_000  # rows held at once, unless one dataset has more


@dataclass(frozen=True)
class KangSchafer:
    outcome_sd: float

    effect: ClassVar = 10.0

    def _rows(self, n: int, seed: int, replicates: range) -> tuple[Array, Array, Array, Array]:
        """Z and X as (4, replicates, n), then A and Y as (replicates, n)."""
        normals, threshold = np.empty((len(replicates), 5, n)), np.empty((len(replicates), n))
        for i, replicate in enumerate(replicates):
            rng = stream(seed, Purpose.ROW_NOISE, replicate)
            rng.standard_normal(out=normals[i])
            rng.random(out=threshold[i])
        z1, z2, z3, z4, noise = normals = normals.swapaxes(0, 1)
        a = (threshold * (1 + np.exp(z1 - 0.5 * z2 + 0.25 * z3 + 0.1 * z4)) < 1).astype(float)
        y = 210 + self.effect * a + 27.4 * z1 + 13.7 * (z2 + z3 + z4) + self.outcome_sd * noise
        x1, cubed = np.exp(z1 / 2), z1 * z3 / 25 + 0.6
        return normals[:4], np.array([x1, z2 / (1 + x1**2) + 10, cubed * cubed * cubed, (z2 + z4 + 20) ** 2]), a, y

    def draw(self, n: int, replicates: int, seed: int) -> Iterator[Batch]:
        step = max(1, CHUNK // n)
        for start in range(0, replicates, step):
            z, x, a, y = self._rows(n, seed, range(start, min(start + step, replicates)))
            one, contrast = np.ones_like(y), np.outer([0.0, 0, 0, 0, 0, 1], np.ones(n))
            columns = {model: np.stack([one, *seen, a], axis=1) for model, seen in zip(MODELS, (z, x), strict=True)}
            yield Batch(
                Cells.of_rows(a, y),
                {model: Design(terms[:, :-1]) for model, terms in columns.items()},
                {model: OutcomeDesign(terms, contrast) for model, terms in columns.items()},
            )

    def dataset(self, n: int, seed: int, replicate: int) -> pd.DataFrame:
        z, x, a, y = self._rows(n, seed, range(replicate, replicate + 1))
        table = pd.DataFrame(np.vstack([z[:, 0], x[:, 0]]).T, columns=[f"{kind}{i}" for kind in "ZX" for i in "1234"])
        return table.assign(A=a[0].astype(int), Y=y[0])
