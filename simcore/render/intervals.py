"""Panels of intervals against their truth, side by side, each with its own vertical scale.

One flat chart with positions worked out here repaints much faster than a faceted one, and stretches to any width.
"""

from collections.abc import Sequence
from functools import cache, partial

import altair as alt
import numpy as np

from simcore.render.vega import INK, OUTCOME, Spec, at_live, finish, hit_or_miss, named, pack
from simcore.studies.performance import Estimates

DRAWN = 30  # intervals in a panel, at most
ZOOM_FROM = 100  # below this n the scale simply fits, so that a wild small sample does not flatten the rest
EDGE = 1000  # positions are whole numbers from −EDGE to EDGE


def interval_data(
    estimates: Estimates, panel: Sequence[int], by: Sequence[str], shared_scale: bool = False, zoom: str = "n"
) -> dict[str, bytes]:
    """`panel` places each cell, and `by` names the keys that the live controls choose between.

    The intervals shrink as the key `zoom` grows. An estimate that has no interval is a grey point.
    """
    truth, estimate = (estimates.values[name][:, :DRAWN] for name in ("truth", "estimate"))
    bare = ~estimates.has_interval[:, :DRAWN]
    low, high = (np.where(bare, estimate, estimates.values[end][:, :DRAWN]) - truth for end in ("lower", "upper"))
    panels = np.asarray(panel)
    reach = np.nan_to_num(np.fmax(np.abs(low), np.abs(high))).max(axis=1)
    scale = _scales(reach, estimates.keys[zoom], np.zeros_like(panels) if shared_scale else panels)
    keys = {name: estimates.keys[name] for name in by} | {"panel": panels}

    cell, place = np.nonzero(estimates.fitted[:, :DRAWN])
    intervals = {name: key[cell] for name, key in keys.items()} | {
        "place": place,
        "low": np.rint(EDGE * low[cell, place] / scale[cell]).astype(int),
        "high": np.rint(EDGE * high[cell, place] / scale[cell]).astype(int),
        "hit": estimates.covers()[cell, place],
    }
    if bare[cell, place].any():
        intervals["bare"] = bare[cell, place]
    power = 10 ** np.floor(np.log10(scale))
    tick = power * np.select([scale >= 5 * power, scale >= 2 * power], [5, 2], 1)
    ticks = keys | {"tick": tick, "at": EDGE * tick / scale, "datasets": np.full(len(tick), truth.shape[1])}
    return {"intervals": pack(intervals, by), "ticks": pack(ticks, by)}


def _scales(reach: np.ndarray, n: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Each cell's half-height. Nothing is cut off, and the scale does not depend on any control but n.

    It zooms in at half the rate at which the intervals shrink, so they are seen to shrink and yet stay readable.
    """
    peers = reach * (group[:, None] == group)
    from_here, anchor = (peers * (n >= n[:, None])).max(axis=1), (peers * (n >= ZOOM_FROM)).max(axis=1)
    scales = np.maximum(from_here, np.sqrt(from_here * anchor))
    return np.where(scales > 0, scales, 1)


@cache
def intervals_spec(panels: int, by: tuple[str, ...]) -> Spec:
    x = partial(alt.X, type="quantitative", scale=None, axis=None)
    y = partial(alt.Y, type="quantitative", scale=alt.Scale(domain=[-1.04 * EDGE, 1.04 * EDGE], nice=False), axis=None)
    colour, shape = hit_or_miss()
    grey, round_ = (
        alt.condition("datum.bare", alt.value(INK), colour),
        alt.condition("datum.bare", alt.value("circle"), shape),
    )
    marks = (
        alt.layer(
            alt.Chart()
            .mark_rule(strokeWidth=alt.ExprRef("roomy ? 3.5 : 2"))
            .encode(x("x"), y("low"), alt.Y2("high:Q"), colour),
            alt.Chart()
            .mark_point(filled=True, opacity=1, size=alt.ExprRef("roomy ? 70 : 26"))
            .encode(x("x"), y("middle"), color=grey, shape=round_),
            data=alt.NamedData("intervals"),
        )
        .transform_filter(at_live(*by))
        .transform_filter("datum.place < per_panel")
        .transform_calculate(
            x="datum.panel * pitch + gutter + (datum.place + 0.5) * (pitch - gutter - gap) / per_panel",
            middle="(datum.low + datum.high) / 2",
            outcome=OUTCOME,
        )
    )
    lines = alt.Chart().mark_rule(color=INK)
    axes = (
        alt.layer(
            lines.encode(
                x("left"),
                alt.X2("right:Q"),
                y("y"),
                opacity=alt.condition("datum.side", alt.value(0.25), alt.value(1)),
                strokeWidth=alt.condition("datum.side", alt.value(1), alt.value(2)),
            ),
            alt.Chart()
            .mark_text(align="right", dx=-3, color=INK, fontSize=alt.ExprRef("pitch > 120 ? type_size : 9"))
            .encode(x("left"), y("y"), text="label:N"),
            data=alt.NamedData("ticks"),
        )
        .transform_filter(at_live(*by))
        .transform_calculate(side="[-1, 0, 1]")
        .transform_flatten(["side"])
        .transform_calculate(
            left="datum.panel * pitch + gutter",
            right="(datum.panel + 1) * pitch - gap",
            y="datum.side * datum.at",
            label="datum.side ? format(datum.side * datum.tick, '+.1~r') : 'truth'",
        )
    )
    note = (
        named("ticks")
        .transform_filter(f"{at_live(*by)} && datum.panel == 0")
        .transform_calculate(
            count="min(per_panel, datum.datasets)",
            note="width > 44 * type_size ? 'Estimate − truth in the first ' + datum.count + ' datasets'"
            " : 'first ' + datum.count + (width > 25 * type_size ? ' datasets' : '')",
        )
        .mark_text(align="right", baseline="top", dy=4, color=INK, fontSize=alt.ExprRef("type_size"))
        .encode(x=alt.value("width"), y=alt.value("height"), text="note:N")
    )
    spec = finish(alt.layer(axes, marks, note), 210, by, padding={"top": 6, "bottom": 24})
    layout = {
        "pitch": f"width / {panels}",
        "roomy": "pitch > 380",
        "gutter": "pitch > 120 ? 3.4 * type_size : 28",
        "gap": "pitch > 120 ? 8 : 1",
        "per_panel": f"clamp(floor((pitch - gutter - gap) / 5), 1, {DRAWN})",
    }
    spec["params"] += [{"name": name, "expr": expression} for name, expression in layout.items()]
    return spec | {"autosize": {"type": "none", "contains": "padding"}}
