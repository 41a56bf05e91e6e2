"""Each study's current view, described for a reader who was not there."""

from dataclasses import replace
from functools import partial
from html import escape

import pandas as pd

from simcore.lessons.double_robust import tabs as double_robust_details
from simcore.lessons.double_robust import words as double_robust
from simcore.lessons.double_robust.batch import MODELS
from simcore.lessons.double_robust.charts import zip_data, zip_spec
from simcore.lessons.double_robust.models import scenario
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.lessons.double_robust.words import BROKEN, NAMES, model
from simcore.lessons.exact_study import report as exact
from simcore.lessons.exact_study.charts import agreement_spec, ranks_spec
from simcore.lessons.exact_study.results import BINS
from simcore.lessons.exact_study.store import Job
from simcore.lessons.table2 import tabs as table2_details
from simcore.lessons.table2 import words as table2
from simcore.lessons.table2.study import TREATMENT, Table2
from simcore.lessons.your_graph import board as own_graph
from simcore.lessons.your_graph import verdicts
from simcore.lessons.your_graph.study import OwnGraph
from simcore.render.curves import coverage_spec, error_spec
from simcore.render.figure import Figure
from simcore.render.graph import graph_svg
from simcore.render.intervals import intervals_spec
from simcore.studies.study import Progress, no_progress
from simcore.teaching import coverage, markup
from simcore.teaching.handout import Takeaway
from simcore.teaching.screen import SPAN
from simcore.teaching.wording import counted, level_percent, listed

CURVES = "Points: simulated. Lines: theory. Dashed: the promised level."
DIRECT = (
    "Each term's direct effect, with the other terms held fixed. Here that is its coefficient in the equation of Y."
)


def _table2_process(study: Table2) -> str:
    worlds = "drawn from N(0.5, 0.5) for each dataset" if study.worlds == "random" else "fixed"
    return (
        "After Nafa (2022). Hidden U causes W and L, and hidden V causes J and L. W and L cause Z, and all four "
        f"cause the binary treatment X. Those ten coefficients are {worlds}. With U → Z on, U also causes Z, with "
        f"coefficient {study.strength:g}. Y = 0.5 − 0.5·X + 0·Z + 0.5·L + 0·J + 0.5·W + U + V + noise of SD "
        f"{study.outcome_sd:g}."
    )


def _workshop_process(study: DoubleRobust) -> str:
    def plus(coefficient: float, term: str) -> str:
        return f" {'−' if coefficient < 0 else '+'} {abs(coefficient):g}·{term}"

    hidden = plus(study.confounding, "U") if study.confounding else ""
    covariates = "X1, X2 and the unmeasured confounder U" if study.confounding else "X1 and X2"
    return (
        f"{covariates} are each −1 or +1. The log-odds of treatment A are −0.2 + {study.steepness:g}·(0.7·X1 − 0.5·X2)"
        f"{plus(study.propensity_interaction, 'X1·X2')}{hidden}. Y = 1 + 0.5·X1 − 0.25·X2 + "
        f"A·(2{plus(study.outcome_interaction, 'X1·X2')}){hidden} + noise of SD {study.outcome_sd:g}. The wrong "
        "propensity model drops X1·X2, and the wrong outcome model drops A·X1·X2."
    )


def _size(study: Table2 | DoubleRobust | OwnGraph) -> str:
    sizes = listed(f"{n:,}" for n in study.n)
    return f"{level_percent(study.level)} intervals, on {counted(study.replicates, 'dataset')} of n = {sizes}"


def _bounded(study: DoubleRobust) -> str:
    return f"bounded at {study.bound:g}" if study.bound else "not bounded"


def _estimators(study: DoubleRobust) -> str:
    bounded = ", and the bounded TMLE (logistic update)," if "bounded_tmle" in study.estimators else ""
    return (
        f"AIPW and TMLE (one clever covariate, linear update){bounded} with influence-function standard errors, and "
        "regression "
        f"and normalised IPW with sandwich ones. Propensities are {_bounded(study)}. Wald {_size(study)}."
    )


def of_table2(study: Table2, screen: table2.FirstScreen, n: int, confounded: bool) -> Takeaway:
    here, live = replace(study, n=[n], confounded=[confounded]), {"n": n, "confounded": confounded}
    cells = screen.summary[(screen.summary.n == n) & (screen.summary.confounded == confounded)]
    where, errors = f"n = {n:,}, {table2_details.CONDITIONS[confounded]}", table2_details.error_data(screen.summary)
    headings = [f"{cell.term}: {coverage.quoted(cell)} coverage" for cell in cells.itertuples()]
    term = next((name for name in ("Z", *study.terms[1:]) if name in study.terms), TREATMENT)
    error_chart = error_spec(
        tuple(table2_details.CONDITIONS.values()), SPAN, table2_details.error_domain(screen.summary)
    )
    return Takeaway(
        "The Table 2 fallacy",
        "To see which coefficients of a regression built for one treatment can be read as causal effects.",
        _table2_process(study),
        DIRECT,
        f"Least squares of Y on {listed(study.terms)}, with {_size(here)}.",
        here,
        screen.conclusion.at(live) + table2_details.numbers_table(cells, n, confounded),
        [
            Figure(
                "Intervals against the direct effect",
                where,
                intervals_spec(len(cells), table2.BY),
                screen.intervals,
                live,
                headings,
            ),
            Figure(
                "Coverage against sample size",
                f"{where}. {CURVES}",
                coverage_spec(study.terms, SPAN, ("confounded",)),
                {"curves": screen.curves},
                live,
            ),
            Figure(
                f"Error against sample size, for {term}",
                "Solid: mean absolute error. Dashed: the intervals' half-width.",
                error_chart,
                {"errors": errors[term]},
            ),
        ],
        here.estimates,
        screen.graph.at(live),
    )


def of_double_robust(study: DoubleRobust, screen: double_robust.FirstScreen, n: int, *broken: bool) -> Takeaway:
    here = replace(study, n=[n])
    live, chosen = {"n": n, **dict(zip(BROKEN, broken, strict=True))}, (model(broken[0]), model(broken[1]))
    compared, figures = double_robust_details.comparison(here), []
    for row, intervals in zip(MODELS, screen.intervals, strict=True):
        headings = [
            f"{NAMES[cell.estimator]}, {scenario(study, row, cell.outcome).outcome}: {coverage.quoted(cell)}"
            for cell in compared.cells[compared.cells.propensity == row].itertuples()
        ]
        caption = (
            f"n = {n:,}. The propensity model is {scenario(study, row, row).propensity}. Each heading gives the "
            "method, the outcome model and the coverage."
        )
        figures.append(
            Figure(
                f"Intervals {'with' if row == 'right' else 'without'} X1·X2 in the propensity model",
                caption,
                intervals_spec(4, ("n",)),
                intervals,
                live,
                headings,
            )
        )
    where, curves = scenario(study, *chosen), coverage_spec(("AIPW", "TMLE"), double_robust.SPAN, BROKEN)
    figures.append(
        Figure("Coverage against sample size", f"{where}. {CURVES}", curves, {"curves": screen.curves}, live)
    )
    figures.append(
        Figure("Zip plot of AIPW", f"{where}, n = {n:,}.", zip_spec(), {"zip": compared.zips[*chosen, "aipw"]})
    )
    return Takeaway(
        "Double robustness",
        "To see how AIPW and TMLE behave when the propensity model, the outcome model, neither or both are wrong.",
        _workshop_process(study),
        f"The average treatment effect, {study.process.effect:g}.",
        _estimators(here),
        here,
        screen.conclusion.at(live) + compared.all_methods,
        figures,
        here.estimates,
    )


def of_hard_case(study: DoubleRobust, progress: Progress = no_progress) -> Takeaway:
    """Its results are also what the page shows, so that the rows are drawn only once."""
    estimates = study.simulate(progress)
    summary, n = pd.DataFrame(study.measures(estimates)), study.n[0]
    names = ["median_error", "median_abs_error", "bias", "rmse", "coverage", *["clipped_share"] * bool(study.bound)]
    table = double_robust_details.results_table(
        study, summary, names, f"Kang–Schafer at n = {n:,}, propensities {_bounded(study)}"
    )
    zips = {row: zip_data(estimates.where(propensity=row, outcome=row, estimator="aipw")) for row in MODELS}
    return Takeaway(
        "The hard case",
        "To see how AIPW and TMLE behave when both models are only slightly wrong, and some weights are huge.",
        "After Kang and Schafer (2007). Z1…Z4 are N(0, 1). The log-odds of treatment A are −Z1 + 0.5·Z2 − 0.25·Z3 − "
        f"0.1·Z4. Y = 210 + 10·A + 27.4·Z1 + 13.7·(Z2 + Z3 + Z4) + noise of SD {study.outcome_sd:g}. A wrong model "
        "sees only transformations of the Z's.",
        f"The average treatment effect, {study.process.effect:g}.",
        _estimators(study),
        study,
        markup.conclusion(*double_robust_details.about_hard_case(summary)) + table,
        [
            Figure(f"Zip plot of AIPW, both models {row}", f"n = {n:,}", zip_spec(), {"zip": zips[row]})
            for row in MODELS
        ],
        study.estimates,
    )


def of_graph(study: OwnGraph, run: own_graph.Simulation, n: int, drawn: tuple[str, ...]) -> Takeaway:
    here, live = replace(study, n=[n]), {"n": n}
    cells, regression = run.summary[run.summary.n == n], study.regression
    by_term = cells.set_index("term")
    rows = "".join(
        f"<p><b>{escape(row.term)}: {verdicts.title(row)}.</b> {escape(verdicts.meaning(row, study))}</p>"
        for row in study.rows
    )
    headings = [f"{term}: {coverage.quoted(by_term.loc[term])} coverage" for term in drawn]
    return Takeaway(
        "What each row of the regression means",
        "To see what each coefficient of one regression estimates, given a causal graph.",
        " ".join(["Each variable is a weighted sum of its causes, plus normal noise.", *verdicts.graph_notes(study)]),
        f"Each term's {study.against} effect on {regression.outcome}.",
        f"Least squares of {regression.outcome} on {listed(regression.terms)}, with {_size(here)}.",
        here,
        rows + own_graph.numbers_table(run.summary, n, study.against),
        [
            Figure(
                f"Intervals against the {study.against} effect",
                f"n = {n:,}",
                intervals_spec(len(drawn), ("n",)),
                run.intervals,
                live,
                headings,
            ),
            Figure(
                "Coverage against sample size",
                CURVES,
                coverage_spec(drawn, (study.n[0], study.n[-1])),
                {"curves": run.curves},
                live,
            ),
        ],
        here.estimates,
        graph_svg(study.diagram, "The causal graph.", size=own_graph.picture_size(study.diagram)),
    )


def of_job(job: Job) -> Takeaway:
    report, study, is_study = exact.report(job), job.request.study, job.request.kind == "study"
    done = f"{job.done:,} of {counted(job.request.total, 'fit')}"
    if is_study:
        figures = [Figure("HMC against least squares", done, agreement_spec(), {"pairs": report.charts[0]})]
    else:
        caption = f"{done}. Chance keeps at least 99 bars in 100 within the grey band."
        figures = [
            Figure(exact.RANK_TITLES[on], caption, ranks_spec(study.terms, BINS), {"ranks": report.charts[on]})
            for on in sorted(study.confounded)
        ]
    calibration = (
        "The predictors are those of the Table 2 study with U → Z on. Coefficients are drawn from N(0, 1), σ from "
        "Exponential(1), and Y from the regression itself. With the confounder on, hidden U acts on Y too."
    )
    return Takeaway(
        "The exact study" if is_study else "Simulation-based calibration",
        "To see whether a full Bayesian fit rescues Table 2."
        if is_study
        else "To look for errors in the computation. It needs a known truth, so cannot find confounding in real data.",
        _table2_process(study) if is_study else calibration,
        DIRECT,
        "Bayesian regression by HMC in Stan: four chains of 1,000 warm-up and 1,000 kept draws. Central "
        f"{_size(study)}.",
        study,
        markup.conclusion(f"{done}.", report.sentence.replace("**", ""), report.health) + report.table,
        figures,
        partial(exact.every_fit, job),
        stan=job.request.kind,
    )
