"""AIPW's bias as a product of two errors: pattern by pattern, and as a map."""

from functools import lru_cache

import numpy as np
import pandas as pd

from simcore.lessons.double_robust import theory
from simcore.lessons.double_robust.charts import MAP_EDGE, MAP_STEP
from simcore.lessons.double_robust.models import pattern_names, scenario
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.render.vega import pack
from simcore.studies.performance import Cell
from simcore.teaching import markup
from simcore.teaching.wording import FEW, listed, number, percent, plus_minus

_by_pattern = lru_cache(maxsize=8)(theory.bias_by_pattern)


def pattern_table(patterns: pd.DataFrame) -> str:
    columns = {
        "X1, X2": [*pattern_names(patterns), "Sum"],
        **({"Hidden U": [*(f"{u:+.0f}".replace("-", "−") for u in patterns.U), ""]} if "U" in patterns else {}),
        "Share": [*map(percent, patterns.share), ""],
        "× Propensity error": [*map(number, patterns.propensity_error), ""],
        "× Outcome error": [*map(number, patterns.outcome_error), ""],
        "= Bias": [number(bias, 4) for bias in (*patterns.bias, patterns.bias.sum())],
    }
    return markup.table(columns, "AIPW's bias with endless data, pattern by pattern")


def products(study: DoubleRobust, cell: Cell) -> tuple[pd.DataFrame, str, str]:
    """The patterns' products, their table, and a sentence that sets their sum beside AIPW's cell."""
    propensity, outcome = cell.propensity, cell.outcome
    patterns = _by_pattern(study.patterns, propensity, outcome, study.bound)
    total = patterns.bias.sum()
    text = f"The products add up to **{number(total, 4)}**. "
    if cell.replicates < FEW:
        text += f"At n = {cell.n:,} too few datasets could be fitted to check it."
    else:
        agrees = abs(cell.bias - total) <= 2 * cell.bias_mcse
        text += f"At n = {cell.n:,} the simulation finds {plus_minus(cell.bias, cell.bias_mcse)}, "
        text += "within Monte Carlo error of it." if agrees else "further off, through chance or the finite sample."
    text += "".join(f" **{remark}**" for remark in scenario(study, propensity, outcome).remarks())
    return patterns, pattern_table(patterns), text


def bias_map(steepness: float, confounding: float, bound: float) -> tuple[bytes, str]:
    """The map's data and its caption."""
    grid = np.linspace(-MAP_EDGE, MAP_EDGE, round(2 * MAP_EDGE / MAP_STEP) + 1).round(9)
    table = theory.bias_map(DoubleRobust(steepness=steepness, confounding=confounding).patterns, bound, grid)
    caption = "AIPW's bias with endless data, when both interactions are dropped. "
    if zero := [name for name in ("propensity", "outcome") if not table.bias[table[f"{name}_interaction"] == 0].any()]:
        caption += f"It is zero where the {listed(zero, 'or')} interaction is 0, as that model is then right. "
    return pack(table), f"{caption}The ring marks this page's interactions."
