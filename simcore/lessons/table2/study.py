"""The Table 2 fallacy, after A. Jordan Nafa (2022), "These Are Not the Effects You Are Looking For".

    U = 1,  V = 0.5                      both hidden
    W = g1·U,  J = g2·V,  L = g3·U + g4·V
    Z = g5·W + g6·L + δ·U                δ is `strength` when confounded, and otherwise 0
    logit P(X = 1) = g7·Z + g8·W + g9·J + g10·L
    Y = 0.5 − 0.5·X + 0·Z + 0.5·L + 0·J + 0.5·W + U + V

Each has Gaussian noise: SD 0.1, but 0.01 on X's log-odds and `outcome_sd` on Y. Regressing Y on X, Z, L, J and W
recovers X's effect. L, J and W are biased, and Z is too when confounded.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import ClassVar, Literal, get_args

import numpy as np
import pandas as pd

from simcore.core import inputs
from simcore.core.settings import setting
from simcore.graphs.model import Arrow, Node, StructuralModel
from simcore.studies.performance import Estimates
from simcore.studies.regression import Regression, sample_size_rule
from simcore.studies.study import Columns, Progress, Study, grid, no_progress, portion, sizes
from simcore.teaching.wording import listed

Worlds = Literal["random", "fixed"]
TREATMENT, OUTCOME = "X", "Y"
CONTROLS = ("Z", "L", "J", "W")
TERMS = (TREATMENT, *CONTROLS)

# The arrows g1…g10, with their values in the one fixed world. Equal values would cancel W's bias by accident.
PATHS = {"UW": 1, "VJ": 0.8, "UL": 0.6, "VL": 0.4, "WZ": 0.2, "LZ": 0.5, "ZX": 0.5, "WX": -0.5, "JX": 0.5, "LX": -0.5}
ON_OUTCOME = {"X": -0.5, "Z": 0.0, "L": 0.5, "J": 0.0, "W": 0.5, "U": 1.0, "V": 1.0}


@dataclass(frozen=True, kw_only=True)
class Table2(Study):
    """The study's settings. The defaults are the published design."""

    n: Sequence[int] = sizes((2500, 5000, 10000), sample_size_rule(len(TERMS)))
    replicates: int = 500
    seed: int = 1
    level: float = 0.9
    confounded: Sequence[bool] = setting(
        (True, False), inputs.Several("confounded", inputs.Flag("confounded")), help="Whether U causes Z."
    )
    outcome_sd: float = setting(0.2, inputs.OUTCOME_SD, "Outcome noise (SD)", phrase="outcome SD {:g}".format)
    strength: float = setting(
        1.0,
        inputs.Real("the strength of U → Z", -10, 10),
        "Strength of U → Z",
        step=0.25,
        phrase="U → Z of strength {:g}".format,
    )
    worlds: Worlds = setting(
        "random",
        inputs.Choice("worlds", get_args(Worlds)),
        "Worlds",
        "A world is a set of coefficients for the arrows: new ones for each dataset, or one fixed set.",
        phrase={"fixed": "one fixed world", "random": "random worlds"}.__getitem__,
    )
    controls: Sequence[str] = setting(
        CONTROLS,
        inputs.Several("controls", inputs.Choice("a control", CONTROLS), least=0),
        "Controls",
        "The controls in the regression, or none.",
        phrase=lambda names: f"adjusting for {listed(names) if names else 'nothing'}",
    )

    KEYS: ClassVar = ("confounded", "n", "term")

    @property
    def main_columns(self) -> list[str]:
        return [*super().main_columns, "expected_coverage", "miss_mean_abs_error"]

    @property
    def terms(self) -> tuple[str, ...]:
        return (TREATMENT, *(name for name in CONTROLS if name in self.controls))

    @property
    def datasets(self) -> int:
        return len(self.confounded) * len(self.n) * self.replicates

    @property
    def panels(self) -> Sequence[str]:
        return self.terms

    def regression(self, confounded: bool) -> Regression:
        """The study as an instance of the general structural model."""
        nodes = [Node("U", 1.0, 0.1, hidden=True), Node("V", 0.5, 0.1, hidden=True)]
        nodes += [Node("Y", 0.5, self.outcome_sd), Node("X", noise_sd=0.01, binary=True)]
        nodes += [Node(name, noise_sd=0.1) for name in CONTROLS]
        arrows = [
            Arrow(ends[0], ends[1], 0.5, spread=0.5) if self.worlds == "random" else Arrow(ends[0], ends[1], fixed)
            for ends, fixed in PATHS.items()
        ]
        arrows += [Arrow(name, OUTCOME, coefficient) for name, coefficient in ON_OUTCOME.items()]
        arrows += [Arrow("U", "Z", self.strength)] if confounded else []
        return Regression(StructuralModel(tuple(nodes), tuple(arrows)), OUTCOME, self.terms)

    def parts(self, progress: Progress = no_progress) -> Iterator[Estimates]:
        groups = list(product(self.confounded, self.size_groups()))
        for done, (confounded, group) in enumerate(groups):
            within = portion(progress, done / len(groups), 1 / len(groups))
            part = self.regression(confounded).simulate(group, self.replicates, self.seed, self.level, progress=within)
            yield replace(part, keys={"confounded": np.full(len(part.keys["n"]), confounded), **part.keys})
            del part  # before the next is drawn

    def theory(self) -> Columns:
        sides = [self.regression(confounded).theory().columns(self.n, self.level) for confounded in self.confounded]
        keys = grid(confounded=self.confounded, n=self.n, term=self.terms)
        return keys | {name: np.concatenate([side[name] for side in sides]) for name in sides[0]}

    def dataset(self, n: int, confounded: bool, replicate: int = 1) -> pd.DataFrame:
        """Real rows of Y, X, Z, L, J and W from one replicate's world."""
        regression = self.regression(inputs.Flag("confounded")(confounded))
        return regression.dataset(n, self.seed, inputs.REPLICATE(replicate))
