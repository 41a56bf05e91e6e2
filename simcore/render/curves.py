"""Measures against sample size."""

import math
from functools import lru_cache
from typing import Any

import altair as alt

from simcore.render.vega import INK, SERIES, SHAPES, Spec, at_live, finish, named, slider_axis


@lru_cache(maxsize=64)
def coverage_spec(series: tuple[str, ...], span: tuple[float, float], live: tuple[str, ...], title: str) -> Spec:
    """Data `curves`: series, level, coverage with its _low and _high, expected_coverage, and the `live` controls.

    The first series is drawn wider, and under the rest, so that it still shows where another lies on top of it.
    """
    legend = alt.Legend(title=None, symbolOpacity=1, symbolSize=90, labelLimit=110)
    colour = alt.Color("series:N", scale=alt.Scale(domain=series, range=SERIES), legend=legend)
    shape = alt.Shape("series:N", scale=alt.Scale(domain=series, range=SHAPES), legend=legend)

    def y(field: str) -> alt.Y:
        axis = alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1])
        return alt.Y(f"{field}:Q", title="Coverage", scale=alt.Scale(domain=[0, 1]), axis=axis)

    def sized(channel: Any, first: float, rest: float) -> Any:
        scale = alt.Scale(type="ordinal", domain=series, range=[first, *[rest] * len(series)])
        return channel("series:N", scale=scale, legend=None)

    base, x = alt.Chart(), slider_axis(span, live[0], title)
    now = base.transform_filter(at_live(live[0]))
    chart = alt.layer(
        base.mark_rule(color=INK, strokeDash=[4, 4]).encode(y("level")).transform_aggregate(level="max(level)"),
        base.mark_line().encode(x, y("expected_coverage"), colour, sized(alt.StrokeWidth, 5.5, 2)),
        base.mark_point(filled=True, opacity=1).encode(x, y("coverage"), colour, shape, sized(alt.Size, 80, 22)),
        now.mark_rule(color=INK, opacity=0.2).encode(x),
        now.mark_rule(strokeWidth=2).encode(x, y("coverage_low"), alt.Y2("coverage_high:Q"), colour),
        now.mark_point(filled=True, opacity=1).encode(x, y("coverage"), colour, shape, sized(alt.Size, 280, 90)),
        data=alt.NamedData("curves"),
    )
    chart = chart.transform_filter(at_live(*live[1:])).resolve_scale(size="independent")
    return finish(chart, 240, live, padding={"left": 2, "right": 2, "top": 8, "bottom": 2})


@lru_cache(maxsize=64)
def error_spec(series: tuple[str, ...], span: tuple[float, float], domain: tuple[float, float]) -> Spec:
    """Data `errors`: series, n, mean_abs_error with its `low` and `high`, and mean_half_width."""
    legend = alt.Legend(title=None, orient="bottom", symbolOpacity=1, columnPadding=6)
    colour = alt.Color("series:N", scale=alt.Scale(domain=series, range=[SERIES[4], SERIES[2]]), legend=legend)
    shape = alt.Shape("series:N", scale=alt.Scale(domain=series, range=SHAPES), legend=legend)

    def y(field: str) -> alt.Y:
        powers = range(round(math.log10(domain[0])), round(math.log10(domain[1])) + 1)
        axis = alt.Axis(values=[10.0**power for power in powers], format="~r", labelOverlap=False)
        return alt.Y(f"{field}:Q", title=None, scale=alt.Scale(type="log", domain=domain, clamp=True), axis=axis)

    base = named("errors").encode(slider_axis(span), colour)
    chart = alt.layer(
        base.mark_line(strokeDash=[4, 3], strokeWidth=1.5).encode(y("mean_half_width")),
        base.mark_rule().encode(y("low"), alt.Y2("high:Q")),
        base.mark_line(strokeWidth=2).encode(y("mean_abs_error")),
        base.mark_point(filled=True, size=24, opacity=1).encode(y("mean_abs_error"), shape),
    )
    return finish(chart, 340)
