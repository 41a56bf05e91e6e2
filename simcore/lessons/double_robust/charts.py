"""The zip plot, the map of the bias, fitted propensities, the hard case's errors, and the three intervals."""

from functools import cache, partial

import altair as alt
import numpy as np

from simcore.render.vega import INK, OUTCOME, SERIES, Spec, by_series, finish, hit_or_miss, named, pack
from simcore.studies.performance import Estimates

ZIP_INTERVALS = 100
ZIP_CAPTION = (
    f"Each line is one dataset's interval, up to {ZIP_INTERVALS} of them, and the upright line is the truth. They are "
    "stacked from the safest hit at the bottom to the worst miss at the top, so the height at which the misses begin "
    "is the coverage. A stack that leans to one side shows bias."
)
LABEL_ROOM = {"right": 14}  # for one at the end of an axis that follows the data
MAP_STEP, MAP_EDGE = 0.2, 3.0
VERSIONS = {"right": "With X1·X2", "wrong": "Without it"}  # of the propensity model


def zip_data(cell: Estimates) -> bytes:
    """One cell's intervals, ranked by |error|/SE and thinned evenly to at most ZIP_INTERVALS.

    The few that lie far beyond the rest are `cut` at the edge, or they would flatten the picture.
    """
    fitted = cell.fitted[0]
    values = {name: array[0, fitted] for name, array in cell.values.items()}
    order = np.argsort(np.abs(cell.error[0, fitted]) / values["se"])
    drawn = min(len(order), ZIP_INTERVALS)
    centile = (np.arange(drawn) + 0.5) / max(drawn, 1)
    chosen = order[(centile * len(order)).astype(int)]
    columns = {name: values[name][chosen] for name in ("lower", "estimate", "upper", "truth")}
    cut = np.zeros(drawn, bool)
    if drawn:
        low = min(np.quantile(columns["lower"], 0.1), columns["truth"].min())
        high = max(np.quantile(columns["upper"], 0.9), columns["truth"].max())
        low, high = low - (high - low), high + (high - low)
        cut = (columns["lower"] < low) | (columns["upper"] > high)
        columns["estimate"] = np.where(
            (columns["estimate"] < low) | (columns["estimate"] > high), np.nan, columns["estimate"]
        )
        columns = {name: np.clip(column, low, high) for name, column in columns.items()}
    return pack(columns | {"centile": centile, "hit": cell.covers()[0, fitted][chosen], "cut": cut})


@cache
def zip_spec() -> Spec:
    """Data `zip`, from `zip_data`."""
    base = named("zip").transform_calculate(outcome=OUTCOME)
    colour, shape = hit_or_miss()
    y = alt.Y("centile:Q", title="Datasets, best to worst", axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1]))
    x = partial(alt.X, title="Estimate and interval", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5))
    chart = alt.layer(
        base.mark_rule(strokeWidth=1.5).encode(x("lower:Q"), alt.X2("upper:Q"), y, colour),
        base.mark_point(filled=True, size=18, opacity=1).encode(x("estimate:Q"), y, colour, shape),
        base.transform_aggregate(truth="max(truth)").mark_rule(color=INK, strokeWidth=2).encode(x("truth:Q")),
        base.transform_filter("datum.cut")
        .transform_aggregate(cut="count()")
        .transform_filter("datum.cut > 0")
        .transform_calculate(note="datum.cut + ' cut short to fit'")
        .mark_text(align="left", baseline="top", dx=4, dy=4, color=INK, fontSize=13)
        .encode(x=alt.value(0), y=alt.value(0), text="note:N"),
    )
    return finish(chart, 400, padding=LABEL_ROOM)


@cache
def bias_map_spec() -> Spec:
    """Data `map`: the two interactions on a grid, and the bias. Data `here`: the present interactions."""
    scale = alt.Scale(domain=[-MAP_EDGE - MAP_STEP / 2, MAP_EDGE + MAP_STEP / 2], nice=False)
    x = partial(alt.X, title="Propensity interaction", scale=scale, axis=alt.Axis(tickCount=7))
    y = partial(alt.Y, title="Outcome interaction", scale=scale, axis=alt.Axis(tickCount=7))
    colours = alt.Scale(type="sqrt", range=["#5e3c99", "#f7f7f7", "#00704f"], domainMid=0, interpolate="rgb")
    tiles = (
        named("map")
        .transform_calculate(
            left=f"datum.propensity_interaction - {MAP_STEP / 2}",
            right=f"datum.propensity_interaction + {MAP_STEP * 0.55}",
            bottom=f"datum.outcome_interaction - {MAP_STEP / 2}",
            top=f"datum.outcome_interaction + {MAP_STEP * 0.55}",
        )
        .mark_rect(clip=True)
        .encode(
            x("left:Q"),
            alt.X2("right:Q"),
            y("bottom:Q"),
            alt.Y2("top:Q"),
            alt.Color("bias:Q", title="Bias", scale=colours, legend=alt.Legend(gradientLength=180)),
            tooltip=[alt.Tooltip("bias:Q", format=".4f")],
        )
    )
    here = named("here").mark_point(size=160, filled=True, color="white", stroke="black", strokeWidth=3, opacity=1)
    return finish(alt.layer(tiles, here.encode(x("propensity_interaction:Q"), y("outcome_interaction:Q"))), 320)


@cache
def propensities_spec() -> Spec:
    """Data `propensities`: series, truth, and the fitted propensity's median, low and high."""
    unit, axis = alt.Scale(domain=[0, 1]), alt.Axis(tickCount=5)
    x = alt.X("truth:Q", title="True propensity", scale=unit, axis=axis)
    y = partial(alt.Y, title="Fitted propensity", scale=unit, axis=axis)
    colour, shape = by_series([*VERSIONS.values()], [SERIES[2], SERIES[4]])
    base = named("propensities")
    diagonal = alt.Chart(alt.sequence(0, 2, as_="truth")).mark_line(color=INK, strokeDash=[4, 4])
    chart = alt.layer(
        diagonal.encode(x, y("truth:Q")),
        base.mark_rule(strokeWidth=2).encode(x, y("low:Q"), alt.Y2("high:Q"), colour),
        base.mark_point(filled=True, size=90, opacity=1).encode(x, y("median:Q"), colour, shape),
    )
    return finish(chart, 340)


def _by_row(field: str, rows: tuple[str, ...], series: tuple[str, ...]) -> tuple[alt.Y, alt.YOffset]:
    """A line for each series within each row, whose name takes a line for each word."""
    axis = alt.Axis(labelExpr="split(datum.label, ' ')", minExtent=alt.ExprRef("5.5 * type_size"), labelOffset=-7)
    y = alt.Y(f"{field}:N", title=None, scale=alt.Scale(domain=rows, paddingInner=0.35), axis=axis)
    return y, alt.YOffset("series:N", scale=alt.Scale(domain=series))


@cache
def spread_spec(scenarios: tuple[str, ...], series: tuple[str, ...]) -> Spec:
    """Data `spread`: scenario, series, and the error's median, low and high."""
    x = partial(alt.X, title="Estimate − truth", axis=alt.Axis(tickCount=6))
    colour, shape = by_series(series, SERIES)
    base = named("spread").encode(*_by_row("scenario", scenarios, series), colour)
    chart = alt.layer(
        alt.Chart(alt.sequence(0, 1, as_="truth")).mark_rule(color=INK, strokeWidth=2).encode(x("truth:Q")),
        base.mark_rule(strokeWidth=3).encode(x("low:Q"), alt.X2("high:Q")),
        base.mark_point(filled=True, size=110, opacity=1).encode(x("median:Q"), shape),
    )
    return finish(chart, 360, padding=LABEL_ROOM)


@cache
def intervals_spec(title: str, form: str, rows: tuple[str, ...], series: tuple[str, ...]) -> Spec:
    """Data `points`: row, series, a value with a line from low to high, and its goal, give or take a doubt."""
    x = partial(alt.X, title=title, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=4, format=form))
    colour, shape = by_series(series, SERIES)
    base = named("points").encode(*_by_row("row", rows, series))
    chart = alt.layer(
        base.transform_calculate(least="max(0, datum.goal - datum.doubt)", most="datum.goal + datum.doubt")
        .mark_bar(color=INK, opacity=0.25)
        .encode(x("least:Q"), alt.X2("most:Q")),
        base.mark_rule(strokeWidth=3).encode(x("low:Q"), alt.X2("high:Q"), colour),
        base.mark_point(filled=True, size=110, opacity=1).encode(x("value:Q"), colour, shape),
        base.mark_tick(color=INK, thickness=2, size=22, opacity=1, orient="vertical").encode(x("goal:Q")),
    )
    return finish(chart, 260, padding=LABEL_ROOM)
