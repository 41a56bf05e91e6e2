"""Balance before and after weighting, and Z's row with and without a prior."""

from functools import cache, partial

import altair as alt

from simcore.lessons.table2.tabs import SPAN
from simcore.render import curves
from simcore.render.vega import HIT, INK, MISS, SERIES, Spec, at_live, by_series, finish, named, slider_axis

WHEN = {"before": "Before", "after": "After weighting"}
WITHOUT, WITH = "No prior", "With prior"


@cache
def balance_spec(controls: tuple[str, ...]) -> Spec:
    """Data `balance`: series, control, and gap with its `low` and `high`."""
    colour, shape = by_series(list(WHEN.values()), [MISS, HIT])
    x = partial(alt.X, title="Mean gap between arms, in SDs", scale=alt.Scale(domainMin=0), axis=alt.Axis(tickCount=4))
    room = alt.ExprRef(f"type_size * {1 + max(map(len, controls)) / 2}")
    y = alt.Y("control:N", title=None, scale=alt.Scale(domain=controls), axis=alt.Axis(minExtent=room))
    base = named("balance").encode(y, colour)
    chart = alt.layer(
        base.mark_rule(strokeWidth=2).encode(x("low:Q"), alt.X2("high:Q")),
        base.mark_point(filled=True, size=110, opacity=1).encode(x("gap:Q"), shape),
    )
    return finish(chart, 230)


@cache
def interval_spec() -> Spec:
    """Data `curves`: series, n, and the means of estimate, lower and upper."""
    colour, _ = by_series([WITHOUT, WITH], SERIES[:2], orient="right", symbolType="square")
    y = partial(alt.Y, title="Z's average interval", axis=alt.Axis(tickCount=5))
    base, x = named("curves"), slider_axis(SPAN)
    chart = alt.layer(
        base.mark_area(opacity=0.3).encode(x, y("lower:Q"), alt.Y2("upper:Q"), colour),
        base.mark_line(strokeWidth=2.5).encode(x, y("estimate:Q"), colour),
        base.transform_aggregate(truth="max(truth)").mark_rule(color=INK, strokeDash=[4, 4]).encode(y("truth:Q")),
        base.transform_filter(at_live("n")).mark_rule(color=INK, opacity=0.2).encode(x),
    )
    return finish(chart, 240, ["n"], padding={"left": 2, "right": 2, "top": 8, "bottom": 2})


def coverage_spec() -> Spec:
    return curves.coverage_spec((WITHOUT, WITH), SPAN, ("n",), "Sample size")
