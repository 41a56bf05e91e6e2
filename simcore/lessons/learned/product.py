"""The errors that endless data would leave in the two models, and their product."""

from collections.abc import Sequence
from functools import cache

import altair as alt
import pandas as pd

from simcore.lessons.learned.learner import fit
from simcore.lessons.learned.process import MEANS, PROPENSITY, WHOLE, X, endless
from simcore.render.vega import SERIES, Spec, at_live, finish, named

FACTORS = {"propensity": "Propensity error", "outcome": "× Weighted outcome error", "product": "= AIPW's bias"}


def errors(bandwidths: Sequence[float]) -> pd.DataFrame:
    """FACTORS at each X and bandwidth."""
    population, tables = endless(), []
    for bandwidth in bandwidths:
        outcome, weight = (each[:, :, WHOLE, 0] for each in fit(population, bandwidth))
        factors = {"propensity": 1 / weight[:, 1] - PROPENSITY, "outcome": ((outcome - MEANS) * weight).sum(axis=1)}
        tables.append(pd.DataFrame({"bandwidth": bandwidth, "X": X, **factors}))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(product=table.propensity * table.outcome)


def reach(table: pd.DataFrame, factor: str) -> tuple[float, float]:
    return min(table[factor].min(), 0.0), max(table[factor].max(), 0.0)


@cache
def factor_spec(factor: str, domain: tuple[float, float]) -> Spec:
    """Data `errors`. The scale is the same at every bandwidth, so that the errors are seen to shrink."""
    colour = SERIES[1 if factor == "product" else -1]
    area = (
        named("errors")
        .transform_filter(at_live("bandwidth"))
        .mark_area(color=colour, opacity=0.8, line={"color": colour})
    )
    chart = area.encode(
        alt.X("X:Q", scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(values=[0, 0.5, 1], format="~g")),
        alt.Y(f"{factor}:Q", title=None, stack=None, scale=alt.Scale(domain=domain), axis=alt.Axis(tickCount=4)),
    )
    return finish(chart, 280, ["bandwidth"], title=FACTORS[factor])
