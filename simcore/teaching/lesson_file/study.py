"""A graph with tick boxes. Each combination of them is an OwnGraph, on the same seed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, ClassVar

import numpy as np

from simcore.core import inputs
from simcore.core.settings import setting
from simcore.graphs.diagram import Diagram, LinkKey
from simcore.graphs.reader import read_graph
from simcore.graphs.roles import with_roles
from simcore.studies.own_graph import MOST_SECONDS, OwnGraph
from simcore.studies.performance import Estimates
from simcore.studies.regression import Target, sample_size_rule
from simcore.studies.study import Columns, Progress, Study, no_progress, portion, sizes
from simcore.teaching import verdicts

BOXES = ("box1", "box2", "box3")
Ticks = tuple[bool, ...]  # one for each of BOXES
Switch = tuple[str | LinkKey, int, bool]  # a term or an arrow, its box from 0, and whether it is there when ticked

parse = lru_cache(maxsize=128)(read_graph)


def ticks_at(position: Mapping[str, Any]) -> Ticks:
    return tuple(bool(position.get(box)) for box in BOXES)


def switched(whole: Diagram, switches: Sequence[Switch], ticks: Ticks) -> Diagram:
    """Made-up coefficients are written down first, since they depend on the arrows that meet."""
    there = {subject: ticks[box] == when for subject, box, when in switches}
    links = (replace(link, beta=beta) for link, beta in zip(whole.links, whole.coefficients, strict=True))
    kept = replace(whole, links=tuple(link for link in links if there.get(link.key, True)), comments=())
    return with_roles(kept, {name: "adjusted" if on else "" for name, on in there.items() if isinstance(name, str)})


@lru_cache(maxsize=256)
def diagram_at(graph: str, switches: tuple[Switch, ...], ticks: Ticks) -> Diagram:
    return switched(parse(graph), switches, ticks)


def _switches(value: Any) -> tuple[Switch, ...]:
    """JSON gives lists for tuples."""
    return tuple((subject if isinstance(subject, str) else tuple(subject), box, when) for subject, box, when in value)


def _box(name: str) -> Any:
    return setting((False,), inputs.Several(name, inputs.Flag(name)))


@dataclass(frozen=True)
class BoxedGraph(Study):
    """A term that a box takes out of the regression has no cells there."""

    graph: str = setting(MISSING, str)
    switches: tuple[Switch, ...] = setting((), _switches)
    n: Sequence[int] = sizes((1000,), sample_size_rule(1))
    box1: Sequence[bool] = _box("box1")
    box2: Sequence[bool] = _box("box2")
    box3: Sequence[bool] = _box("box3")
    replicates: int = 1000
    seed: int = 1
    level: float = 0.95
    against: Target = setting("total", OwnGraph.settings()["against"].rule)

    KEYS: ClassVar = ("n", *BOXES, "term")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.seconds > MOST_SECONDS:
            raise inputs.InputError(f"That would take over {MOST_SECONDS // 60} minutes. Ask for fewer replicates.")

    @property
    def whole(self) -> Diagram:
        return parse(self.graph)

    @cached_property
    def variants(self) -> dict[Ticks, OwnGraph]:
        shared = self.n, self.replicates, self.seed, self.level, self.against
        every = product(self.box1, self.box2, self.box3)
        return {ticks: OwnGraph(diagram_at(self.graph, self.switches, ticks), *shared) for ticks in every}

    @property
    def only(self) -> OwnGraph:
        """Of a study that has been narrowed to one position of its boxes."""
        (variant,) = self.variants.values()
        return variant

    @property
    def datasets(self) -> int:
        return sum(variant.datasets for variant in self.variants.values())

    @property
    def panels(self) -> Sequence[str]:
        used = {term for variant in self.variants.values() for term in variant.panels}
        exposure = self.whole.the("exposure")
        return (exposure, *(v.name for v in self.whole.variables if v.name in used and v.name != exposure))

    @property
    def seconds(self) -> float:
        return sum(variant.seconds for variant in self.variants.values())

    @property
    def slow(self) -> bool:
        return self.seconds > 0.5 or any(variant.slow for variant in self.variants.values())

    def parts(self, progress: Progress = no_progress) -> Iterator[Estimates]:
        share = 1 / len(self.variants)
        for done, (ticks, variant) in enumerate(self.variants.items()):
            for part in variant.parts(portion(progress, done * share, share)):
                yield replace(part, keys=_keyed(part.keys, ticks))

    def theory(self) -> Columns:
        parts = []
        for ticks, variant in self.variants.items():
            columns, rows = variant.abridged(variant.theory()), {row.term: row for row in variant.rows}
            for name, say in (("kind", verdicts.kind), ("meaning", verdicts.title)):
                columns[name] = np.array([say(rows[term]) for term in columns["term"]])
            columns["level"] = np.full(len(columns["n"]), self.level)
            parts.append(_keyed(columns, ticks))
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _keyed(columns: Mapping[str, np.ndarray], ticks: Ticks) -> Columns:
    boxes = {box: np.full(len(columns["n"]), ticked) for box, ticked in zip(BOXES, ticks, strict=True)}
    return {"n": columns["n"], **boxes, **columns}
