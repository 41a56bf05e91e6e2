"""HTML for every position of the live controls, so that a drag needs no server."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from markupsafe import Markup, escape

from simcore.studies.performance import Cell


@dataclass(frozen=True)
class LiveHtml:
    """One piece of HTML for each combination of the `by` controls, as render/web/live.js reads them."""

    encoded: bytes  # JSON, written once and not at each click

    @classmethod
    def of(cls, by: Sequence[str], variants: Mapping[tuple[object, ...], str], otherwise: str | None = None) -> Self:
        """What is not Markup is escaped. Without `otherwise`, a combination that has no variant changes nothing."""
        pairs = [(values, escape(html)) for values, html in variants.items()]
        return cls(json.dumps({"by": by, "variants": pairs, "otherwise": otherwise and escape(otherwise)}).encode())

    @classmethod
    def fixed(cls, html: str) -> Self:
        return cls.of((), {(): html})

    @classmethod
    def grouping(cls, cells: Iterable[Cell], by: Sequence[str], render: Callable[[list[Cell]], Markup]) -> Self:
        """`render` gets the cells for one position of the controls."""
        groups: dict[tuple[object, ...], list[Cell]] = {}
        for cell in cells:
            groups.setdefault(tuple(getattr(cell, name) for name in by), []).append(cell)
        return cls.of(by, {key: render(group) for key, group in groups.items()})

    def at(self, controls: Mapping[str, object]) -> Markup:
        data = json.loads(self.encoded)
        wanted = [controls[name] for name in data["by"]]
        return Markup(next((html for values, html in data["variants"] if values == wanted), data["otherwise"]))
