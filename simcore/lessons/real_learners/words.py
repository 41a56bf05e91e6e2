"""What a run shows, in sentences. They claim a difference only where chance would rarely give it."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from scipy.special import bdtr, stdtr

from simcore.lessons.real_learners.results import Results
from simcore.lessons.real_learners.study import BOOSTING, FOLDS, FOREST, LEARNERS, PROCESS, RealLearners
from simcore.studies.performance import Cell
from simcore.teaching import coverage
from simcore.teaching.wording import FEW, counted, level_percent, listed, number, percent

LEARNER_NAMES = {"forest": "the forest", "boosting": "boosting", "stack": "the stack"}
ESTIMATOR_NAMES = {"aipw": "AIPW", "bounded_tmle": "TMLE", "regression": "Plug-in"}
FITTED = {False: "in sample", True: "cross-fitted"}
WHEN = {False: "without cross-fitting", True: "with cross-fitting"}
DESIGN = (
    f"Kang and Schafer's design, with an effect of {PROCESS.effect:g}. Four variables drive both treatment and "
    "outcome, and the learners see only four distorted versions of them."
)


def methods(study: RealLearners) -> str:
    return (
        f"The random forest has {FOREST['n_estimators']} trees, with at least {FOREST['min_samples_leaf']} rows in a "
        f"leaf. Gradient boosting has {BOOSTING['n_estimators']} trees of depth {BOOSTING['max_depth']}, at a learning "
        f"rate of {BOOSTING['learning_rate']}. Neither is tuned. The stack is their weighted mean, with the weight "
        "that best predicts held-out rows. Each learns the propensity, and the outcome in each arm. Cross-fitting "
        f"uses {FOLDS} folds. Propensities are clipped to [{study.bound:g}, {1 - study.bound:g}]. TMLE is the bounded "
        "kind, and the plug-in has no valid interval."
    )


def _span(values: Iterable[float], show: Callable[[float], str]) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys([show(ordered[0]), show(ordered[-1])]))


def _named(cells: Iterable[Cell]) -> str:
    return listed(LEARNER_NAMES[cell.learner] for cell in cells)


def _covered(cells: list[Cell]) -> str:
    if coverage.too_few(cells[0]):
        hits = _span((cell.hits for cell in cells), str).replace(" to ", "–")
        return f"{hits} of {counted(cells[0].replicates, 'dataset')}"
    return f"{_span((cell.coverage for cell in cells), percent)} of datasets"


def _is_biased(cell: Cell) -> bool:
    return bool(2 * stdtr(cell.replicates - 1, -abs(cell.bias) / cell.bias_mcse) < coverage.RARE)


def _is_helped(results: Results, n: int, learner: str) -> bool:
    """A sign test, on the datasets in which just one of the two intervals covers."""
    aipw = results.by_cell.where(n=n, learner=learner, estimator="aipw")
    without, crossed = (aipw.where(cross_fit=each).covers()[0] for each in (False, True))
    lost, gained = np.count_nonzero(without & ~crossed), np.count_nonzero(crossed & ~without)
    return bool(bdtr(lost, lost + gained, 0.5) < coverage.RARE)


def _what_remains(cells: list[Cell], level: float) -> list[str]:
    """The faults that these cells clearly have."""
    if coverage.too_few(cells[0]):
        return []
    short = [cell for cell in cells if bdtr(cell.hits, cell.replicates, level) < coverage.RARE]
    faults = {f"falls short of {level_percent(level)}": short, "is biased": list(filter(_is_biased, cells))}
    return [f"{fault} with {_named(some)}" for fault, some in faults.items() if some]


def conclusion(results: Results, summary: pd.DataFrame, n: int) -> tuple[str, str]:
    """A headline and its evidence, about AIPW at a size that has at least one dataset."""
    study, aipw = results.study, summary[(summary.n == n) & (summary.estimator == "aipw")]
    cells = {each: Cell.all_of(aipw[aipw.cross_fit == each]) for each in sorted(study.cross_fit)}
    best = max(cells)  # cross-fitted, if the study has that
    few, faults = coverage.too_few(cells[best][0]), _what_remains(cells[best], study.level)
    shares = ", and ".join(f"{_covered(some)} {WHEN[each]}" for each, some in cells.items())
    detail = f"Across the learners, AIPW's {level_percent(study.level)} intervals contain the truth in {shares}"
    if len(cells) == 1:
        headline = f"This run is {FITTED[best]} only."
    else:
        ratios = (on.mean_half_width / off.mean_half_width for off, on in zip(*cells.values(), strict=True))
        detail += f", which makes them {_span(ratios, lambda ratio: number(ratio, 1))} times as wide"
        headline = _headline([cell for cell in cells[True] if _is_helped(results, n, cell.learner)], bool(faults), few)
    if few:
        return headline, f"{detail}. Judging whether they keep their promise takes at least {FEW} datasets."
    remains = f" {FITTED[best].capitalize()}, AIPW {', and '.join(faults)}." if faults else ""
    return headline, f"{detail}.{remains}"


def _headline(helped: list[Cell], has_faults: bool, few: bool) -> str:
    if not helped:
        return "Too few datasets to tell." if few else "Cross-fitting does not clearly raise the coverage."
    whose = "" if len(helped) == len(LEARNERS) else f" with {_named(helped)}"
    return f"Cross-fitting raises the coverage{whose}{', but is no cure' if has_faults else ''}."


def clipping(study: RealLearners, cells: pd.DataFrame) -> str:
    shares = _span(cells.clipped_share, lambda share: percent(share, 1))
    return (
        f"Propensities are clipped to [{study.bound:g}, {1 - study.bound:g}], which changed {shares} of them in "
        f"{counted(cells.replicates.max(), 'dataset')}."
    )
