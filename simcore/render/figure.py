"""A page's chart as a file that stands alone, with its title and legend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import wrap
from typing import Any

import pyarrow as pa

from simcore.render.vega import Spec

WIDTH = 900


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    spec: Spec
    datasets: Mapping[str, bytes]
    live: Mapping[str, Any] = field(default_factory=dict)  # where the live controls stand
    headings: Sequence[str] = ()  # for the panels of a chart of intervals, which the page heads in HTML

    def standalone(self) -> Spec:
        spec = self.spec | {
            "width": WIDTH,
            "background": "white",
            "title": {"text": self.title, "subtitle": wrap(self.caption, 150), "anchor": "start", "fontSize": 16},
            "datasets": {name: pa.ipc.open_stream(data).read_all().to_pylist() for name, data in self.datasets.items()},
            "params": [{"name": "live", "value": dict(self.live)} if "bind" in p else p for p in self.spec["params"]],
            "autosize": {"type": "pad"},
            "padding": 12,
        }
        if self.headings:
            headings = {
                "data": {"values": [{"panel": i, "text": text} for i, text in enumerate(self.headings)]},
                "transform": [{"calculate": "(datum.panel + 0.5) * pitch + gutter / 2", "as": "x"}],
                "mark": {"type": "text", "dy": -12, "fontSize": 14, "fontWeight": "bold", "limit": {"expr": "pitch"}},
                "encoding": {
                    "x": {"field": "x", "type": "quantitative", "scale": None, "axis": None},
                    "y": {"value": 0},
                    "text": {"field": "text"},
                },
            }
            spec["layer"] = [*self.spec["layer"], headings]
        return spec

    def svg(self) -> str:
        import vl_convert  # large, and needed only for a download

        return vl_convert.vegalite_to_svg(self.standalone(), allowed_base_urls=[])

    def png(self) -> bytes:
        import vl_convert

        return vl_convert.svg_to_png(self.svg(), scale=2)
