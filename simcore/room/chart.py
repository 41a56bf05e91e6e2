"""The room's intervals, one for each student."""

from functools import cache, partial

import altair as alt

from simcore.render.vega import INK, OUTCOME, Spec, finish, hit_or_miss, named


@cache
def room_spec(revealed: bool) -> Spec:
    """Data `room`: number, lower, estimate and upper, and once revealed hit and truth."""
    x = alt.X("number:Q", title="Students, in order of arrival", axis=alt.Axis(tickMinStep=1, format="d", grid=False))
    x = x.scale(nice=False, zero=False, padding=12)
    y = partial(alt.Y, title="Estimate and interval", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5))
    base = named("room").transform_calculate(outcome=OUTCOME)
    colour, shape = hit_or_miss() if revealed else (alt.ColorValue(INK), alt.ShapeValue("circle"))
    layers = [
        base.mark_rule(strokeWidth=2.5).encode(x, y("lower:Q"), alt.Y2("upper:Q"), color=colour),
        base.mark_point(filled=True, size=45, opacity=1).encode(x, y("estimate:Q"), color=colour, shape=shape),
    ]
    if revealed:
        truth = base.transform_aggregate(truth="max(truth)").encode(y("truth:Q"))
        label = truth.mark_text(text="truth", color=INK, align="left", dx=4, fontSize=15).encode(x=alt.value("width"))
        layers += [truth.mark_rule(color=INK, strokeWidth=2), label]
    return finish(alt.layer(*layers), 300, padding={"top": 8, "right": 40})
