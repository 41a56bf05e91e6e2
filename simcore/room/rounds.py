"""A round's plan, and the dataset that each seat in it gets."""

import json
import math
import secrets
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd

from simcore.core.inputs import Choice
from simcore.runtime.database import has_types
from simcore.studies.performance import Estimates
from simcore.studies.study import Study, joined
from simcore.teaching import catalogue
from simcore.teaching.lesson import Lesson, Values

SEATS = 1000
Result = dict[str, list[float]] | None  # estimate, se, lower and upper for each name; None if it could not be fitted
FIELDS = ("estimate", "se", "lower", "upper")


@dataclass(frozen=True)
class Plan:
    """Everything about a round that is fixed when it opens. It is stored, so the round outlasts a change of code."""

    lesson: str
    settings: dict[
        str, Any
    ]  # of a study at one position of the live controls. Its seed is secret until the truth is revealed
    scenario: dict[str, str]  # the keys that the lesson's boxes choose, where they are not settings
    focus: str  # the term or estimator that students predict
    truth: dict[str, float]
    expected_coverage: dict[str, float]  # NaN without a theory
    source: str = ""  # a lesson file's text, which may since have been edited or removed

    @classmethod
    def from_json(cls, text: str) -> Self:
        plan = cls(**json.loads(text))
        study, figures = plan.study, [*plan.truth.values(), *plan.expected_coverage.values()]
        boxes = {box.key: box.values for box in plan.taught.boxes if box.key}
        names = set(plan.taught.predictable(study))
        if not (
            set(plan.scenario) == set(boxes)
            and all(value in boxes[key] for key, value in plan.scenario.items())
            and all(len(getattr(study, key)) == 1 for key in study.KEYS[:-1] if key not in boxes)
            and study.replicates == SEATS
            and plan.focus in names
            and set(plan.truth) == set(plan.expected_coverage) == names
            and all(type(figure) is float for figure in figures)
        ):
            raise ValueError("The plan's parts do not agree.")
        return plan

    def as_json(self) -> str:
        return json.dumps({name: value for name, value in asdict(self).items() if name != "source" or value})

    @cached_property
    def taught(self) -> Lesson:
        return catalogue.find(self.lesson, self.source)

    @cached_property
    def study(self) -> Any:
        return self.taught.study(**self.settings)

    @property
    def values(self) -> Values:
        """The position of the lesson's live controls."""
        lesson, study = self.taught, self.study
        boxes = {box.setting: self.scenario[box.key] == box.values[1] for box in lesson.boxes if box.key}
        return {name: getattr(study, name)[0] for name in lesson.live if name not in boxes} | boxes

    def repeats(self, other: "Plan") -> bool:
        """Whether the two differ only in their seeds."""
        if (self.lesson, self.source) != (other.lesson, other.source):
            return False
        same_study = replace(self.study, seed=0) == replace(other.study, seed=0)
        return same_study and (self.scenario, self.focus) == (other.scenario, other.focus)

    def result_from_json(self, text: str) -> Result:
        result = json.loads(text)
        if result is not None and not (
            list(result) == list(self.truth)
            and all(has_types(values, float, float, float, float) and values[1] > 0 for values in result.values())
        ):
            raise ValueError("The result is not one of this plan's.")
        return result

    def result(self, number: int) -> Result:
        """Seat `number`, counted from 1, gets that replicate of the study."""
        cells = _simulated(self.study).where(**self.scenario, n=self.study.n[0])
        cells = cells.select(np.isin(cells.keys[self.taught.panel], list(self.truth)))
        if not cells.fitted[:, number - 1].all():
            return None
        return {
            name: [float(cells.values[field][i, number - 1]) for field in FIELDS] for i, name in enumerate(self.truth)
        }


@lru_cache(maxsize=4)
def _simulated(study: Study) -> Estimates:
    return study.simulate()


def plan_for(lesson: Lesson, values: Values, focus: str) -> Plan:
    """A round at these settings of the lesson's page. Each round gets a seed of its own."""
    values = lesson.defaults | dict(values) | {"replicates": SEATS, "seed": secrets.randbelow(2**32)}
    study = lesson.narrowed(lesson.study_for(values), values)
    scenario = {box.key: lesson.keys(values)[box.key] for box in lesson.boxes if box.key}
    estimates = _simulated(study).where(**lesson.keys(values))
    estimates = estimates.select(np.isin(estimates.keys[lesson.panel], lesson.predictable(study)))
    summary = pd.DataFrame(joined(dict(_simulated(study).keys), study.theory(), study.KEYS))
    names, cells = estimates.keys[lesson.panel].tolist(), lesson.cells(summary, values)
    return Plan(
        lesson.name,
        asdict(study),
        scenario,
        Choice("the round's panel", names)(focus),
        dict(zip(names, estimates.values["truth"][:, 0].tolist(), strict=True)),
        {name: float(cells.loc[name].get("expected_coverage", math.nan)) for name in names},
        lesson.source,
    )
