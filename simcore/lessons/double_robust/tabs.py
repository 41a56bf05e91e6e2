"""The double-robustness lesson's tabs: results, why, diagnostics and the limits."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from markupsafe import Markup

from simcore.estimators.nuisance import fit_propensity
from simcore.lessons.double_robust import theory
from simcore.lessons.double_robust.batch import MODELS, Model
from simcore.lessons.double_robust.charts import zip_data
from simcore.lessons.double_robust.models import NAMES, ROBUST, scenario
from simcore.lessons.double_robust.screen import NOTICEABLE, width_verdict
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.render.vega import pack
from simcore.studies.study import joined
from simcore.teaching import markup
from simcore.teaching.wording import FEW, counted, listed, number, percent, plus_minus

MAP_STEP, MAP_EDGE = 0.2, 3.0
VERSIONS = {"right": "With X1·X2", "wrong": "Without it"}


def results_table(study: DoubleRobust, cells: pd.DataFrame, names: list[str], caption: str) -> Markup:
    keys = {"Method": cells.estimator.map(NAMES), "Propensity": cells.propensity, "Outcome": cells.outcome}
    if study.design == "workshop":
        scenarios = [scenario(study, *pair) for pair in zip(cells.propensity, cells.outcome, strict=True)]
        keys |= {"Propensity": [each.propensity for each in scenarios], "Outcome": [each.outcome for each in scenarios]}
    else:
        keys["Method"] = keys["Method"].replace("TMLE", "Linear TMLE")
    note = (
        f"Where Fitted is below {FEW}, there are too few datasets to judge by."
        if (cells.replicates < FEW).any()
        else ""
    )
    return markup.table(keys | markup.measures(cells, names), f"{caption}, ± Monte Carlo standard error", note=note)


def pattern_names(x1: pd.Series, x2: pd.Series) -> list[str]:
    return [f"{a:+.0f}, {b:+.0f}".replace("-", "−") for a, b in zip(x1, x2, strict=True)]


def widths(study: DoubleRobust, cells: pd.DataFrame) -> str:
    """On AIPW's intervals in each scenario where it is unbiased in spite of a wrong model."""
    found = [
        (models, cell.limit_se_ratio)
        for cell in cells[(cells.estimator == "aipw") & (cells.limit_bias == 0)].itertuples()
        if len((models := scenario(study, cell.propensity, cell.outcome)).right) == 1
    ]
    if not found:
        return ""
    clauses = dict.fromkeys(f"{width_verdict(ratio)} ({str(models).lower()})" for models, ratio in found)
    text = f"In large samples AIPW's intervals are {listed(clauses)}."
    if any(abs(ratio - 1) >= NOTICEABLE for _, ratio in found):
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


@dataclass(frozen=True)
class Comparison:
    robust_methods: str
    all_methods: Markup
    widths: str
    differences: pd.DataFrame
    html: str
    ties: str
    zips: dict[tuple[str, str, str], bytes]


def comparison(study: DoubleRobust) -> Comparison:
    """AIPW against TMLE on the same datasets, for a study of one size."""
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
    zips: dict[tuple[str, str, str], bytes] = {
        (e, m, name): zip_data(estimates.where(propensity=e, outcome=m, estimator=name))
        for e in MODELS
        for m in MODELS
        for name in ROBUST
    }
    cells = pd.DataFrame(joined(estimates.measures(), study.theory(), study.KEYS))
    names = ["bias", "limit_bias", "empirical_sd", "model_se", "rmse", "coverage"]
    tables = [
        results_table(study, rows, names, f"At n = {study.n[0]:,}")
        for rows in (cells[cells.estimator.isin(ROBUST)], cells)
    ]
    return Comparison(
        tables[0],
        tables[1],
        widths(study, cells),
        table,
        markup.table(columns, "The paired difference, dataset by dataset"),
        about_ties(table),
        zips,
    )


def difference_verdict(difference: float, mcse: float, fitted: int) -> str:
    if mcse == 0:
        return "identical in every dataset"
    if fitted < FEW:
        return "too few fits to tell"
    return "within Monte Carlo error" if abs(difference) <= 2 * mcse else "beyond Monte Carlo error"


def pattern_table(patterns: pd.DataFrame) -> str:
    columns = {
        "X1, X2": [*pattern_names(patterns.X1, patterns.X2), "Sum"],
        **({"Hidden U": [*(f"{u:+.0f}".replace("-", "−") for u in patterns.U), ""]} if "U" in patterns else {}),
        "Share": [*map(percent, patterns.share), ""],
        "× Propensity error": [*map(number, patterns.propensity_error), ""],
        "× Outcome error": [*map(number, patterns.outcome_error), ""],
        "= Bias": [number(bias, 4) for bias in (*patterns.bias, patterns.bias.sum())],
    }
    return markup.table(columns, "AIPW's bias with endless data, pattern by pattern")


def why(study: DoubleRobust, propensity: Model, outcome: Model) -> tuple[pd.DataFrame, str, str]:
    """The patterns' products, their table, and a sentence that sets their sum beside a study of one size."""
    patterns = theory.bias_by_pattern(study.patterns, propensity, outcome, study.bound)
    cells = replace(study, estimators=["aipw"]).summary()
    cell, exact = cells[(cells.propensity == propensity) & (cells.outcome == outcome)].iloc[0], patterns.bias.sum()
    text = f"The products add up to **{number(exact, 4)}**. "
    if cell.replicates < FEW:
        text += f"At n = {cell.n:,} too few datasets could be fitted to check it."
    else:
        agrees = abs(cell.bias - exact) <= 2 * cell.bias_mcse
        text += f"At n = {cell.n:,} the simulation finds {plus_minus(cell.bias, cell.bias_mcse)}, "
        text += "within Monte Carlo error of it." if agrees else "further off, through chance or the finite sample."
    text += "".join(f" **{remark}**" for remark in scenario(study, propensity, outcome).remarks())
    return patterns, pattern_table(patterns), text


def bias_map(steepness: float, confounding: float, bound: float) -> tuple[bytes, str]:
    """The map's data and its caption."""
    grid = np.linspace(-MAP_EDGE, MAP_EDGE, round(2 * MAP_EDGE / MAP_STEP) + 1).round(9)
    table = theory.bias_map(DoubleRobust(steepness=steepness, confounding=confounding).patterns, bound, grid)
    caption = "AIPW's exact bias with both interactions dropped. "
    if zero := [name for name in ("propensity", "outcome") if not table.bias[table[f"{name}_interaction"] == 0].any()]:
        caption += f"It is zero where the {listed(zero, 'or')} interaction is 0, as that model is then right. "
    return pack(table), f"{caption}The ring marks your sliders."


def here_on_map(propensity_interaction: float, outcome_interaction: float) -> bytes:
    return pack({"propensity_interaction": [propensity_interaction], "outcome_interaction": [outcome_interaction]})


def checks_table(study: DoubleRobust) -> str:
    checks = theory.model_checks(study.patterns, study.bound).sort_values("model", ascending=False, kind="stable")
    columns: dict[str, Iterable[object]] = {
        "Model": [
            f"{check.model.capitalize()}, {'with' if check.version == 'right' else 'without'} its interaction"
            + (", clipped" if check.clipped else "")
            for check in checks.itertuples()
        ],
        "Contains the truth?": np.where(checks.error == 0, "yes", "no"),
        "Largest error": map(number, checks.error),
    }
    if study.confounding:
        columns["Largest error that the data can show"] = map(number, checks.visible_error)
    return markup.table(columns, "Each model, fitted to endless data")


@dataclass(frozen=True)
class Overlap:
    patterns: pd.DataFrame
    html: str
    propensities: bytes
    weights: str
    checks: str


def overlap(study: DoubleRobust) -> Overlap:
    """Counts and fitted propensities by pattern, for a study of one size."""
    process = study.patterns
    batches = list(process.draw(study.n[0], study.replicates, study.seed))
    counts = np.concatenate([batch.cells.count for batch in batches])
    counts = counts.reshape(len(counts), -1, 4, 2).sum(axis=1)  # over any hidden U
    means, errors = counts.mean(axis=0), pd.DataFrame(counts.reshape(-1, 8)).sem().to_numpy().reshape(4, 2)
    table = pd.DataFrame({"X1": process.variables[1, :8:2], "X2": process.variables[2, :8:2]}).assign(
        true_propensity=process.propensity[::2].reshape(-1, 4).mean(axis=0),
        treated=means[:, 1],
        treated_mcse=errors[:, 1],
        untreated=means[:, 0],
        untreated_mcse=errors[:, 0],
        one_arm_datasets=(counts.min(axis=2) == 0).sum(axis=0),
    )
    points = []
    for version in MODELS:
        fits = [fit_propensity(batch.cells, batch.propensity[version], study.bound) for batch in batches]
        fitted = pd.DataFrame(1 / np.concatenate([fit.treated_weight[:, :8:2] for fit in fits]))
        spread = fitted.quantile([0.05, 0.5, 0.95]).T.set_axis(["low", "median", "high"], axis=1)
        points.append(spread.assign(series=VERSIONS[version], truth=table.true_propensity))
        table[f"median_fitted_{version}"] = spread["median"]
    columns = {
        "X1, X2": pattern_names(table.X1, table.X2),
        "True propensity": map(number, table.true_propensity),
        "Treated": [plus_minus(*pair, digits=1) for pair in zip(table.treated, table.treated_mcse, strict=True)],
        "Untreated": [plus_minus(*pair, digits=1) for pair in zip(table.untreated, table.untreated_mcse, strict=True)],
        "Datasets lacking an arm": [f"{count:,}" for count in table.one_arm_datasets],
    }
    caption = f"Mean counts by pattern in {counted(study.replicates, 'dataset')} of n = {study.n[0]:,}"
    return Overlap(
        table,
        markup.table(columns, caption),
        pack(pd.concat(points).dropna()),
        weights_table(study.summary()),
        checks_table(study),
    )


def weights_table(cells: pd.DataFrame) -> str:
    rows = cells[(cells.estimator == "ipw") & (cells.outcome == "right")]
    names = ["extreme_share", "clipped_share", "median_largest_weight", "max_largest_weight"]
    return markup.table(
        {"Propensity model": rows.propensity.map(VERSIONS)} | markup.measures(rows, names), "Fits and weights"
    )


def about_confounder(study: DoubleRobust) -> str:
    """What the study's unmeasured confounder does when both models have all their other terms."""
    if not study.confounding:
        return "With no unmeasured confounder, nothing has changed yet."
    aipw, tmle = replace(study, estimators=ROBUST).theory()["limit_bias"][:2]
    text = f"**With neither box ticked, AIPW settles {number(aipw)} from the truth and TMLE {number(tmle)}.**"
    if scenario(study, "right", "right").propensity != "clipped":
        text += " The propensity model still matches all that the data can show, so no check of its fit would warn you."
    return text
