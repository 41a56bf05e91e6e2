"""The words and the scoreboard on the double-robustness lesson's screen."""

import numpy as np
from markupsafe import Markup

from simcore.lessons.double_robust.batch import MODELS
from simcore.lessons.double_robust.models import scenario
from simcore.lessons.double_robust.study import EXTREME, DoubleRobust
from simcore.render.html import macros
from simcore.studies.performance import Cell
from simcore.teaching import coverage, markup
from simcore.teaching.coverage import Conclusion
from simcore.teaching.live import LiveHtml
from simcore.teaching.wording import listed, number, percent

TEMPLATE = macros("lessons/double_robust/scoreboard.html")
NOTICEABLE = 0.01  # a standard error that is off by less than this share is called right


def scoreboard(study: DoubleRobust, cells: list[Cell]) -> LiveHtml:
    """The four scenarios side by side, at each n."""

    def box(cells: list[Cell], propensity: str, outcome: str) -> tuple[object, ...]:
        here = [cell for cell in cells if (cell.propensity, cell.outcome) == (propensity, outcome)]
        controls = {"propensity_wrong": propensity == "wrong", "outcome_wrong": outcome == "wrong"}
        figures = [markup.figure(coverage.plain_score(cell, study), cell) for cell in here]
        return scenario(study, propensity, outcome).outcome, controls, figures

    def board(cells: list[Cell]) -> Markup:
        rows = [(scenario(study, row, row).propensity, [box(cells, row, each) for each in MODELS]) for row in MODELS]
        return TEMPLATE.scoreboard(rows)

    return LiveHtml.grouping(cells, ["n"], board)


def width_verdict(ratio: float) -> str:
    if abs(ratio - 1) < NOTICEABLE:
        return "the right width"
    return f"{percent(abs(ratio - 1))} too {'wide' if ratio > 1 else 'narrow'}"


def too_small(study: DoubleRobust, who: str) -> str:
    poor = np.abs(study.patterns.propensity - 0.5).max() > 0.5 - EXTREME
    return f"{'With overlap this poor, the' if poor else 'The'} sample is too small for {who}."


def conclude(cells: list[Cell], study: DoubleRobust) -> Conclusion:
    """For AIPW and TMLE at one n, in one scenario."""
    aipw, tmle = cells
    footnote = coverage.footnote(
        study.level, aipw, "the average effect", "too few treated or untreated in some pattern"
    )
    if study.bound and aipw.replicates:
        footnote += f" The bound of {study.bound:g} clips {percent(aipw.clipped_share)} of rows."
    if not aipw.replicates:
        return Conclusion("No dataset could be fitted in this scenario.", "Raise the sample size.", footnote)

    if coverage.too_few(aipw):
        parts = [coverage.not_enough(aipw)]
    else:
        shares = f"{percent(aipw.coverage)} for AIPW and {percent(tmle.coverage)} for TMLE"
        parts = [f"{coverage.opening(aipw)} coverage is {shares}."]
    headline, explanation = _biased(cells, study) if aipw.limit_bias or tmle.limit_bias else _unbiased(cells, study)
    parts.append(explanation)
    if starved := [cell for cell in cells if coverage.short_of_theory(cell, study.level)]:
        parts.append(too_small(study, _names(starved)))
    parts += scenario(study, aipw.propensity, aipw.outcome).remarks()
    return Conclusion(headline, " ".join(parts), footnote)


def _biased(cells: list[Cell], study: DoubleRobust) -> tuple[str, str]:
    aipw, tmle = cells
    biased = [cell for cell in cells if cell.limit_bias]
    hidden = [cell for cell in biased if not coverage.fails(cell, study.level)]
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


def _unbiased(cells: list[Cell], study: DoubleRobust) -> tuple[str, str]:
    right = len(scenario(study, cells[0].propensity, cells[0].outcome).right)
    short = any(coverage.short_of_theory(cell, study.level) for cell in cells)
    starved = short or coverage.many_failed(cells[0])
    if not right:
        headline = "Both models are wrong, but here their errors cancel."
    elif starved and not short:
        headline = "At this n, many datasets cannot be fitted."
    elif starved:
        headline = f"{'One right model is' if right == 1 else 'Two right models are'} not enough at this n."
    elif any(coverage.fails(cell, study.level) for cell in cells):
        headline = "One right model is enough for the estimate, not for its interval."
    else:
        headline = "One right model is enough." if right == 1 else "With both models right, both are on target."
    if starved:
        return headline, "In large samples both are unbiased."
    first, second = (width_verdict(cell.limit_se_ratio) for cell in cells)
    if first == second:
        return headline, f"In large samples both are unbiased, and their intervals are {first}."
    return headline, f"In large samples both are unbiased. AIPW's intervals are then {first}, and TMLE's {second}."


def _names(cells: list[Cell]) -> str:
    return listed(cell.name for cell in cells)
