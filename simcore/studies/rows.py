"""A study made of three plain functions over rows."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import make_dataclass
from functools import cached_property
from itertools import product
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from simcore.core import inputs
from simcore.core.inputs import InputError, quote
from simcore.core.settings import setting
from simcore.estimators.average_effect import wald
from simcore.sampling.streams import Purpose, stream
from simcore.studies.performance import REQUIRED, Estimates
from simcore.studies.study import Columns, Progress, Study, no_progress, sizes

MOST_ROWS = 1_000_000_000
Function = Callable[..., Any]


class RowStudy(Study):
    """See `row_study`."""

    FUNCTIONS: ClassVar[Mapping[str, tuple[Function, list[str]]]]  # by job: the function, and its parameters

    def __post_init__(self) -> None:
        super().__post_init__()
        if (rows := sum(cell["n"] for cell in self.cells) * self.replicates) > MOST_ROWS:
            raise InputError(f"That is {rows:,} rows, and the limit is {MOST_ROWS:,}. Ask for fewer replicates.")

    @property
    def cells(self) -> list[dict[str, Any]]:
        """Every combination of the settings that are lists."""
        names = self.KEYS[:-1]
        return [dict(zip(names, each, strict=True)) for each in product(*(getattr(self, name) for name in names))]

    @property
    def datasets(self) -> int:
        return len(self.cells) * self.replicates

    @cached_property
    def panels(self) -> Sequence[str]:
        first, again = (self._estimate(self.cells[0], 0) for _ in range(2))
        if repr(first) != repr(again):
            raise InputError("The same seed gave different estimates. Take every random number from `rng`.")
        return list(first)

    @property
    def slow(self) -> bool:
        return self.datasets > 2000

    def _call(self, job: str, cell: Mapping[str, object], **given: object) -> Any:
        function, parameters = self.FUNCTIONS[job]
        given |= cell
        try:
            return function(**{name: given[name] if name in given else getattr(self, name) for name in parameters})
        except Exception as error:
            hint = " To count a fit as failed, return NaN for it." if job == "estimate" else ""
            raise InputError(f"{job} raised {error!r} at {cell}.{hint}") from error

    def _estimate(self, cell: Mapping[str, object], replicate: int) -> Mapping[str, tuple[float, ...]]:
        """Each replicate has a stream of its own, so no number depends on what else was asked for."""
        rng = stream(self.seed, Purpose.ROW_NOISE, replicate)
        results = self._call("estimate", cell, rows=self._call("draw", cell, rng=rng), rng=rng)
        try:
            numbers = {name: tuple(map(float, result)) for name, result in results.items()}
        except (AttributeError, TypeError, ValueError):
            numbers = {}
        if not numbers or any(len(result) not in (2, 4) for result in numbers.values()):
            raise InputError("estimate must return a dict of (estimate, se), or of (estimate, se, lower, upper).")
        return numbers

    def parts(self, progress: Progress = no_progress) -> Iterator[Estimates]:
        for done, cell in enumerate(cells := self.cells):
            # By estimator: estimate, se, lower and upper, (4, replicates).
            found = {name: np.full((4, self.replicates), np.nan) for name in self.panels}
            for replicate in range(self.replicates):
                progress((done + replicate / self.replicates) / len(cells))
                results = self._estimate(cell, replicate)
                if results.keys() != found.keys():
                    raise InputError(
                        "estimate must give the same estimators for every dataset, with NaN for a failure."
                    )
                for name, result in results.items():
                    found[name][: len(result), replicate] = result
            yield self._part(cell, found)

    def _part(self, cell: Mapping[str, object], found: Mapping[str, np.ndarray]) -> Estimates:
        estimate, se, lower, upper = np.stack(list(found.values()), axis=1)
        normal = wald(estimate, se, self.level)
        own = ~np.isnan(lower) & ~np.isnan(upper)
        estimate[~(own | (np.isfinite(se) & (se >= 0)))] = np.nan  # with no interval, the fit has failed
        truth = self._call("truth", cell)
        truths = truth if isinstance(truth, Mapping) else dict.fromkeys(found, truth)
        if missing := [name for name in found if name not in truths]:
            raise InputError(f"truth gives no value for {quote(missing[0])}.")
        values = (
            np.broadcast_to([[float(truths[name])] for name in found], estimate.shape),
            estimate,
            se,
            np.where(own, lower, normal["lower"]),
            np.where(own, upper, normal["upper"]),
        )
        keys = {name: np.full(len(found), value) for name, value in cell.items()} | {"estimator": np.array([*found])}
        return Estimates(keys, dict(zip(REQUIRED, values, strict=True)))

    def theory(self) -> Columns:
        rows = [
            {**cell, "estimator": name, **columns}
            for cell in (self.cells if "theory" in self.FUNCTIONS else ())
            for name, columns in self._call("theory", cell).items()
        ]
        return {name: column.to_numpy() for name, column in pd.DataFrame(rows).items()}

    def dataset(self, n: int, replicate: int = 1, **cell: object) -> pd.DataFrame:
        """One replicate's rows. A setting that is a list takes its first value, unless another is given."""
        if unknown := set(cell) - set(self.settings()):
            raise InputError(f"{quote(min(unknown))} is not a setting of this study.")
        rng = stream(self.seed, Purpose.ROW_NOISE, inputs.REPLICATE(replicate) - 1)
        return pd.DataFrame(self._call("draw", self.cells[0] | cell | {"n": inputs.DATASET_ROWS(n)}, rng=rng))


def row_study(
    name: str, draw: Function, estimate: Function, truth: Function, theory: Function | None = None, **settings: Any
) -> type[RowStudy]:
    """A study class, with `n`, `replicates`, `seed`, `level` and these settings. Assign it to a variable called `name`.

    Each function gets whichever settings it names as parameters. One whose default is a tuple makes a cell of each of
    its values, as `n` does, and is passed one at a time. Give a setting as its default, or as `setting(...)`.

    draw(rng, n, ...)     returns one dataset, as a DataFrame or a dict of arrays.
    estimate(rows, ...)   returns {estimator: (estimate, se)}, for a normal interval, or (estimate, se, lower, upper).
                          NaN counts as a failed fit. It may ask for `rng` too.
    truth(...)            returns a number, or {estimator: number}.
    theory(...)           returns {estimator: {column: value}}, such as `expected_coverage`, for any of the estimators.
    """
    declared = {"n": sizes((100,), inputs.Whole("n", 2, inputs.LARGEST_N_BY_ROWS)), "replicates": 1000, "seed": 1}
    declared["level"] = 0.95
    for each, value in settings.items():
        if each == "n" and not hasattr(value, "metadata"):
            value = sizes(value, inputs.Whole("n", 2, inputs.LARGEST_N_BY_ROWS))
        elif each not in declared and not hasattr(value, "metadata"):
            value = setting(value, _rule_like(each, value))
        declared[each] = value
    functions = {"draw": draw, "estimate": estimate, "truth": truth} | ({"theory": theory} if theory else {})
    calls = {job: (function, list(inspect.signature(function).parameters)) for job, function in functions.items()}
    for job, (_, parameters) in calls.items():
        if unknown := set(parameters) - {*declared, *{"draw": ["rng"], "estimate": ["rows", "rng"]}.get(job, [])}:
            raise InputError(f"{job} asks for {quote(min(unknown))}, which is not a setting of {name}.")
    keys = [each for each, value in declared.items() if each == "n" or isinstance(getattr(value, "default", 0), tuple)]
    fields = [(each, Any, value) for each, value in declared.items()]
    namespace = {"FUNCTIONS": calls, "KEYS": (*keys, "estimator")}
    study = make_dataclass(name, fields, bases=(RowStudy,), namespace=namespace, frozen=True, kw_only=True)
    study.__module__ = draw.__module__  # where worker processes look for it
    return study


def _rule_like(name: str, default: object) -> inputs.Rule[Any]:
    if isinstance(default, tuple) and default:
        return inputs.Several(name, _rule_like(name, default[0]))
    if isinstance(default, bool):
        return inputs.Flag(name)
    if isinstance(default, int):
        return inputs.Whole(name, -(10**9), 10**9)
    if isinstance(default, float):
        return inputs.Real(name, -1e9, 1e9)
    raise InputError(f"{name} must be a number, True or False, a tuple of these, or a setting(...) with a rule.")
