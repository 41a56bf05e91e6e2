"""The methods side by side in all four scenarios: the tables and the zip plots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import pandas as pd
from markupsafe import Markup

from simcore.lessons.double_robust.batch import MODELS
from simcore.lessons.double_robust.charts import zip_data
from simcore.lessons.double_robust.models import NAMES, ROBUST, scenario, with_all_methods
from simcore.lessons.double_robust.screen import NOTICEABLE, width_verdict
from simcore.lessons.double_robust.study import FOUR_PATTERNS, DoubleRobust
from simcore.studies.study import joined
from simcore.teaching import markup
from simcore.teaching.wording import FEW, counted, listed

MEASURES = ("coverage", "bias", "limit_bias", "empirical_sd", "model_se", "rmse")


def results_table(study: DoubleRobust, cells: pd.DataFrame, names: Sequence[str], caption: str) -> Markup:
    keys = {"Method": cells.estimator.map(NAMES), "Propensity": cells.propensity, "Outcome": cells.outcome}
    if study.design == FOUR_PATTERNS:
        scenarios = [scenario(study, *pair) for pair in zip(cells.propensity, cells.outcome, strict=True)]
        keys |= {"Propensity": [each.propensity for each in scenarios], "Outcome": [each.outcome for each in scenarios]}
    else:
        keys["Method"] = keys["Method"].replace("TMLE", "Linear TMLE")
    note = f"Fewer than {FEW} fitted datasets are too few to judge by." if min(cells.replicates) < FEW else ""
    measures = markup.measures(cells, names)
    if not cells.failed.any():  # the counts need no columns
        del measures["Fitted"], measures["Failed"]
        caption += f", in {counted(study.replicates, 'dataset')}"
    return markup.table(keys | measures, f"{caption}, ± Monte Carlo standard error", note=note)


def widths(study: DoubleRobust, cells: pd.DataFrame) -> str:
    """On AIPW's intervals in each scenario where it is unbiased in spite of a wrong model."""
    unbiased = cells[(cells.estimator == "aipw") & (cells.limit_bias == 0)].itertuples()
    ratios = {scenario(study, cell.propensity, cell.outcome): cell.limit_se_ratio for cell in unbiased}
    ratios = {models: ratio for models, ratio in ratios.items() if len(models.right) == 1}
    if not ratios:
        return ""
    clauses = (f"{width_verdict(ratio)} ({str(models).lower()})" for models, ratio in ratios.items())
    text = f"In large samples AIPW's intervals are {listed(clauses)}."
    if any(abs(ratio - 1) >= NOTICEABLE for ratio in ratios.values()):
        return f"**A robust estimate does not make a robust interval.** {text}"
    return text


def about_ties(differences: pd.DataFrame) -> str:
    ties = differences[differences.propensity == "right"]
    if not (ties.difference_mcse == 0).all():
        return ""
    return (
        "**The ties are special to this example.** With its X1·X2 term the propensity model has one coefficient for "
        "each of the four patterns. AIPW, TMLE and IPW then all compare the treated with the untreated within each "
        "pattern, and give the same estimate whatever the outcome model. Usually they differ, and a wrong outcome "
        "model costs precision."
    )


def difference_verdict(difference: float, mcse: float, fitted: int) -> str:
    if mcse == 0:
        return "identical in every dataset"
    if fitted < FEW:
        return "too few fits to tell"
    return "within Monte Carlo error" if abs(difference) <= 2 * mcse else "beyond Monte Carlo error"


@dataclass(frozen=True)
class Comparison:
    robust_methods: Markup
    all_methods: Markup
    widths: str
    differences: pd.DataFrame
    differences_table: Markup
    ties: str
    zips: dict[tuple[str, ...], bytes]  # by propensity model, outcome model and estimator


def comparison(study: DoubleRobust) -> Comparison:
    """Every method on the same datasets, for a study of one size."""
    study = with_all_methods(study)
    estimates = study.simulate()
    aipw, tmle = (estimates.where(estimator=name) for name in ROBUST)
    table = pd.DataFrame({name: aipw.keys[name] for name in ("n", "propensity", "outcome")} | aipw.minus(tmle))
    table.loc[table.difference.abs() + table.difference_mcse < 1e-9, ["difference", "difference_mcse"]] = 0
    columns: dict[str, Iterable[object]] = {
        "Scenario": [scenario(study, *pair) for pair in zip(table.propensity, table.outcome, strict=True)],
        "Fitted": [f"{count:,}" for count in table.replicates],
        "AIPW − TMLE": markup.measure(table, "difference"),
        "Verdict": map(difference_verdict, table.difference, table.difference_mcse, table.replicates),
    }
    zips: dict[tuple[str, ...], bytes] = {
        (propensity, outcome, name): zip_data(estimates.where(propensity=propensity, outcome=outcome, estimator=name))
        for propensity, outcome, name in product(MODELS, MODELS, ROBUST)
    }
    cells, caption = pd.DataFrame(joined(estimates.measures(), study.theory(), study.KEYS)), f"At n = {study.n[0]:,}"
    return Comparison(
        results_table(study, cells[cells.estimator.isin(ROBUST)], MEASURES, caption),
        results_table(study, cells, MEASURES, caption),
        widths(study, cells),
        table,
        markup.table(columns, "The paired difference, dataset by dataset"),
        about_ties(table),
        zips,
    )
