"""A round's design, and the dataset that each seat in it gets."""

import secrets
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from simcore.performance import Estimates
from simcore.studies.double_robust import DoubleRobust
from simcore.studies.table2 import Table2

SEATS = 1000
Result = dict[str, list[float]] | None  # estimate, se, lower and upper for each name; None if it could not be fitted
FIELDS = ("estimate", "se", "lower", "upper")


@dataclass(frozen=True)
class Design:
    """Everything about a round that is fixed when it opens. It is stored, so the round outlasts a change of code."""

    lesson: Literal["table2", "double-robust"]
    settings: dict[str, Any]  # of a study with one size. Its seed is secret until the truth is revealed
    scenario: dict[str, str]  # for double robustness: which models are wrong
    focus: str  # the term or estimator that students predict
    truth: dict[str, float]
    expected_coverage: dict[str, float]

    @property
    def study(self) -> Table2 | DoubleRobust:
        return Table2(**self.settings) if self.lesson == "table2" else DoubleRobust(**self.settings)

    def result(self, number: int) -> Result:
        """Seat `number`, counted from 1, gets that replicate of the study."""
        cells = _simulated(self.study).where(**self.scenario) if self.scenario else _simulated(self.study)
        if not cells.fitted[:, number - 1].all():
            return None
        return {
            name: [float(cells.values[field][i, number - 1]) for field in FIELDS] for i, name in enumerate(self.truth)
        }


@lru_cache(maxsize=4)
def _simulated(study: Table2 | DoubleRobust) -> Estimates:
    return study.simulate()


def design_for(study: Table2 | DoubleRobust, focus: str, **scenario: str) -> Design:
    """`study` has one size, and for Table 2 one condition. Each round gets a seed of its own."""
    study = replace(study, replicates=SEATS, seed=secrets.randbelow(2**32))
    estimates, is_table2 = _simulated(study), isinstance(study, Table2)
    chosen = np.flatnonzero(
        np.all([estimates.keys[name] == scenario.get(name, key) for name, key in estimates.keys.items()], 0)
    )
    names = estimates.keys["term" if is_table2 else "estimator"][chosen].tolist()
    truth, expected = estimates.values["truth"][chosen, 0], study.theory()["expected_coverage"][chosen]
    return Design(
        "table2" if is_table2 else "double-robust",
        asdict(study),
        scenario,
        focus,
        dict(zip(names, truth.tolist(), strict=True)),
        dict(zip(names, expected.tolist(), strict=True)),
    )
