"""Pictures of Stan fits: the published coverage, HMC against least squares, traces, posteriors and rank histograms."""

import json
from functools import cache, partial

import altair as alt

from simcore.render.vega import HIT, INK, MISS, OUTCOME, SERIES, Spec, finish, hit_or_miss, named


@cache
def published_spec(terms: tuple[str, ...], level: float) -> Spec:
    """Data `coverage`: term, condition, coverage and its label."""
    legend = alt.Legend(title=None, orient="top", columnPadding=16)
    y = alt.Y("coverage:Q", title="Coverage", scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(format="%", tickCount=4))
    x = alt.X("term:N", title=None, scale=alt.Scale(domain=terms), axis=alt.Axis(labelAngle=0, labelFontSize=18))
    bars = named("coverage").encode(x, y, alt.XOffset("condition:N", bandPosition=0.5))
    promise = named("coverage").transform_aggregate(rows="count()").encode(y=alt.datum(level))
    chart = alt.layer(
        bars.mark_bar().encode(alt.Color("condition:N", scale=alt.Scale(range=[SERIES[2], SERIES[4]]), legend=legend)),
        bars.mark_text(color=INK, dy=-9, fontSize=alt.expr("width < 450 ? 10 : 15")).encode(text="label:N"),
        promise.mark_rule(color=INK, strokeDash=[4, 4]),
    )
    return finish(chart, 310)


@cache
def agreement_spec() -> Spec:
    """Data `pairs`: ols_error, hmc_error and hit."""
    x = partial(alt.X, title="Least squares: estimate − truth", axis=alt.Axis(tickCount=5))
    y = partial(alt.Y, title="HMC: posterior mean − truth", axis=alt.Axis(tickCount=5))
    base = named("pairs")
    ends = base.transform_aggregate(low="min(ols_error)", high="max(ols_error)").transform_fold(["low", "high"])
    points = base.transform_calculate(outcome=OUTCOME).mark_point(filled=True, size=36, opacity=0.8)
    chart = alt.layer(
        ends.mark_line(color=INK, strokeDash=[4, 4]).encode(x("value:Q"), y("value:Q")),
        points.encode(x("ols_error:Q"), y("hmc_error:Q"), *hit_or_miss()),
    )
    return finish(chart, 300)


@cache
def trace_spec() -> Spec:
    """Data `trace`: chain, draw and value."""
    colour = alt.Color("chain:N", title="Chain", scale=alt.Scale(domain=[1, 2, 3, 4], range=SERIES[1:5]))
    y = alt.Y("value:Q", title=None, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5, minExtent=52))
    x = alt.X("draw:Q", title="Draw", scale=alt.Scale(domain=[0, 1000]))
    return finish(named("trace").mark_line(strokeWidth=1, opacity=0.8).encode(x, y, colour), 220)


@cache
def posterior_spec(colour: str) -> Spec:
    """Data `posterior`: value, density and truth."""
    x = partial(alt.X, title=None, scale=alt.Scale(zero=False, padding=8), axis=alt.Axis(tickCount=3))
    base = named("posterior")
    truth = base.transform_aggregate(truth="max(truth)").encode(x("truth:Q"))
    chart = alt.layer(
        base.mark_area(color=colour, opacity=0.8).encode(x("value:Q"), alt.Y("density:Q", axis=None)),
        truth.mark_rule(color=INK, strokeWidth=2),
        truth.mark_text(text="truth", color=INK, dy=-7, fontSize=13).encode(y=alt.value(0)),
    )
    return finish(chart, 180)


@cache
def ranks_spec(terms: tuple[str, ...], bins: int) -> Spec:
    """Data `ranks`: panel, bin, share, and the `low` and `high` that chance allows."""
    pitch = bins + 2
    axis = alt.Axis(
        values=[i * pitch + bins / 2 for i in range(len(terms))],
        labelExpr=f"{json.dumps(terms)}[floor(datum.value / {pitch})]",
        labelFontSize=18,
        grid=False,
    )
    x = alt.X("left:Q", title=None, axis=axis, scale=alt.Scale(domain=[0, pitch * len(terms) - 2], nice=False))
    y = partial(alt.Y, title="Share of fits", axis=alt.Axis(format="%", tickCount=4))
    base = named("ranks").transform_calculate(left=f"datum.panel * {pitch} + datum.bin")
    outside = alt.condition("datum.share < datum.low || datum.share > datum.high", alt.value(MISS), alt.value(HIT))
    chart = alt.layer(
        base.transform_calculate(right="datum.left + 1")
        .mark_rect(color=INK, opacity=0.25)
        .encode(x, alt.X2("right:Q"), y("low:Q"), alt.Y2("high:Q")),
        base.transform_calculate(right="datum.left + 0.85")
        .mark_rect()
        .encode(x, alt.X2("right:Q"), y("share:Q"), alt.Y2(datum=0), color=outside),
    )
    return finish(chart, 210)
