"""What an analyst can check, overlap and the models' fit, and the hidden confounder that passes those checks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from simcore.core.matrices import Array
from simcore.estimators.nuisance import fit_propensity
from simcore.lessons.double_robust import theory
from simcore.lessons.double_robust.batch import MODELS
from simcore.lessons.double_robust.charts import VERSIONS
from simcore.lessons.double_robust.models import pattern_names, scenario
from simcore.lessons.double_robust.patterns import Patterns
from simcore.lessons.double_robust.study import DoubleRobust, overlap_measures, overlap_of
from simcore.render.vega import pack
from simcore.teaching import markup
from simcore.teaching.wording import counted, number, plus_minus


@lru_cache(maxsize=8)
def checks_table(process: Patterns, bound: float) -> str:
    checks = theory.model_checks(process, bound).sort_values("model", ascending=False, kind="stable")
    columns: dict[str, Iterable[object]] = {
        "Model": [
            f"{check.model.capitalize()}, {'with' if check.version == 'right' else 'without'} its interaction"
            + (", clipped" if check.clipped else "")
            for check in checks.itertuples()
        ],
        "Contains the truth?": np.where(checks.error == 0, "yes", "no"),
        "Largest error": map(number, checks.error),
    }
    if process.confounding:
        columns["Largest error that the data can show"] = map(number, checks.visible_error)
    return markup.table(columns, "Each model, fitted to endless data")


@dataclass(frozen=True)
class Overlap:
    patterns: pd.DataFrame
    propensities: bytes
    tables: tuple[str, ...]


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
    points, weights = [], []
    for version in MODELS:
        fits = [fit_propensity(batch.cells, batch.propensity[version], study.bound) for batch in batches]
        fitted = pd.DataFrame(1 / np.concatenate([fit.treated_weight[:, :8:2] for fit in fits]))
        spread = fitted.quantile([0.05, 0.5, 0.95]).T.set_axis(["low", "median", "high"], axis=1)
        points.append(spread.assign(series=VERSIONS[version], truth=table.true_propensity))
        table[f"median_fitted_{version}"] = spread["median"]
        weights.append(np.hstack([overlap_of(batch.cells, fit) for batch, fit in zip(batches, fits, strict=True)]))
    columns = {
        "X1, X2": pattern_names(table),
        "True propensity": map(number, table.true_propensity),
        "Treated": [plus_minus(*pair, digits=1) for pair in zip(table.treated, table.treated_mcse, strict=True)],
        "Untreated": [plus_minus(*pair, digits=1) for pair in zip(table.untreated, table.untreated_mcse, strict=True)],
        "Datasets lacking an arm": [f"{count:,}" for count in table.one_arm_datasets],
    }
    caption = f"Mean counts by pattern in {counted(study.replicates, 'dataset')} of n = {study.n[0]:,}"
    tables = (
        markup.table(columns, caption),
        weights_table(*np.stack(weights, axis=1)),
        checks_table(process, study.bound),
    )
    return Overlap(table, pack(pd.concat(points).dropna()), tables)


def weights_table(extreme: Array, clipped: Array, weight: Array) -> str:
    """Each array is (propensity models, replicates)."""
    measures, fitted = overlap_measures(extreme, clipped, weight), np.isfinite(weight)
    rows = pd.DataFrame(measures | {"replicates": fitted.sum(axis=1), "failed": (~fitted).sum(axis=1)})
    columns = markup.measures(rows, [name for name in measures if not name.endswith("_mcse")])
    return markup.table({"Propensity model": VERSIONS.values()} | columns, "Fits and weights")


def about_confounder(study: DoubleRobust) -> str:
    """What the study's unmeasured confounder does when both models have all their other terms."""
    if not study.confounding:
        return "There is no unmeasured confounder yet. Add one above."
    bias = pd.DataFrame(study.theory()).query("propensity == outcome == 'right'").set_index("estimator").limit_bias
    text = f"**With neither box ticked, AIPW settles {number(bias.aipw)} from the truth and TMLE {number(bias.tmle)}.**"
    if scenario(study, "right", "right").propensity != "clipped":
        text += " The propensity model still matches all that the data can show, so no check of its fit would warn you."
    return text
