"""Measures along a lesson's slider."""

import math
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple

import altair as alt

from simcore.render.vega import INK, RING, SERIES, SHAPES, Spec, at_live, by_series, finish, named, slider_axis


@lru_cache(maxsize=64)
def coverage_spec(series: tuple[str, ...], span: tuple[float, float], live: tuple[str, ...], title: str) -> Spec:
    """Data `curves`: series, level, coverage with its _low and _high, expected_coverage, and the `live` controls.

    The first series is a pale band with rings, so that another that lies on top of it shows inside it.
    """
    colour, shape = by_series(series, SERIES, [RING, *SHAPES[1:]], orient="right", labelLimit=110, symbolStrokeWidth=0)
    axis = alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1])
    y = partial(alt.Y, title="Coverage", scale=alt.Scale(domain=[0, 1]), axis=axis)

    def varied(first: float, rest: float) -> Any:
        return alt.condition(_is(series[0]), alt.value(first), alt.value(rest))

    base, x = alt.Chart(), slider_axis(span, live[0], title)
    now = base.transform_filter(at_live(live[0]))
    chart = alt.layer(
        base.mark_rule(color=INK, strokeDash=[4, 4]).encode(y("level:Q")).transform_aggregate(level="max(level)"),
        base.mark_line(strokeJoin="round").encode(
            x, y("expected_coverage:Q"), colour, strokeWidth=varied(9, 2), opacity=varied(0.4, 1)
        ),
        base.mark_point(filled=True, opacity=1).encode(x, y("coverage:Q"), colour, shape, size=varied(130, 22)),
        now.mark_rule(color=INK, opacity=0.2).encode(x),
        now.mark_rule(strokeWidth=2).encode(x, y("coverage_low:Q"), alt.Y2("coverage_high:Q"), colour),
        now.mark_point(filled=True, opacity=1).encode(x, y("coverage:Q"), colour, shape, size=varied(420, 90)),
        data=alt.NamedData("curves"),
    )
    chart = chart.transform_filter(at_live(*live[1:]))
    return finish(chart, 240, live, padding={"left": 2, "right": 2, "top": 8, "bottom": 2})


class Measure(NamedTuple):
    """A column to draw, and its axis."""

    field: str
    title: str
    format: str = "~g"
    domain: tuple[float, float] | None = None  # by default, what the data need at any position of the boxes
    guide: float | None = None  # the height of a dashed line


MEASURES = {
    "bias": Measure("bias", "Bias"),
    "coverage": Measure("coverage", "Coverage", "%", (0, 1)),
    "mean_half_width": Measure("mean_half_width", "Interval half-width"),
}
Legend = Literal["bottom", "top-right", "none"]


@lru_cache(maxsize=64)
def measure_spec(
    measure: Measure,
    series: tuple[str, ...],
    span: tuple[float, float],
    live: tuple[str, ...],
    title: str,
    legend: Legend = "bottom",
) -> Spec:
    """Data `curves`: series, the measure, and the `live` controls. A point on each line follows the slider.

    The last line is dashed, so that one under it still shows.
    """
    inside: dict[str, Any] = {"orient": legend, "offset": 2, "rowPadding": 0} if legend == "top-right" else {}
    colour, shape = by_series(series, SERIES[: len(series)], **inside)
    if legend == "none":
        colour, shape = colour.legend(None), shape.legend(None)
    values = [0, 0.25, 0.5, 0.75, 1] if measure.domain == (0, 1) else alt.Undefined
    axis = alt.Axis(format=measure.format, tickCount=4, values=values)
    y = partial(alt.Y, title=None, scale=alt.Scale(domain=measure.domain or alt.Undefined), axis=axis)
    x, value = slider_axis(span, live[0], title), y(f"{measure.field}:Q")
    base, last = alt.Chart().transform_filter(at_live(*live[1:])), _is(series[-1])
    now = base.transform_filter(at_live(live[0]))
    dash, size = (alt.condition(last, alt.value(a), alt.value(b)) for a, b in (([5, 5], [1, 0]), (90, 150)))
    layers = [
        alt.Chart().mark_point(opacity=0).encode(x, value),  # so that a tick does not change the scale
        now.mark_rule(color=INK, opacity=0.2).encode(x),
        base.mark_line(strokeWidth=3, strokeJoin="round").encode(x, value, colour, strokeDash=dash),
        now.mark_point(filled=True, opacity=1).encode(x, value, colour, shape, size=size),
    ]
    if measure.guide is not None:
        guide = alt.Chart().transform_aggregate(rows="count()").transform_calculate(guide=str(measure.guide))
        layers.insert(0, guide.mark_rule(color=INK, strokeDash=[4, 4]).encode(y("guide:Q")))
    chart = alt.layer(*layers, data=alt.NamedData("curves"))
    heading = alt.Title(measure.title, anchor="start", offset=6)
    height, padding = 290 if legend == "bottom" else 240, {"left": 2, "right": 4, "top": 4, "bottom": 2}
    return finish(chart, height, live, title=heading, padding=padding)


def _is(series: str) -> alt.FieldEqualPredicate:
    return alt.FieldEqualPredicate(field="series", equal=series)


@lru_cache(maxsize=64)
def error_spec(series: tuple[str, ...], span: tuple[float, float], domain: tuple[float, float]) -> Spec:
    """Data `errors`: series, n, mean_abs_error with its `low` and `high`, and mean_half_width."""
    colour, shape = by_series(series, [SERIES[4], SERIES[2]])
    powers = range(round(math.log10(domain[0])), round(math.log10(domain[1])) + 1)
    axis = alt.Axis(values=[10.0**power for power in powers], format="~r", labelOverlap=False)
    y = partial(alt.Y, title=None, scale=alt.Scale(type="log", domain=domain, clamp=True), axis=axis)
    base = named("errors").encode(slider_axis(span), colour)
    chart = alt.layer(
        base.mark_line(strokeDash=[4, 3], strokeWidth=1.5).encode(y("mean_half_width:Q")),
        base.mark_rule().encode(y("low:Q"), alt.Y2("high:Q")),
        base.mark_line(strokeWidth=2).encode(y("mean_abs_error:Q")),
        base.mark_point(filled=True, size=24, opacity=1).encode(y("mean_abs_error:Q"), shape),
    )
    return finish(chart, 340)
