"""The tab on Kang and Schafer's design."""

import pandas as pd

from simcore.lessons.double_robust.batch import MODELS
from simcore.lessons.double_robust.charts import zip_data, zip_spec
from simcore.lessons.double_robust.models import methods
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.lessons.double_robust.tabs import results_table
from simcore.render.figure import Figure
from simcore.studies.study import Progress, no_progress
from simcore.teaching import markup
from simcore.teaching.handout import Takeaway, extent
from simcore.teaching.wording import FEW, number


def study_like(study: DoubleRobust, n: int) -> DoubleRobust:
    shared = {name: getattr(study, name) for name in ("seed", "level", "outcome_sd", "bound")}
    return DoubleRobust(design="kang-schafer", n=[n], replicates=min(study.replicates, 2000), **shared)


def about_hard_case(summary: pd.DataFrame) -> tuple[str, str]:
    cells = summary.set_index(["propensity", "outcome", "estimator"]).sort_index()
    right, wrong = cells.loc["right", "right"], cells.loc["wrong", "wrong"]
    if (fitted := min(right.replicates.min(), wrong.replicates.min())) < FEW:
        return f"There are too few fitted datasets ({fitted}) to show a typical error.", "Raise the replicates."
    typical, rmse = wrong.median_abs_error, wrong.rmse
    weight = number(wrong.max_largest_weight["aipw"], 0)
    if rmse["aipw"] > 2 * typical["aipw"]:
        weights = f"There one row got a weight of {weight}, and a few such datasets dominate a mean."
    else:
        weights = f"There no row got a weight above {weight}, so the error is not down to a few wild datasets."
    return (
        f"AIPW's typical (median absolute) error is {number(right.median_abs_error['aipw'], 2)} with both models "
        f"right and {number(typical['aipw'], 2)} with both wrong.",
        f"{weights} The RMSE is {number(rmse['aipw'], 1)} for AIPW, {number(rmse['tmle'], 1)} for this lesson's linear "
        f"TMLE, and {number(rmse['bounded_tmle'], 1)} for the bounded TMLE that is used in practice, which cannot "
        "leave the outcome's range.",
    )


def takeaway(study: DoubleRobust, progress: Progress = no_progress) -> Takeaway:
    """Its results are also what the page shows, so that the rows are drawn only once."""
    estimates = study.simulate(progress)
    summary, n = pd.DataFrame(study.measures(estimates)), study.n[0]
    names = [
        "median_error",
        "median_abs_error",
        "bias",
        "rmse",
        "coverage",
        *(["clipped_share"] if study.bound else []),
    ]
    table = results_table(study, summary, names, f"Kang–Schafer at n = {n:,}")
    zips = {row: zip_data(estimates.where(propensity=row, outcome=row, estimator="aipw")) for row in MODELS}
    return Takeaway(
        "The hard case",
        "To see how AIPW and TMLE behave when both models are only slightly wrong, and some weights are huge.",
        "After Kang and Schafer (2007). Z1…Z4 are N(0, 1). The log-odds of treatment A are −Z1 + 0.5·Z2 − 0.25·Z3 − "
        f"0.1·Z4. Y = 210 + 10·A + 27.4·Z1 + 13.7·(Z2 + Z3 + Z4) + noise of SD {study.outcome_sd:g}. A wrong model "
        "sees only transformations of the Z's.",
        f"The average treatment effect, {study.process.effect:g}.",
        f"{methods(study)} {extent(study)}",
        study,
        "double-robust",
        markup.conclusion(*about_hard_case(summary)),
        table,
        [
            Figure(f"Zip plot of AIPW, both models {row}", f"n = {n:,}", zip_spec(), {"zip": zips[row]})
            for row in MODELS
        ],
    )
