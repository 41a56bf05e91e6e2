"""Draws a part of a lesson's page at every position of the controls that it reads, and keeps the HTML."""

import json
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import pyarrow as pa
from markupsafe import Markup

from simcore.render import markdown
from simcore.render.html import macros
from simcore.render.vega import Spec, enlarged
from simcore.teaching import glossary, handout
from simcore.teaching.lesson import Lesson, Values
from simcore.teaching.live import LiveHtml
from simcore.teaching.page import Box, Page, Part
from simcore.teaching.screen import Screen, first_screen

T = TypeVar("T")
TEMPLATE = macros("publishing/parts.html")
Variants = list[tuple[dict[str, Any], int]]  # the settings that were read, and the number of the HTML


class Recording:
    """All that one published page holds. Each thing is JSON, is kept once, and goes by its number."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.things: dict[str, int] = {}
        self._results: dict[Hashable, Any] = {}

    def keep(self, thing: object) -> int:
        text = thing.encoded.decode() if isinstance(thing, LiveHtml) else json.dumps(thing, separators=(",", ":"))
        return self.things.setdefault(text, len(self.things))

    def keep_data(self, stream: bytes) -> int:
        """A chart's, as columns. They go by way of text, so that a short float does not gain a long one's digits."""
        table = pa.ipc.open_stream(stream).read_all()
        wide = (each.cast("string").cast("float64") if each.type == pa.float32() else each for each in table.columns)
        return self.keep({name: column.to_pylist() for name, column in zip(table.column_names, wide, strict=True)})

    def compute(self, function: Callable[..., T], *arguments: Any, key: Hashable = None) -> T:
        key = function, arguments if key is None else key
        if key not in self._results:
            self._results[key] = function(*arguments)
        return self._results[key]

    def variants(
        self, draw: Part, values: Values, study: Any, panels: Sequence[str], ranges: Mapping[str, Sequence[Any]]
    ) -> Variants:
        """A setting that has a range is tried at each of its values, but only if the part asks for it."""
        found: Variants = []
        waiting: list[dict[str, Any]] = [{}]
        while waiting:
            page = RecordedPage(self, values, study, panels, ranges, waiting.pop())
            draw(page)
            found.append((page.read, self.keep(page.drawn())))
            waiting += page.untried
        return found


class RecordedPage(Page):
    def __init__(
        self,
        recording: Recording,
        values: Values,
        study: Any,
        panels: Sequence[str],
        ranges: Mapping[str, Sequence[Any]],
        read: dict[str, Any],
    ) -> None:
        self.recording, self.lesson, self.study, self.panels = recording, recording.lesson, study, panels
        self.values, self.ranges, self.read = values, dict(ranges), read
        self.untried: list[dict[str, Any]] = []
        self._parts: list[Markup | Callable[[], Markup]] = []  # of the box that is being filled

    def __getitem__(self, name: str) -> Any:
        if name in self.ranges and name not in self.read:
            first, *others = self.ranges[name]
            self.untried += [self.read | {name: other} for other in others]
            self.read[name] = first
        return self.read[name] if name in self.read else self.values[name]

    @property
    def guided(self) -> bool:
        return "step" in self.values

    @property
    def screen(self) -> Screen:
        return self.compute(first_screen, self.lesson, self.study, self.panels)

    def compute(self, function: Callable[..., T], *arguments: Any, slow: bool = False, key: Hashable = None) -> T:
        return self.recording.compute(function, *arguments, key=key)

    def drawn(self, parts: list[Any] | None = None) -> Markup:
        return Markup().join(part() if callable(part) else part for part in (self._parts if parts is None else parts))

    def _nested(self, macro: Callable[..., Markup], *arguments: object) -> Box:
        """It takes its place now, and may be filled later."""
        inner: list[Any] = []
        self._parts.append(lambda: macro(self.drawn(inner), *arguments) if inner else Markup())
        return self._filling(inner)

    @contextmanager
    def _filling(self, parts: list[Any]) -> Iterator[None]:
        outer, self._parts = self._parts, parts
        yield
        self._parts = outer

    def box(self, key: str) -> Box:
        return self._nested(TEMPLATE.box, key)

    def row(self) -> Box:
        return self._nested(TEMPLATE.plain, "nl-row")

    def folded(self, label: str) -> Box:
        return self._nested(TEMPLATE.folded, label)

    def columns(self, *widths: float) -> Sequence[Box]:
        with self._nested(TEMPLATE.plain, "nl-columns"):
            return [self._nested(TEMPLATE.column, width) for width in widths]

    def prose(self, text: str) -> None:
        self._parts.append(TEMPLATE.plain(markdown.paragraphs(glossary.linked(text)), "nl-prose"))

    def caption(self, text: str) -> None:
        self._parts.append(TEMPLATE.plain(markdown.inline(text), "nl-caption"))

    def html(self, html: str) -> None:
        self._parts.append(TEMPLATE.plain(html))

    def _place(self, kind: str, thing: object) -> None:
        """For web/page.js to fill."""
        self._parts.append(TEMPLATE.place(kind, self.recording.keep(thing)))

    def live(self, html: LiveHtml | Markup, key: str) -> None:
        if isinstance(html, LiveHtml):
            self._place("live", html)
        else:
            self.html(html)

    def chart(self, spec: Spec, alt: str, **datasets: bytes) -> None:
        keep = self.recording.keep
        data = {name: self.compute(self.recording.keep_data, stream) for name, stream in datasets.items()}
        self._place("chart", {"spec": keep(spec), "large": keep(enlarged(spec)), "data": data, "alt": alt})

    def controls(self) -> None:
        self._place("controls", self.lesson.controls(self.screen.stops))

    def exercises(self) -> None:
        self._place("questions", None)

    def choice(self, name: str, label: str, options: Mapping[Any, str]) -> Any:
        self.ranges[name] = list(options)
        self._parts.append(TEMPLATE.choice(name, label, options, self[name]))
        return self[name]

    def toggle(self, name: str, label: str) -> None:
        self.ranges[name] = [False, True]
        self._parts.append(TEMPLATE.toggle(name, label, self[name]))

    def slider(self, name: str, *published: float) -> None:
        if published:
            options = {value: f"{value:g}" for value in (self.values[name], *published)}
            # Under another name, since on the dashboard this one changes the whole page.
            chosen = self.choice(f"tab_{name}", f"{self.lesson.settings[name].label}, in this tab only:", options)
            self.values = {**self.values, name: chosen}
            self.study = self.lesson.study_for(self.values)

    def predictions(self, options: Sequence[str]) -> None:
        with self.box("nl-options"):
            self._parts += map(TEMPLATE.prediction, options)

    def take_away(self, taken: handout.Takeaway, name: str) -> None:
        where = self.lesson.where(self.study, self.position)
        words = f"For {where}. {handout.REPRODUCES} They need Nuisance Lab."
        self._parts.append(TEMPLATE.code(words, [taken.python(), taken.command()]))
        if taken.script:
            with self.folded(handout.SCRIPT):
                self._parts.append(TEMPLATE.script(taken.script(), f"{name}.R"))
