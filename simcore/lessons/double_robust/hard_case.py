"""The tab on Kang and Schafer's design."""

from functools import partial

import pandas as pd

from simcore.lessons.double_robust.batch import MODELS
from simcore.lessons.double_robust.charts import ZIP_CAPTION, spread_spec, zip_data, zip_spec
from simcore.lessons.double_robust.models import methods
from simcore.lessons.double_robust.results import results_table
from simcore.lessons.double_robust.script import in_r
from simcore.lessons.double_robust.study import KANG_SCHAFER, DoubleRobust
from simcore.render.figure import Figure
from simcore.render.html import PARTS
from simcore.render.vega import pack
from simcore.studies.performance import Estimates
from simcore.studies.study import Progress, no_progress
from simcore.teaching import markup
from simcore.teaching.handout import Takeaway, extent
from simcore.teaching.wording import FEW, counted, number

MEASURES = ("median_error", "median_abs_error", "bias", "rmse", "coverage")
DRAWN = {"aipw": "AIPW", "tmle": "Linear TMLE", "bounded_tmle": "Bounded TMLE"}
SCENARIOS = {  # by propensity model and outcome model
    ("right", "right"): "Both right",
    ("right", "wrong"): "Outcome wrong",
    ("wrong", "right"): "Propensity wrong",
    ("wrong", "wrong"): "Both wrong",
}


def study_like(study: DoubleRobust, n: int) -> DoubleRobust:
    shared = {name: getattr(study, name) for name in ("seed", "level", "outcome_sd", "bound", "interval")}
    return DoubleRobust(design=KANG_SCHAFER, n=[n], replicates=min(study.replicates, 2000), **shared)


def about_hard_case(summary: pd.DataFrame) -> tuple[str, str]:
    cells = summary.set_index(["propensity", "outcome", "estimator"]).sort_index()
    right, wrong = cells.loc["right", "right"], cells.loc["wrong", "wrong"]
    if (fitted := min(right.replicates.min(), wrong.replicates.min())) < FEW:
        return f"There are too few fitted datasets ({fitted}) to show a typical error.", "Raise the replicates."
    typical, rmse = wrong.median_abs_error, wrong.rmse
    weight = number(wrong.max_largest_weight["aipw"], 0)
    if rmse["aipw"] > 2 * typical["aipw"]:
        weights = f"With both wrong, one row got a weight of {weight}, and a few such datasets dominate a mean."
    else:
        weights = f"With both wrong, no weight is above {weight}, so AIPW's error is not down to a few wild datasets."
    return (
        f"AIPW's typical (median absolute) error is {number(right.median_abs_error['aipw'], 2)} with both models "
        f"right and {number(typical['aipw'], 2)} with both wrong.",
        f"{weights} The RMSE is {number(rmse['aipw'], 1)} for AIPW, {number(rmse['tmle'], 1)} for this lesson's linear "
        f"TMLE, and {number(rmse['bounded_tmle'], 1)} for the bounded TMLE that is used in practice, which cannot "
        "leave the outcome's range.",
    )


def spread(study: DoubleRobust, estimates: Estimates) -> Figure:
    """Quantiles, because a few wild datasets would decide a mean."""
    keys = pd.DataFrame(estimates.keys)
    errors = pd.DataFrame(estimates.error.T).quantile([0.05, 0.5, 0.95]).T.set_axis(["low", "median", "high"], axis=1)
    errors["scenario"] = [SCENARIOS[pair] for pair in zip(keys.propensity, keys.outcome, strict=True)]
    errors["series"] = keys.estimator.map(DRAWN)
    return Figure(
        "Errors in the hard case",
        f"The median error, and the range of the middle 90%, in {counted(study.replicates, 'dataset')} of "
        f"n = {study.n[0]:,}.",
        spread_spec(tuple(SCENARIOS.values()), tuple(DRAWN.values())),
        {"spread": pack(errors.dropna())},
    )


def takeaway(study: DoubleRobust, progress: Progress = no_progress) -> Takeaway:
    """Its results are also what the page shows, so that the rows are drawn only once."""
    estimates = study.simulate(progress)
    summary, figures = pd.DataFrame(study.measures(estimates)), [spread(study, estimates)]
    for row in MODELS:
        zipped = zip_data(estimates.where(propensity=row, outcome=row, estimator="aipw"))
        figures.append(Figure(f"Zip plot of AIPW, both models {row}", ZIP_CAPTION, zip_spec(), {"zip": zipped}))
    names = [*MEASURES, "clipped_share"] if study.bound else MEASURES
    headline, detail = about_hard_case(summary)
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
        markup.conclusion(headline, ""),
        PARTS.paragraph(detail) + results_table(study, summary, names, f"Kang–Schafer at n = {study.n[0]:,}"),
        figures,
        script=partial(in_r, study, "wrong", "wrong"),
    )
