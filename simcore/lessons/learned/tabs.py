"""The tabs' data and sentences."""

import pandas as pd
from markupsafe import Markup

from simcore.lessons.learned.tuning import TARGETS, Tuning
from simcore.studies.performance import Cell
from simcore.teaching import coverage, markup
from simcore.teaching.wording import FEW, listed, number, percent

MEASURES = ("coverage", "bias", "mean_half_width", "rmse")


def size_name(n: int) -> str:
    return f"n = {n:,}"


def about_product(summary: pd.DataFrame, bandwidth: float) -> str:
    limits = summary.groupby(["bandwidth", "estimator"]).limit_bias.first()
    here = limits[bandwidth]
    text = f"At bandwidth {bandwidth:g} the product averages **{number(here.aipw)}**, and that is AIPW's bias. "
    text += f"The plug-in has no second error to multiply by, and its bias is **{number(here.regression)}**."
    if bandwidth == (stiffest := summary.bandwidth.max()):
        return text
    fall = (limits[stiffest] / here).map(lambda ratio: f"{ratio:.1f}" if ratio < 1000 else "over 1,000")
    return (
        f"{text} From bandwidth {stiffest:g} to here, the plug-in's is divided by {fall.regression}, and AIPW's "
        f"by {fall.aipw}."
    )


def by_size(cells: pd.DataFrame) -> tuple[Markup, str]:
    """For AIPW's cells at one position of the live controls, from the smallest n to the largest."""
    columns = {"n": [f"{n:,}" for n in cells.n]} | markup.measures(cells, MEASURES[:-1])
    first, *_, last = each = Cell.all_of(cells)
    table = markup.table(columns, f"AIPW at bandwidth {first.bandwidth:g}, ± Monte Carlo standard error")
    if any(map(coverage.too_few, each)):
        return table, "There are too few datasets to judge the coverage."
    text = f"As n grows, AIPW covers {listed([percent(cell.coverage) for cell in each], 'and then')}. "
    return table, (
        f"{text}Its bias tends to {number(last.limit_bias)}, which no n removes at this bandwidth, while the intervals "
        f"shrink to ± {number(last.mean_half_width)}."
    )


def about_tuning(tuning: Tuning, cross_fit: bool) -> tuple[Markup, str]:
    cells = tuning.summary[tuning.summary.cross_fit == cross_fit]
    how = "cross-fitted" if cross_fit else "in sample"
    columns = {"Chosen to predict": cells.target} | markup.measures(cells, MEASURES)
    table = markup.table(columns, f"AIPW {how}, at each dataset's own choice, ± Monte Carlo standard error")
    if cells.replicates.min() < FEW:
        return table, "There are too few fitted datasets to say."
    usual = tuning.chosen.set_index("bandwidth").groupby("target").share.idxmax()
    (y, a), (with_y, with_a) = usual[list(TARGETS)], cells.coverage
    return table, (
        f"The bandwidth that most often predicts Y best is **{y:g}**, and for A it is **{a:g}**. Set by Y, AIPW {how} "
        f"covers **{percent(with_y)}**, and set by A, **{percent(with_a)}**."
    )
