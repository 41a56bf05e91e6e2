"""A round's design, and the dataset that each seat in it gets."""

import json
import secrets
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np

from simcore.lessons.double_robust.batch import MODELS
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.lessons.table2.study import Table2
from simcore.runtime.database import has_types
from simcore.studies.performance import Estimates

SEATS = 1000
Result = dict[str, list[float]] | None  # estimate, se, lower and upper for each name; None if it could not be fitted
FIELDS = ("estimate", "se", "lower", "upper")
STUDIES: dict[str, type[Table2 | DoubleRobust]] = {"table2": Table2, "double-robust": DoubleRobust}


@dataclass(frozen=True)
class Design:
    """Everything about a round that is fixed when it opens. It is stored, so the round outlasts a change of code."""

    lesson: Literal["table2", "double-robust"]
    settings: dict[str, Any]  # of a study with one size. Its seed is secret until the truth is revealed
    scenario: dict[str, str]  # for double robustness: which models are wrong
    focus: str  # the term or estimator that students predict
    truth: dict[str, float]
    expected_coverage: dict[str, float]

    @classmethod
    def from_json(cls, text: str) -> Self:
        design = cls(**json.loads(text))
        study, figures = design.study, [*design.truth.values(), *design.expected_coverage.values()]
        if isinstance(study, Table2):
            names, one_world = set(study.terms), len(study.confounded) == 1 and design.scenario == {}
        else:
            names, models = set(study.estimators), design.scenario
            one_world = set(models) == {"propensity", "outcome"} and set(models.values()) <= set(MODELS)
        if not (
            one_world
            and (len(study.n), study.replicates) == (1, SEATS)
            and design.focus in names
            and set(design.truth) == set(design.expected_coverage) == names
            and all(type(figure) is float for figure in figures)
        ):
            raise ValueError("The design's parts do not agree.")
        return design

    @property
    def study(self) -> Table2 | DoubleRobust:
        return STUDIES[self.lesson](**self.settings)

    def repeats(self, other: "Design") -> bool:
        """Whether the two differ only in their seeds."""
        same_study = replace(self.study, seed=0) == replace(other.study, seed=0)
        return same_study and (self.scenario, self.focus) == (other.scenario, other.focus)

    def result_from_json(self, text: str) -> Result:
        result = json.loads(text)
        if result is not None and not (
            list(result) == list(self.truth)
            and all(has_types(values, float, float, float, float) and values[1] > 0 for values in result.values())
        ):
            raise ValueError("The result is not one of this design's.")
        return result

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
