"""The Table 2 lesson's tabs: one dataset, why, how wrong, and the published study."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd
from markupsafe import Markup

from simcore.estimators.printed import PrintedRegression, printed_regression
from simcore.lessons.table2.published import beside_published, miss_rates
from simcore.lessons.table2.screen import diagram, open_path
from simcore.lessons.table2.study import ON_OUTCOME, OUTCOME, TREATMENT, Table2
from simcore.render.graph import graph_svg
from simcore.render.vega import pack
from simcore.studies.regression import Regression
from simcore.studies.study import joined
from simcore.teaching import markup
from simcore.teaching.lesson import SIZES
from simcore.teaching.markup import STARS, stars
from simcore.teaching.screen import Screen
from simcore.teaching.verdicts import why_open
from simcore.teaching.wording import counted, level_percent, listed, number

CONDITIONS = {False: "U → Z off", True: "U → Z on"}
SPAN = SIZES[0], SIZES[-1]

moments = lru_cache(maxsize=64)(Regression.moments)  # two tabs fit the same rows, which can be a million


def fit_one(study: Table2, n: int, confounded: bool, replicate: int) -> PrintedRegression | None:
    return printed_regression(moments(study.regression(confounded), n, study.seed, replicate), study.terms, study.level)


def with_truth(fit: PrintedRegression) -> pd.DataFrame:
    table = fit.coefficients.assign(truth=fit.coefficients.term.map(ON_OUTCOME))
    return table.assign(covers=table.truth.between(table.lower, table.upper))


def paper_table(fit: PrintedRegression, level: float, reveal: bool) -> Markup:
    rows = list(with_truth(fit).itertuples())
    columns = {
        "Variable": [row.term for row in rows],
        "Coefficient": [number(row.estimate) + stars(row.p_value) for row in rows],
        "(SE)": [f"({number(row.se)})" for row in rows],
        f"{level_percent(level)} interval": [markup.interval(row.lower, row.upper) for row in rows],
    }
    if reveal:
        columns["True direct effect"] = [markup.against_truth(row.truth, row.covers) for row in rows]
    note = f"Constant = {number(fit.intercept)}; R² = {number(fit.r_squared)}; n = {fit.n:,}. "
    note += ", ".join(f"{mark} p < {bound}" for bound, mark in reversed(STARS.items()))
    return markup.table(columns, "Table 2. Least-squares regression of Y", "paper", note)


def about_one(fit: PrintedRegression, sound: list[str], level: float) -> str:
    """`sound` are the terms that no open path biases."""
    table = with_truth(fit)
    missed, fooled = table.term[~table.covers], table.term[(table.truth == 0) & (table.p_value < max(STARS))]
    if missed.empty:
        text = "In this dataset every interval contains its direct effect."
    else:
        text = f"In this dataset the direct effect lies outside the interval for {listed(missed)}."
    if unlucky := [term for term in missed if term in sound]:
        rate = level_percent(round(1 - level, 12))
        text += f" For {listed(unlucky)} that is chance: a sound interval misses {rate} of the time."
    if not fooled.empty:
        text += f" There are stars on {listed(fooled)}, whose direct effect on Y is exactly 0."
    return f"{text} Nothing in the printed table says which rows to trust."


@dataclass(frozen=True)
class OneDataset:
    printed: str
    revealed: str  # the same table, with the truth
    sentence: str
    table: pd.DataFrame


def one_dataset(study: Table2, n: int, confounded: bool, replicate: int) -> OneDataset | None:
    if (fit := fit_one(study, n, confounded, replicate)) is None:
        return None
    printed, revealed = (paper_table(fit, study.level, reveal) for reveal in (False, True))
    sound = [term for term in study.terms if not open_path(study, confounded, term)]
    return OneDataset(printed, revealed, about_one(fit, sound, study.level), with_truth(fit))


def why_graph(study: Table2, confounded: bool, term: str) -> Markup:
    path = open_path(study, confounded, term)
    description = f"The graph, with the open path {path}." if path else f"The graph. No open path biases {term}."
    return graph_svg(diagram(study, confounded, term), description, [(term, OUTCOME)], path.edges if path else [])


def why(study: Table2, confounded: bool, term: str) -> str:
    """Markdown on why a term's coefficient is or is not its effect."""
    model = study.regression(confounded).model
    if path := open_path(study, confounded, term):
        text = f"**The path {path} is open**: {why_open(path, model.hidden)}. "
        if replace(study, n=[100], confounded=[confounded]).theory()["limit_abs_error"][study.terms.index(term)] == 0:
            return f"{text}In this one world the open paths happen to cancel exactly, which no analyst could count on."
        return f"{text}The coefficient of {term} mixes its effect with the association that flows along this path."
    causes = [parent for parent, _ in model.parents[term]]
    if term != TREATMENT:
        return (
            f"**No open path biases {term}.** Its coefficient is its direct effect, {ON_OUTCOME[term]:g}. That is not "
            f"its total effect: {term} also acts through X, which the regression holds fixed."
        )
    if set(causes) <= set(study.controls):
        return (
            f"**The adjustment identifies X.** Every path into X arrives from {listed(causes, 'or')}, and the "
            "regression holds each of them fixed, so hidden U and V cannot reach it. The controls were chosen for "
            "this job, and for no other."
        )
    dropped = listed(name for name in causes if name not in study.controls)
    return (
        f"**X is still identified.** Leaving out {dropped} opens only paths through a dotted arrow, whose "
        "coefficient happens to be 0 here. An analyst could not know that."
    )


def error_data(summary: pd.DataFrame) -> dict[str, bytes]:
    """For each term."""
    columns = {name: summary[name].to_numpy() for name in ("n", "mean_abs_error", "mean_half_width")}
    error, margin, terms = (
        columns["mean_abs_error"],
        2 * summary.mean_abs_error_mcse.to_numpy(),
        summary.term.to_numpy(),
    )
    columns |= {
        "series": np.array([*map(CONDITIONS.get, summary.confounded)]),
        "low": error - margin,
        "high": error + margin,
    }
    return {term: pack({name: column[terms == term] for name, column in columns.items()}) for term in set(terms)}


def error_domain(summary: pd.DataFrame) -> tuple[float, float]:
    """Powers of ten that hold every term's curves, so that the panels share a scale."""
    powers = np.log10(summary[["mean_abs_error", "mean_half_width"]].clip(lower=1e-8))
    return float(10 ** np.floor(powers.min(axis=None))), float(10 ** np.ceil(powers.max(axis=None)))


@dataclass(frozen=True)
class HowWrong:
    sentence: str
    errors: dict[str, bytes]
    domain: tuple[float, float]


def how_wrong(screen: Screen, confounded: bool) -> HowWrong:
    summary = screen.summary()
    return HowWrong(about_errors(summary, confounded), error_data(summary), error_domain(summary))


def errors_table(screen: Screen, n: int) -> Markup:
    summary = screen.summary()
    cells = summary[summary.n == n]
    columns = {"Term": cells.term, "Condition": cells.confounded.map(CONDITIONS)}
    columns |= markup.measures(cells, ["mean_abs_error", "limit_abs_error", "mean_half_width"])
    return markup.table(columns, f"At n = {n:,}, against each direct effect, ± Monte Carlo standard error")


def about_errors(summary: pd.DataFrame, confounded: bool) -> str:
    cells = summary[(summary.confounded == confounded) & (summary.n == summary.n.max())].set_index("term")
    term = cells.limit_abs_error.idxmax()
    worst = cells.loc[term]
    text = (
        f"**More data does not remove bias.** With {CONDITIONS[confounded]} and n = {worst.n:,}, the estimate for "
        f"{term} is off by {number(worst.mean_abs_error)} on average, with an interval of "
        f"±{number(worst.mean_half_width)}. With endless data the interval shrinks to nothing and the error settles at "
        f"{number(worst.limit_abs_error)}."
    )
    if cells.limit_abs_error[TREATMENT] == 0:
        text += f" The error for X, {number(cells.mean_abs_error[TREATMENT])}, goes on to 0."
    return text


@dataclass(frozen=True)
class PublishedStudy:
    cells: pd.DataFrame
    sentence: str
    cells_html: str
    misses: pd.DataFrame
    misses_html: str


def published_study(seed: int) -> PublishedStudy:
    study = Table2(seed=seed)
    estimates = study.simulate()
    cells, misses = (
        beside_published(pd.DataFrame(joined(study.measures(estimates), study.theory(), study.KEYS))),
        miss_rates(estimates),
    )
    close, failed = (cells.gap.abs() <= 2).sum(), cells.failed[cells.term == TREATMENT].sum()
    sentence = (
        f"**{close} of {len(cells)} coverages are within two Monte Carlo errors of the published ones.** Chance alone "
        "puts one in twenty outside on average, often several at once, as a term's cells share their random numbers. "
        f"Of our {counted(study.datasets, 'dataset')}, {failed} could not be fitted."
    )
    by_cell = {
        "Term": cells.term,
        "U → Z": np.where(cells.confounded, "on", "off"),
        "n": [f"{n:,}" for n in cells.n],
        "Coverage": markup.measure(cells, "coverage"),
        "Published": markup.measure(cells, "published_coverage"),
        "In theory": markup.measure(cells, "expected_coverage"),
        "Gap, in errors": [f"{gap:z.1f}".replace("-", "−") for gap in cells.gap],
        **_miss_errors(cells),
        "RMSE": markup.measure(cells, "rmse"),
    }
    pooled = {
        "Term": misses.term,
        "Miss rate": markup.measure(misses, "miss_rate"),
        "Published": markup.measure(misses, "published_miss_rate"),
        **_miss_errors(misses),
    }
    return PublishedStudy(
        cells,
        sentence,
        markup.table(by_cell, "Cell by cell: this run and Nafa (2022)"),
        misses,
        markup.table(pooled, "Misses with U → Z on, pooled over n: this run and Nafa (2022)"),
    )


def _miss_errors(table: pd.DataFrame) -> dict[str, list[str]]:
    return {
        markup.MEASURE_NAMES["miss_mean_abs_error"]: markup.measure(table, "miss_mean_abs_error"),
        "Published error": markup.measure(table, "published_miss_mean_abs_error"),
    }
