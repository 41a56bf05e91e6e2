"""What the projector and a student's phone show. Nothing here lets the truth out before a round is revealed."""

import json
import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
import segno
from markupsafe import Markup
from scipy.special import stdtr

from simcore.estimators.least_squares import residual_df
from simcore.render.html import PARTS
from simcore.render.markdown import literal
from simcore.render.vega import pack
from simcore.room.rounds import FIELDS, Plan
from simcore.room.store import Draw, Room, Round
from simcore.studies.performance import summarise
from simcore.teaching import markup
from simcore.teaching.lesson import said
from simcore.teaching.wording import counted, level_percent, number, out_of, percent


def label(plan: Plan, name: str = "") -> str:
    """A panel's name, by default that of the one predicted."""
    return plan.taught.named(name or plan.focus)


def describe(plan: Plan, among: Iterable[Plan] = ()) -> str:
    """The round's world, with every setting that is unusual in it, or in a round of its lesson that it is `among`.

    The seed stays secret.
    """
    lesson, study = plan.taught, plan.study
    alike = (each.study for each in among if (each.lesson, each.source) == (plan.lesson, plan.source))
    peers = [lesson.study_for(lesson.defaults), *alike]
    unusual = study.changes_from(*peers, apart_from=(*lesson.live, "replicates", "seed"))
    return ", ".join([lesson.menu or lesson.title, lesson.where(study, plan.values), *unusual])


def the_truth(plan: Plan) -> str:
    """What the intervals are judged against, without its value."""
    return said(plan.taught.estimand, plan.study)


def question(plan: Plan) -> str:
    return f"Will your {level_percent(plan.study.level)} interval for {label(plan)} contain the truth?"


@lru_cache(maxsize=4)
def invitation(link: str) -> Markup:
    code = segno.make(link, micro=False).svg_inline(omitsize=True, light="white", border=3, title="QR code of the link")
    return PARTS.invitation(Markup(code), link)


def _hit(plan: Plan, draw: Draw, name: str) -> bool:
    return draw.result is not None and draw.result[name][2] <= plan.truth[name] <= draw.result[name][3]


def own_table(round_: Round, draw: Draw) -> str:
    plan, result = round_.plan, draw.result
    if result is None:
        return PARTS.paragraph("The model could not be fitted to your dataset. It is counted, but has no interval.")
    estimates = [number(values[0]) for values in result.values()]
    is_regression = plan.taught.panel == "term"
    if is_regression:
        df = residual_df(plan.study.n[0], len(result))
        marks = [markup.stars(2 * stdtr(df, -abs(estimate / se))) for estimate, se, _, _ in result.values()]
        estimates = [text + mark for text, mark in zip(estimates, marks, strict=True)]
    columns = {
        "Variable" if is_regression else "Method": [label(plan, name) for name in result],
        "Estimate": estimates,
        f"{level_percent(plan.study.level)} interval": [markup.interval(*values[2:]) for values in result.values()],
    }
    if round_.revealed:
        columns["Truth"] = [markup.against_truth(truth, _hit(plan, draw, name)) for name, truth in plan.truth.items()]
    return markup.table(columns, f"Your {'table' if is_regression else 'estimates'} (draw {draw.number})", "paper")


def own_verdict(round_: Round, draw: Draw) -> str:
    name = literal(label(round_.plan))
    text = f"You predicted that your interval for {name} would {'contain' if draw.expects_hit else 'miss'} the truth."
    if not round_.revealed:
        return f"{text} Wait for the host to reveal it."
    if draw.result is None:
        return text
    hit = _hit(round_.plan, draw, round_.plan.focus)
    return (
        f"{text} It {'contains it' if hit else 'misses'}, so you were "
        f"**{'right' if hit == draw.expects_hit else 'wrong'}**."
    )


def table(round_: Round, draws: list[Draw]) -> pd.DataFrame:
    """One row for each student and term."""
    plan = round_.plan
    rows = [
        (
            round_.id,
            draw.number,
            draw.nickname,
            draw.expects_hit,
            name,
            *(draw.result[name] if draw.result else [np.nan] * 4),
        )
        for draw in draws
        for name in plan.truth
    ]
    found = pd.DataFrame(rows, columns=["round", "replicate", "nickname", "predicted_hit", "term", *FIELDS])
    if round_.revealed:
        found["truth"] = found.term.map(plan.truth)
        found["hit"] = found.truth.between(found.lower, found.upper).astype(object).where(found.estimate.notna())
        found["settings"] = json.dumps(plan.settings | plan.scenario)
    return found.assign(predicted_for=plan.focus)


def stored_table(round_: Round) -> pd.DataFrame:
    """With every draw made so far."""
    return table(round_, Room().draws(round_.id))


def chart_data(round_: Round, draws: list[Draw]) -> bytes:
    plan, fitted = round_.plan, [draw for draw in draws if draw.result]
    values = np.array([draw.result[plan.focus] for draw in fitted if draw.result], float).reshape(-1, len(FIELDS))
    columns = {"number": np.array([draw.number for draw in fitted], int), **dict(zip(FIELDS, values.T, strict=True))}
    if round_.revealed:
        columns["hit"] = np.array([_hit(plan, draw, plan.focus) for draw in fitted], bool)
        columns["truth"] = np.full(len(fitted), plan.truth[plan.focus])
    return pack(columns)


def tally(round_: Round, draws: list[Draw]) -> str:
    plan, fitted = round_.plan, [draw for draw in draws if draw.result]
    text = f"**{counted(len(fitted), 'interval')} for {literal(label(plan))}.**"
    if failed := len(draws) - len(fitted):
        text += f" {counted(failed, 'more dataset')} could not be fitted."
    if fitted:
        text += f" {out_of([draw.expects_hit for draw in fitted])} predicted a hit."
    if fitted and round_.revealed:
        hits = out_of([_hit(plan, draw, plan.focus) for draw in fitted])
        text += f" The truth is {markup.truth(plan.truth[plan.focus])}, and **{hits} contained it**."
        if not math.isnan(expected := plan.expected_coverage[plan.focus]):
            text += f" Large-sample theory expects {percent(expected)}."
    return text


def predictions(round_: Round, draws: list[Draw]) -> str:
    pairs = [(draw.expects_hit, _hit(round_.plan, draw, round_.plan.focus)) for draw in draws if draw.result]
    columns: dict[str, list[object]] = {"Predicted": ["a hit", "a miss"]}
    columns |= {
        title: [pairs.count((said, hit)) for said in (True, False)] for title, hit in (("Hit", True), ("Missed", False))
    }
    return markup.table(columns, "Predictions against outcomes")


def coverage(round_: Round, draws: list[Draw]) -> str:
    """For a revealed round with at least one draw."""
    cells = summarise(table(round_, draws), ["term"])
    plan = round_.plan
    cells["expected_coverage"] = cells.term.map(plan.expected_coverage)
    names = ["coverage", "expected_coverage"] if cells.expected_coverage.notna().any() else ["coverage"]
    columns = {plan.taught.panel.capitalize(): [label(plan, name) for name in cells.term]}
    return markup.table(columns | markup.measures(cells, names), "The room's coverage, ± its standard error")


def comparison(rounds: list[tuple[Round, list[Draw]]]) -> str:
    rows, plans = [], [round_.plan for round_, _ in rounds]
    for round_, draws in rounds:
        plan, fitted = round_.plan, [draw for draw in draws if draw.result]
        hits = out_of([_hit(plan, draw, plan.focus) for draw in fitted])
        said = out_of([draw.expects_hit for draw in fitted])
        outcome = [hits, percent(plan.expected_coverage[plan.focus])] if round_.revealed else ["hidden"] * 2
        rows.append([f"{round_.id}. {describe(plan, plans)}", label(plan), said, *outcome])
    titles = ["Round", "Term", "Predicted a hit", "Coverage", "In theory"]
    return markup.table(dict(zip(titles, zip(*rows, strict=True), strict=True)), "Rounds compared", "rounds")
