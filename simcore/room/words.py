"""What the projector and a student's phone show. Nothing here lets the truth out before a round is revealed."""

import json
from functools import lru_cache
from html import escape

import numpy as np
import pandas as pd
import segno
from scipy.special import stdtr

from simcore.estimators.least_squares import residual_df
from simcore.lessons.changes import changes
from simcore.lessons.double_robust.models import scenario
from simcore.lessons.double_robust.words import NAMES
from simcore.lessons.table2.study import Table2
from simcore.lessons.table2.tabs import CONDITIONS, stars
from simcore.render.vega import pack
from simcore.room.rounds import FIELDS, Design
from simcore.room.store import Draw, Room, Round
from simcore.studies.performance import summarise
from simcore.teaching import markup
from simcore.teaching.wording import counted, level_percent, number, out_of, percent

TRUTHS = {
    "table2": "The truth for each variable is its direct effect: its coefficient in the equation that made Y. For X "
    "that is also the total effect.",
    "double-robust": "The truth is the treatment's average effect.",
}


def shown(name: str) -> str:
    return NAMES.get(name, name)


def describe(design: Design) -> str:
    """The round's world, with every setting that is not the usual one except the secret seed."""
    study = design.study
    if isinstance(study, Table2):
        title, condition = "Table 2", CONDITIONS[study.confounded[0]]
    else:
        models = scenario(study, **design.scenario)
        title, condition = "Double robustness", f"propensity {models.propensity}, outcome {models.outcome}"
    unusual = changes(study, type(study)(), apart_from=("n", "replicates", "seed", "confounded", "estimators"))
    return ", ".join([title, f"n = {study.n[0]:,}", condition, *unusual])


def the_truth(design: Design) -> str:
    """What the intervals are judged against, without its value."""
    return TRUTHS[design.lesson]


def question(design: Design) -> str:
    return f"Will your {level_percent(design.study.level)} interval for {shown(design.focus)} contain the truth?"


@lru_cache(maxsize=4)
def invitation(link: str) -> str:
    code = segno.make(link, micro=False).svg_inline(omitsize=True, light="white", border=3, title="QR code of the link")
    return f'<div class="nl-join">{code}<b>{escape(link)}</b></div>'


def _hit(design: Design, draw: Draw, name: str) -> bool:
    return draw.result is not None and draw.result[name][2] <= design.truth[name] <= draw.result[name][3]


def own_table(round_: Round, draw: Draw) -> str:
    design, result = round_.design, draw.result
    if result is None:
        return (
            "<p>Your dataset could not be fitted: it had too few treated or untreated people for the model. It is "
            "counted, but has no interval.</p>"
        )
    estimates = [number(values[0]) for values in result.values()]
    if design.lesson == "table2":
        df = residual_df(design.study.n[0], len(result))
        marks = [stars(2 * stdtr(df, -abs(estimate / se))) for estimate, se, _, _ in result.values()]
        estimates = [text + mark for text, mark in zip(estimates, marks, strict=True)]
    columns = {
        "Variable" if design.lesson == "table2" else "Method": list(map(shown, result)),
        "Estimate": estimates,
        f"{level_percent(design.study.level)} interval": [markup.interval(*values[2:]) for values in result.values()],
    }
    if round_.revealed:
        columns["Truth"] = [
            markup.against_truth(truth, _hit(design, draw, name)) for name, truth in design.truth.items()
        ]
    return markup.table(
        columns, f"Your {'Table 2' if design.lesson == 'table2' else 'estimates'} (draw {draw.number})", "paper"
    )


def own_verdict(round_: Round, draw: Draw) -> str:
    name = shown(round_.design.focus)
    text = f"You predicted that your interval for {name} would {'contain' if draw.expects_hit else 'miss'} the truth."
    if not round_.revealed:
        return f"{text} Wait for the host to reveal it."
    if draw.result is None:
        return text
    hit = _hit(round_.design, draw, round_.design.focus)
    return (
        f"{text} It {'contains it' if hit else 'misses'}, so you were "
        f"**{'right' if hit == draw.expects_hit else 'wrong'}**."
    )


def table(round_: Round, draws: list[Draw]) -> pd.DataFrame:
    """One row for each student and term."""
    design = round_.design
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
        for name in design.truth
    ]
    found = pd.DataFrame(rows, columns=["round", "replicate", "nickname", "predicted_hit", "term", *FIELDS])
    if round_.revealed:
        found["truth"] = found.term.map(design.truth)
        found["hit"] = found.truth.between(found.lower, found.upper).astype(object).where(found.estimate.notna())
        found["settings"] = json.dumps(design.settings | design.scenario)
    return found.assign(predicted_for=design.focus)


def stored_table(round_: Round) -> pd.DataFrame:
    """With every draw made so far."""
    return table(round_, Room().draws(round_.id))


def chart_data(round_: Round, draws: list[Draw]) -> bytes:
    design, fitted = round_.design, [draw for draw in draws if draw.result]
    values = np.array([draw.result[design.focus] for draw in fitted if draw.result], float).reshape(-1, len(FIELDS))
    columns = {"number": np.array([draw.number for draw in fitted], int), **dict(zip(FIELDS, values.T, strict=True))}
    if round_.revealed:
        columns["hit"] = np.array([_hit(design, draw, design.focus) for draw in fitted], bool)
        columns["truth"] = np.full(len(fitted), design.truth[design.focus])
    return pack(columns)


def tally(round_: Round, draws: list[Draw]) -> str:
    design, fitted = round_.design, [draw for draw in draws if draw.result]
    text = f"**{counted(len(fitted), 'interval')} for {shown(design.focus)}.**"
    if failed := len(draws) - len(fitted):
        text += f" {counted(failed, 'more dataset')} could not be fitted."
    if fitted:
        text += f" {out_of([draw.expects_hit for draw in fitted])} predicted a hit."
    if fitted and round_.revealed:
        hits = out_of([_hit(design, draw, design.focus) for draw in fitted])
        text += (
            f" **{hits} contained the truth**, {number(design.truth[design.focus], 1)}. Large-sample theory expects "
            f"{percent(design.expected_coverage[design.focus])}."
        )
    return text


def predictions(round_: Round, draws: list[Draw]) -> str:
    pairs = [(draw.expects_hit, _hit(round_.design, draw, round_.design.focus)) for draw in draws if draw.result]
    columns: dict[str, list[object]] = {"Predicted": ["a hit", "a miss"]}
    columns |= {
        title: [pairs.count((said, hit)) for said in (True, False)] for title, hit in (("Hit", True), ("Missed", False))
    }
    return markup.table(columns, "Predictions against outcomes")


def coverage(round_: Round, draws: list[Draw]) -> str:
    """For a revealed round with at least one draw."""
    cells = summarise(table(round_, draws), ["term"])
    cells["expected_coverage"] = cells.term.map(round_.design.expected_coverage)
    columns = {"Term": list(map(shown, cells.term))} | markup.measures(cells, ["coverage", "expected_coverage"])
    return markup.table(columns, "The room against large-sample theory, ± its standard error")


def comparison(rounds: list[tuple[Round, list[Draw]]]) -> str:
    rows = []
    for round_, draws in rounds:
        design, fitted = round_.design, [draw for draw in draws if draw.result]
        hits = out_of([_hit(design, draw, design.focus) for draw in fitted])
        said = out_of([draw.expects_hit for draw in fitted])
        outcome = [hits, percent(design.expected_coverage[design.focus])] if round_.revealed else ["hidden"] * 2
        rows.append([f"{round_.id}. {describe(design)}", shown(design.focus), said, *outcome])
    titles = ["Round", "Term", "Predicted a hit", "Coverage", "In theory"]
    return markup.table(dict(zip(titles, zip(*rows, strict=True), strict=True)), "Rounds compared", "rounds")
