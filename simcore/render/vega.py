"""What all charts share: colours, the link to the live controls, and compact data."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from simcore.core.export import arrow, as_bytes

Spec = dict[str, Any]

# Each reads on both light and dark backgrounds, and stays distinct with colour blindness.
HIT, MISS, INK = "#1f87c9", "#dc6100", "#7f8490"
SERIES = ("#1f87c9", "#cc5fa0", "#009e73", "#d49400", "#8f73e6", "#a5673f", "#56b4e9", "#7f8490")
SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-left", "triangle-right")
RING = "M1,0A1,1 0 0 1 -1,0A1,1 0 0 1 1,0ZM0.7,0A0.7,0.7 0 0 0 -0.7,0A0.7,0.7 0 0 0 0.7,0Z"
CROSS = "M-1,-0.6L-0.6,-1L0,-0.4L0.6,-1L1,-0.6L0.4,0L1,0.6L0.6,1L0,0.4L-0.6,1L-1,0.6L-0.4,0Z"

# The live controls (render/web/controls.js) put their values on the page's body and fire this event.
LIVE = {"name": "live", "bind": {"element": "body", "event": "nuisance-live"}}


# Axes reserve room for their labels, because Vega lays a chart out before its data arrive.
CONFIG: Spec = {
    "axis": {"labelFontSize": 13, "titleFontSize": 13, "titlePadding": 6, "labelPadding": 5},
    "axisX": {"minExtent": 22},
    "axisY": {"minExtent": 38, "labelFlush": False},
    "legend": {"labelFontSize": 14, "padding": 0, "offset": 8},
    "aria": False,
}


def at_live(*names: str) -> str:
    """A filter for the rows that match the live controls. It runs on every row in every frame: put the slider first."""
    return " && ".join(f"datum.{name} == live_{name}" for name in names) or "true"


OUTCOME = "datum.hit ? 'contains the truth' : 'misses'"


def by_series(
    series: Sequence[str], colours: Sequence[str], shapes: Sequence[str] = SHAPES, field: str = "series", **legend: Any
) -> tuple[alt.Color, alt.Shape]:
    """Encodings with one legend, by default a row below the chart. The shape tells series apart without the colour."""
    fitting = alt.ExprRef(f"max(1, floor(width / type_size / {2 + max(map(len, series)) / 2}))")  # in columns
    key = alt.Legend(title=None, symbolOpacity=1, symbolSize=90, **legend or {"orient": "bottom", "columns": fitting})
    return (
        alt.Color(f"{field}:N", scale=alt.Scale(domain=series, range=colours), legend=key),
        alt.Shape(f"{field}:N", scale=alt.Scale(domain=series, range=shapes), legend=key),
    )


def hit_or_miss() -> tuple[alt.Color, alt.Shape]:
    """Encodings of a field `outcome`, calculated as OUTCOME."""
    outcomes = ["contains the truth", "misses"]
    return by_series(outcomes, [HIT, MISS], ["circle", CROSS], "outcome", orient="bottom", offset=4)


def named(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name))


def slider_axis(span: tuple[float, float], field: str = "n", title: str = "Sample size") -> alt.X:
    """The span is fixed in the spec: Vega lays a chart out once, before its data arrive."""
    least, most = sorted(span)
    powers = [10.0**power for power in range(-9, 10) if 0 < least <= 10.0**power <= most]
    axis = alt.Axis(values=powers if len(powers) > 1 else alt.Undefined, format="~s" if least >= 1 else "~g")
    scale = alt.Scale(type="log" if least > 0 else "linear", domain=span, nice=False, padding=11)
    return alt.X(f"{field}:Q", title=title, scale=scale, axis=axis)


def finish(chart: Any, height: int, live: Sequence[str] = (), **properties: Any) -> Spec:
    """The chart as a spec, listening to the controls named in `live`. Canvas repaints several times faster than SVG."""
    chart = chart.properties(height=height, usermeta={"embedOptions": {"renderer": "canvas"}}, **properties)
    spec = chart.to_dict(validate=False)
    spec["config"] = CONFIG
    spec["params"] = [LIVE] if live else []
    spec["params"] += [{"name": f"live_{name}", "expr": f"live && live.{name}"} for name in live]
    spec["params"].append({"name": "type_size", "value": 13})
    return spec


def enlarged(spec: Spec) -> Spec:
    """For the back of a lecture hall. A phone has no room for larger type."""
    size, param = {"expr": "type_size"}, {"name": "type_size", "expr": "windowSize()[0] > 640 ? 18 : 13"}
    config = spec["config"] | {
        "axis": spec["config"]["axis"] | {"labelFontSize": size, "titleFontSize": size},
        "axisY": CONFIG["axisY"] | {"minExtent": {"expr": "3 * type_size"}},
        "legend": spec["config"]["legend"] | {"labelFontSize": size},
        "title": {"fontSize": size},
    }
    return spec | {"config": config, "params": [param if p["name"] == "type_size" else p for p in spec["params"]]}


def pack(table: Mapping[str, Any] | pd.DataFrame, keys: Sequence[str] = ()) -> bytes:
    """A chart's data as Arrow bytes, in types no wider than a picture needs. `keys` keep every digit."""
    columns = {}
    for name, column in table.items():
        values = np.asarray(column)
        if values.dtype.kind == "f" and name not in keys:
            values = values.astype("float32")
        elif values.dtype.kind == "i":
            values = pd.to_numeric(values, downcast="integer")
        columns[name] = values
    return as_bytes(arrow(columns))
