"""The double-robustness lesson's first screen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import bdtr

from simcore.charts.intervals import interval_data
from simcore.estimators.average_effect import Estimator
from simcore.lessons import live, markup
from simcore.lessons.live import LiveHtml, coverage_data, live_html, sweep
from simcore.lessons.wording import level_percent, listed, number, percent
from simcore.studies.batch import MODELS, Model
from simcore.studies.double_robust import DoubleRobust
from simcore.studies.study import Progress, no_progress

SIZES = (20, *live.SIZES)
SPAN = SIZES[0], SIZES[-1]
NAMES = {"aipw": "AIPW", "tmle": "TMLE", "regression": "Regression", "ipw": "IPW"}
ROBUST: tuple[Estimator, ...] = ("aipw", "tmle")
BROKEN = ("propensity_wrong", "outcome_wrong")
PROCESS = ("outcome_sd", "propensity_interaction", "outcome_interaction", "steepness", "bound")
NOTICEABLE = 0.01  # a standard error that is off by less than this share is called right


def model(wrong: bool) -> Model:
    return MODELS[wrong]


def scenario_name(propensity: str, outcome: str) -> str:
    return f"Propensity {propensity}, outcome {outcome}"


@dataclass(frozen=True)
class FirstScreen:
    scores: tuple[LiveHtml, ...]  # one for each row of the 2×2: the propensity model right, then wrong
    intervals: tuple[dict[str, bytes], ...]
    curves: bytes
    conclusion: LiveHtml


def first_screen(study: DoubleRobust, progress: Progress = no_progress) -> FirstScreen:
    _, cells, shown = sweep(replace(study, estimators=ROBUST), progress)
    for cell in cells:
        cell.propensity_wrong, cell.outcome_wrong = cell.propensity == "wrong", cell.outcome == "wrong"
    panel = 2 * (shown.keys["outcome"] == "wrong") + (shown.keys["estimator"] == "tmle")
    return FirstScreen(
        scores=tuple(
            live_html([cell for cell in cells if cell.propensity == row], ("n",), lambda cells: _scores(cells, study))
            for row in MODELS
        ),
        intervals=tuple(
            interval_data(shown, np.where(shown.keys["propensity"] == row, panel, -1).tolist(), ["n"], True)
            for row in MODELS
        ),
        curves=coverage_data(cells, lambda cell: NAMES[cell.estimator], study.level, BROKEN),
        conclusion=live_html(cells, ("n", *BROKEN), lambda cells: markup.conclusion(*conclude(cells, study))),
    )


def _truly_wrong(cell: Any, study: DoubleRobust) -> dict[str, bool]:
    """A model that drops an interaction of zero is right."""
    return {
        "propensity": cell.propensity == "wrong" and study.propensity_interaction != 0,
        "outcome": cell.outcome == "wrong" and study.outcome_interaction != 0,
    }


def _scores(cells: list[Any], study: DoubleRobust) -> str:
    boxes = []
    for pair in (cells[:2], cells[2:]):
        first, wrong = pair[0], _truly_wrong(pair[0], study)
        states = {
            name: "“wrong” but right" if getattr(first, name) == "wrong" and not wrong[name] else getattr(first, name)
            for name in wrong
        }
        cards = markup.scorecards(
            markup.scorecard(NAMES[cell.estimator], "", cell, _failing(cell, study.level)) for cell in pair
        )
        boxes.append(
            f'<div class="nl-scenario" data-scenario="{first.propensity}-{first.outcome}"><p><span>Propensity '
            f"<b>{states['propensity']}</b>,</span> <span>outcome <b>{states['outcome']}</b></span></p>{cards}</div>"
        )
    return f'<div class="nl-scenarios">{"".join(boxes)}</div>'


def _failing(cell: Any, level: float) -> bool:
    """Short of the level by more than chance: by theory too, or else by more than one such gap in a thousand."""
    if not markup.falls_short(cell, level):
        return False
    by_chance = float(bdtr(round(cell.coverage * cell.replicates), cell.replicates, level))
    return cell.expected_coverage < level - 0.005 or by_chance < 0.001


def width_verdict(ratio: float) -> str:
    if abs(ratio - 1) < NOTICEABLE:
        return "the right width"
    return f"{percent(abs(ratio - 1))} too {'wide' if ratio > 1 else 'narrow'}"


def conclude(cells: list[Any], study: DoubleRobust) -> tuple[str, str, str]:
    """Headline, detail and footnote for AIPW and TMLE at one n, in one scenario."""
    aipw, tmle = cells
    footnote = markup.about_coverage(study.level, aipw, "too few treated or untreated in some pattern")
    if study.bound and aipw.replicates:
        footnote += f" Propensities are bounded at {study.bound:g}, which clips {percent(aipw.clipped_share)} of rows."
    if not aipw.replicates:
        return "No dataset could be fitted in this scenario.", "Raise the sample size.", footnote

    wrong = [name for name, is_wrong in _truly_wrong(aipw, study).items() if is_wrong]
    coverage = f"At n = {aipw.n:,} coverage is {percent(aipw.coverage)} for AIPW and {percent(tmle.coverage)} for TMLE."
    if aipw.limit_bias or tmle.limit_bias:
        if study.confounding:
            headline = "An unmeasured confounder defeats both."
        else:
            headline = "With both models wrong, both fail." if len(wrong) == 2 else "The bound broke the right model."
        detail = (
            f"{coverage} They settle {number(aipw.limit_bias)} and {number(tmle.limit_bias)} from the truth, so as n "
            "grows their coverage falls to 0."
        )
    else:
        headline = ("With both models right, both are on target.", "One right model is enough.")[len(wrong) > 0]
        headline = "Both models are wrong, but here their errors cancel." if len(wrong) == 2 else headline
        detail = f"{coverage} In large samples both are unbiased, and AIPW's intervals are "
        detail += f"{width_verdict(aipw.limit_se_ratio)}."
        if _failing(aipw, study.level) and aipw.limit_se_ratio > 1 - NOTICEABLE:
            detail += f" This sample is too small for them to reach {level_percent(study.level)}."
    if spared := [name for name in ("propensity", "outcome") if getattr(aipw, name) == "wrong" and name not in wrong]:
        detail += f" With no interaction to miss, the “wrong” {listed(spared)} model is now right."
    return headline, detail, footnote
