"""AIPW and TMLE on one dataset, step by step."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simcore.estimators.average_effect import Estimator, target, wald
from simcore.estimators.intervals import METHODS
from simcore.lessons.double_robust.batch import Model
from simcore.lessons.double_robust.models import pattern_names
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.lessons.double_robust.theory import fits
from simcore.teaching import markup
from simcore.teaching.wording import MISSING, counted, level_percent, number


@dataclass(frozen=True)
class Steps:
    cells: pd.DataFrame
    html: str
    text: str  # Markdown


def steps(study: DoubleRobust, n: int, replicate: int, propensity: Model, outcome: Model) -> Steps:
    assert not study.resampled, "the bootstrap needs rows"
    process = replace(study.patterns, confounding=0)  # the analyst's cells, which know nothing of U
    cells = study.patterns.one(n, study.seed, replicate - 1).pooled(len(process.chances))
    e, m = fits(process, cells, propensity, outcome, study.bound)
    targeted, filled = target(cells, e, m), cells.count[0] > 0
    table = pd.DataFrame(process.variables[1:].astype(int).T, columns=["X1", "X2", "A"]).assign(
        rows=cells.count[0].astype(int),
        mean_y=np.where(filled, cells.mean[0], np.nan),
        e=1 / e.treated_weight[0],
        m=m.observed[0],
        h=e.clever[0],
        residual=np.where(filled, m.residual[0], np.nan),
        q=cells.mean[0] - targeted.residual[0],
    )
    titles = {"mean_y": "Mean Y", "e": "Propensity e", "m": "Outcome fit m", "h": "H", "residual": "Y − m", "q": "Q"}
    columns = {"X1, X2": pattern_names(table), "A": table.A, "Rows": [f"{k:,}" for k in table.rows]}
    columns |= {title: list(map(number, table[name])) for name, title in titles.items()}
    html = markup.table(columns, f"Dataset {replicate:,}: {n:,} rows, in eight cells")
    if failed := [name for name, column in (("propensity", "e"), ("outcome", "m")) if table[column].isna().any()]:
        reason = f"**This dataset cannot be fitted**: too few treated or untreated rows for the {failed[0]} model"
        return Steps(table, html, f"{reason} (shown as {MISSING}). Try a larger n.")

    def verdict(name: Estimator) -> str:
        estimate, se = METHODS[study.interval][name].effect(cells, e, m)
        lower, upper = (wald(estimate, se, study.level)[end][0] for end in ("lower", "upper"))
        result = "contains" if lower <= process.effect <= upper else "misses"
        return (
            f"**{number(estimate[0], 4)}**. Its {level_percent(study.level)} interval, [{number(lower)}, "
            f"{number(upper)}], {result} the true effect of {process.effect:g}."
        )

    plug_in, correction, remainder = (
        number(cells.average(values)[0], 4)
        for values in (m.effect, e.clever * m.residual, e.clever * targeted.residual)
    )
    clipping = ""
    if study.bound:
        clipped = counted(int(e.clipped[0, ::2].sum()), "pattern")
        clipping = f" Then keep it within [{study.bound:g}, {1 - study.bound:g}], which here clips {clipped} of the 4."
    lines = [
        f"**Fit the propensity** e, each pattern's chance of treatment, by logistic regression.{clipping}",
        f"**Fit the outcome** m by least squares. The mean of m(1, X) − m(0, X) is the regression estimate, {plug_in}.",
        "**Form the [[clever covariate]]** H = A/e − (1 − A)/(1 − e). It is large for rows whose treatment was "
        "unlikely.",
        f"**AIPW corrects the estimate** by the mean of H·(Y − m), {correction}, giving {verdict('aipw')}",
        f"**TMLE corrects the fit** instead, to Q = m + ε·H, with ε = {number(targeted.epsilon[0], 5)}. That solves "
        f"the targeting equation: the mean of H·(Y − Q) is now {remainder}.",
        f"**TMLE's estimate** is the mean of Q(1, X) − Q(0, X), {verdict('tmle')}",
    ]
    return Steps(table, html, "\n".join(f"{i}. {line}" for i, line in enumerate(lines, 1)))
