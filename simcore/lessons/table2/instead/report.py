"""The table that should have been printed: each variable's total effect from a regression of its own, or none."""

from dataclasses import dataclass, replace

import numpy as np

from simcore.estimators.printed import printed_regression
from simcore.graphs.verdicts import Dag
from simcore.lessons.table2.study import CONTROLS, OUTCOME, TERMS, TREATMENT, Table2
from simcore.lessons.table2.tabs import moments
from simcore.sampling.worlds import world_of
from simcore.teaching import markup
from simcore.teaching.wording import MISSING, level_percent, listed, number

NOT_IDENTIFIED = "not identified by adjustment"


@dataclass(frozen=True)
class Row:
    estimate: float
    lower: float
    upper: float
    truth: float

    @property
    def covers(self) -> bool:
        return self.lower <= self.truth <= self.upper


@dataclass(frozen=True)
class BetterTable:
    html: str
    sentence: str


def adjustment_sets(study: Table2, confounded: bool) -> dict[str, list[str] | None]:
    """Each term's smallest set for its total effect, or None.

    Arrows count even with a coefficient of zero, which an analyst could not know. Dropped controls are still measured.
    """
    dag = Dag((arrow.source, arrow.target) for arrow in study.regression(confounded).model.arrows)
    found = {term: dag.minimal_sets(term, OUTCOME, TERMS)[0] for term in TERMS}
    return {term: sorted(sets[0], key=TERMS.index) if sets else None for term, sets in found.items()}


def refit(study: Table2, n: int, confounded: bool, replicate: int, term: str, adjusted: list[str]) -> Row | None:
    """From the rows of One dataset, against the term's total effect in that dataset's world."""
    whole = replace(study, controls=CONTROLS).regression(confounded)
    own = replace(whole, terms=(term, *adjusted), target="total")
    kept = [whole.variables.index(name) for name in own.variables]
    of_all = moments(whole, n, study.seed, replicate)
    of_own = of_all._replace(means=of_all.means[kept], cross_products=of_all.cross_products[np.ix_(kept, kept)])
    if (fit := printed_regression(of_own, own.terms, study.level)) is None:
        return None
    truth = own.truth(world_of(own.model, study.seed, replicate - 1)[:, None])[0, 0]
    estimate, lower, upper = (fit.coefficients[name][0] for name in ("estimate", "lower", "upper"))
    return Row(estimate, lower, upper, truth)


def better_table(study: Table2, n: int, confounded: bool, replicate: int) -> BetterTable:
    sets = adjustment_sets(study, confounded)
    rows = {term: refit(study, n, confounded, replicate, term, own) for term, own in sets.items() if own is not None}

    def line(term: str) -> tuple[str, ...]:
        if (own := sets[term]) is None:
            return NOT_IDENTIFIED, MISSING, MISSING
        if (row := rows[term]) is None:
            return ", ".join(own), "cannot be fitted", MISSING
        estimate = f"{number(row.estimate)} {markup.interval(row.lower, row.upper)}"
        return ", ".join(own), estimate, markup.against_truth(row.truth, row.covers)

    titles = "Adjust for", f"Total effect, {level_percent(study.level)} interval", "Truth"
    columns = {"Variable": TERMS, **dict(zip(titles, zip(*map(line, TERMS), strict=True), strict=True))}
    html = markup.table(columns, f"The table to print: a regression for each row, n = {n:,}", "paper")
    return BetterTable(html, _about(study, confounded, rows))


def _about(study: Table2, confounded: bool, rows: dict[str, Row | None]) -> str:
    """`rows` are those that adjustment identifies."""
    parts = ["**Report X's row alone.** Any other [[total effect]] needs an [[adjustment set]] of its own."]
    for term in (term for term in rows if term != TREATMENT):
        parts.append(
            f"{term} has one, which leaves out X, since {term} acts through X. The other tabs judge its "
            "[[direct effect]] instead."
        )
    parts.append(f"{listed(term for term in TERMS if term not in rows)} have none: each shares a hidden cause with Y.")
    if confounded and study.strength == 0:
        parts.append("U → Z counts even at strength 0, which an analyst could not know.")
    if dropped := [name for name in CONTROLS if name not in study.controls]:
        parts.append(f"The page's regression drops {listed(dropped)}, but for X the graph needs all four.")
    if rows[TREATMENT] is None:
        parts.append("In this dataset X never varies.")
    if missed := [term for term, row in rows.items() if row and not row.covers]:
        rate = level_percent(round(1 - study.level, 12))
        parts.append(f"The miss for {listed(missed)} is chance: a sound interval misses about {rate} of the time.")
    return " ".join(parts)
