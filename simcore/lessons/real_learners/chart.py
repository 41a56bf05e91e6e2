"""Every dataset's estimate, in a strip for each learner with and without cross-fitting."""

from functools import cache, partial

import altair as alt

from simcore.render.vega import INK, OUTCOME, Spec, finish, hit_or_miss, named

STRIP = 40  # pixels


@cache
def strips_spec(strips: int, truth: float) -> Spec:
    """Data `points`: place, estimate and hit. Data `strips`: strip, label, lower and upper. Strip k is k to k + 1."""
    x = partial(
        alt.X, title="AIPW's estimate", scale=alt.Scale(zero=False, padding=8), axis=alt.Axis(grid=False, tickCount=6)
    )
    y = partial(alt.Y, axis=None, scale=alt.Scale(domain=[0, strips], reverse=True, nice=False))
    points = named("points").transform_calculate(outcome=OUTCOME).mark_point(filled=True, size=30, opacity=0.7)
    rows = named("strips").transform_calculate(top="datum.strip + 0.2", middle="datum.strip + 0.59")
    line = named("strips").transform_aggregate(rows="count()").transform_calculate(truth=str(truth))
    chart = alt.layer(
        line.mark_rule(color=INK, strokeDash=[4, 4]).encode(x("truth:Q")),
        line.mark_text(text="truth", color=INK, dy=-8, fontSize=13).encode(x("truth:Q"), y=alt.value(0)),
        rows.mark_rule(color=INK, strokeWidth=16, opacity=0.22).encode(x("lower:Q"), alt.X2("upper:Q"), y("middle:Q")),
        points.encode(x("estimate:Q"), y("place:Q"), *hit_or_miss()),
        rows.mark_text(color=INK, align="left", fontWeight="bold", fontSize=alt.expr("width < 450 ? 11 : 14")).encode(
            y("top:Q"), x=alt.value(3), text="label:N"
        ),
    )
    return finish(chart, STRIP * strips + 90)
