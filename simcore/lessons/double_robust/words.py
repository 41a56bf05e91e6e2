"""The double-robustness lesson's first screen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simcore.estimators.average_effect import Estimator
from simcore.lessons.double_robust.batch import MODELS, Model
from simcore.lessons.double_robust.models import scenario
from simcore.lessons.double_robust.study import EXTREME, DoubleRobust
from simcore.render.intervals import interval_data
from simcore.studies.study import Progress, no_progress
from simcore.teaching import coverage, markup
from simcore.teaching import screen as live
from simcore.teaching.screen import LiveHtml, coverage_data, live_html, sweep
from simcore.teaching.wording import listed, number, percent

SIZES = (20, *live.SIZES)
SPAN = SIZES[0], SIZES[-1]
NAMES = {"aipw": "AIPW", "tmle": "TMLE", "bounded_tmle": "Bounded TMLE", "regression": "Regression", "ipw": "IPW"}
ROBUST: tuple[Estimator, ...] = ("aipw", "tmle")
BROKEN = ("propensity_wrong", "outcome_wrong")
PROCESS = ("outcome_sd", "propensity_interaction", "outcome_interaction", "steepness", "bound", "confounding")
NOTICEABLE = 0.01  # a standard error that is off by less than this share is called right


def model(wrong: bool) -> Model:
    return MODELS[wrong]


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


def _scores(cells: list[Any], study: DoubleRobust) -> str:
    boxes = []
    for pair in (cells[:2], cells[2:]):
        first = pair[0]
        models = scenario(study, first.propensity, first.outcome)
        cards = markup.scorecards(
            markup.scorecard(NAMES[cell.estimator], "", cell, _failing(cell, study.level)) for cell in pair
        )
        boxes.append(
            f'<div class="nl-scenario" data-scenario="{first.propensity}-{first.outcome}"><p><span>Propensity '
            f"<b>{models.propensity}</b>,</span> <span>outcome <b>{models.outcome}</b></span></p>{cards}</div>"
        )
    return f'<div class="nl-scenarios">{"".join(boxes)}</div>'


def _failing(cell: Any, level: float) -> bool:
    return coverage.short_as_predicted(cell, level) or coverage.short_of_theory(cell, level)


def width_verdict(ratio: float) -> str:
    if abs(ratio - 1) < NOTICEABLE:
        return "the right width"
    return f"{percent(abs(ratio - 1))} too {'wide' if ratio > 1 else 'narrow'}"


def conclude(cells: list[Any], study: DoubleRobust) -> tuple[str, str, str]:
    """Headline, detail and footnote for AIPW and TMLE at one n, in one scenario."""
    aipw, tmle = cells
    footnote = coverage.footnote(
        study.level, aipw, "the average effect", "too few treated or untreated in some pattern"
    )
    if study.bound and aipw.replicates:
        footnote += f" The bound of {study.bound:g} clips {percent(aipw.clipped_share)} of rows."
    if not aipw.replicates:
        return "No dataset could be fitted in this scenario.", "Raise the sample size.", footnote

    if coverage.too_few(aipw):
        parts = [coverage.not_enough(aipw)]
    else:
        shares = f"{percent(aipw.coverage)} for AIPW and {percent(tmle.coverage)} for TMLE"
        parts = [f"{coverage.setting(aipw)} coverage is {shares}."]
    headline, explanation = _biased(cells, study) if aipw.limit_bias or tmle.limit_bias else _unbiased(cells, study)
    parts.append(explanation)
    if starved := [cell for cell in cells if coverage.short_of_theory(cell, study.level)]:
        poor = np.abs(study.patterns.propensity - 0.5).max() > 0.5 - EXTREME
        parts.append(f"{'With overlap this poor, the' if poor else 'The'} sample is too small for {_names(starved)}.")
    return headline, " ".join([*parts, *scenario(study, aipw.propensity, aipw.outcome).remarks()]), footnote


def _biased(cells: list[Any], study: DoubleRobust) -> tuple[str, str]:
    aipw, tmle = cells
    biased = [cell for cell in cells if cell.limit_bias]
    hidden = [cell for cell in biased if not _failing(cell, study.level)]
    who = "both" if len(biased) == 2 else _names(biased)
    if study.confounding:
        headline = f"An unmeasured confounder {'biases' if hidden else 'defeats'} {who}."
    elif len(biased) == 1:
        headline = f"With both models wrong, {who} is biased."
    else:
        headline = f"With both models wrong, both {'are biased' if hidden else 'fail'}."
    text = f"They settle {number(aipw.limit_bias)} and {number(tmle.limit_bias)} from the truth"
    if not hidden or coverage.too_few(aipw):
        return headline, f"{text}, so as n grows coverage falls to 0."
    return headline, f"{text}. For {_names(hidden)} that is still lost in the noise, but enough data would show it."


def _unbiased(cells: list[Any], study: DoubleRobust) -> tuple[str, str]:
    right = len(scenario(study, cells[0].propensity, cells[0].outcome).right)
    starved = coverage.many_failed(cells[0]) or any(coverage.short_of_theory(cell, study.level) for cell in cells)
    if not right:
        headline = "Both models are wrong, but here their errors cancel."
    elif starved:
        headline = f"{'One right model is' if right == 1 else 'Two right models are'} not enough at this n."
    elif any(_failing(cell, study.level) for cell in cells):
        headline = "One right model is enough for the estimate, not for its interval."
    else:
        headline = "One right model is enough." if right == 1 else "With both models right, both are on target."
    if starved:
        return headline, "In large samples both are unbiased."
    first, second = (width_verdict(cell.limit_se_ratio) for cell in cells)
    if first == second:
        return headline, f"In large samples both are unbiased, and their intervals are {first}."
    return headline, f"In large samples both are unbiased. AIPW's intervals are then {first}, and TMLE's {second}."


def _names(cells: list[Any]) -> str:
    return listed(NAMES[cell.estimator] for cell in cells)
