"""What the screens of all graphs share: how much they simulate, their scores, and their verdicts in a handout."""

from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from simcore.render.html import PARTS
from simcore.render.intervals import DRAWN
from simcore.studies.own_graph import OwnGraph, Row
from simcore.studies.performance import Cell
from simcore.teaching import coverage, verdicts
from simcore.teaching.coverage import Score
from simcore.teaching.handout import Takeaway
from simcore.teaching.lesson import SIZES, Values

LARGEST_N_BY_ROWS = 5000
PAGE_SECONDS = 3.0


def largest_n(study: OwnGraph) -> int:
    return SIZES[-1] if study.regression.route == "direct" else LARGEST_N_BY_ROWS


def affordable(replicates: int, seconds_each: float, fewest: int = DRAWN) -> int:
    """Fewer replicates, where they would keep a visitor waiting."""
    return min(replicates, max(fewest, int(round(PAGE_SECONDS / seconds_each, -1))))


def score(cell: Cell, study: OwnGraph) -> Score:
    role = verdicts.brief(next(row for row in study.rows if row.term == cell.term))
    return Score(cell.term, coverage.spoiled_by_bias(cell, study.level), role, f"{study.against} effect")


def footnote(cell: Cell, study: OwnGraph) -> str:
    reason = "a binary variable never varied, or copied another"
    return coverage.footnote(study.level, cell, f"the row's {study.against} effect", reason)


def verdict(row: Row, study: OwnGraph) -> Markup:
    return PARTS.paragraph(verdicts.meaning(row, study), f"{row.term}: {verdicts.title(row)}.")


def explained(study: OwnGraph) -> Markup:
    return Markup().join(verdict(row, study) for row in study.rows)


def with_verdicts(taken: Takeaway, summary: pd.DataFrame, values: Values) -> Takeaway:
    return replace(taken, subcommand="dag -", conclusion=explained(taken.study) + taken.conclusion)
