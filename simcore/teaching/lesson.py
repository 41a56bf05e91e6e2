"""The record from which a lesson's page, link, command, handout, room round and warm-up are all made."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.studies.performance import Cell
from simcore.studies.study import Study
from simcore.teaching import catalogue, coverage
from simcore.teaching.coverage import Conclusion, Score
from simcore.teaching.guide import Step
from simcore.teaching.homework.question import Exercise
from simcore.teaching.live import LiveHtml
from simcore.teaching.page import Part, Tab

if TYPE_CHECKING:
    from simcore.teaching.handout import Takeaway

SIZES = (50, 100, 150, 250, 500, 1000, 1500, 2500, 5000, 10_000, 25_000, 50_000, 100_000, 250_000, 500_000, 1_000_000)
REPLICATES = 1000  # a page's default: a coverage near 90% is then known to about one point
PAGE_REPLICATES = replace(inputs.REPLICATES, high=20_000)  # a page runs every stop of its slider at once
AUTO = "auto"  # replicates: the lesson's `long_run` while its study is the usual one, and otherwise REPLICATES

Values = Mapping[str, Any]  # a page's settings, by name
Words = str | Callable[[Any], str]  # a sentence, or a function of the study that gives one


@dataclass(frozen=True)
class Slider:
    """The live slider, over one of the study's keys."""

    stops: Sequence[float] = SIZES
    start: float = 100
    setting: str = "n"
    ends: tuple[str, str] | None = None  # words to its left and right
    falling: bool = False  # its values fall from left to right

    def ordered(self, values: Iterable[float]) -> tuple[float, ...]:
        return tuple(sorted(set(values), reverse=self.falling))

    def having(self, value: float) -> tuple[float, ...]:
        """A link may ask for a value between two stops."""
        return self.ordered([*self.stops, value])

    def reading(self, value: float) -> str:
        return f"{self.setting} = {value:,.12f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Box:
    """A live tick box, for a key of the study that takes two values. By default that is a true-or-false setting."""

    setting: str
    label: str  # anything after a colon is left out where room is short
    key: str = ""
    values: tuple[object, object] = (False, True)  # of the key: unticked, then ticked

    @property
    def short(self) -> str:
        return self.label.partition(": ")[0] or self.label


@dataclass(frozen=True, kw_only=True, eq=False)
class Lesson:
    """A screen has a panel for each value of the study's last key: each term, or each estimator."""

    name: str  # in addresses and commands: its folder's name, with hyphens
    title: str
    question: str  # heads its screen
    story: str  # on its card
    study: type[Study]
    process: Words  # for the handout: how the data are made,
    estimand: Words  # what the truth is (without its value, as the room shows this too),
    methods: Words  # and how it is estimated
    slider: Slider = Slider()
    boxes: Sequence[Box] = ()
    guide: Sequence[Step] = ()
    exercises: Sequence[Exercise] = ()
    introduction: Part | None = None  # under the first screen
    tabs: Mapping[str, Tab] = field(default_factory=dict)  # by their names in links. By default, a table of numbers
    order: float = 100  # its place in the course
    menu: str = ""  # a shorter title
    names: Mapping[str, str] = field(default_factory=dict)  # how to write a panel's name
    focus: str | None = ""  # the panel that a room predicts, by default the first. None for no rounds
    measures: Sequence[str] = ("coverage", "expected_coverage", "bias", "empirical_sd", "model_se", "rmse")  # tabulated
    script: Callable[[Any, Values], str] | None = None  # in base R, for the study at one position of the live controls
    panels: Sequence[str] = ()  # those to draw, by default as many as fit
    source: str = ""  # the text of the lesson file that it was read from
    long_run: int = 0  # replicates at the bare address, which is computed once

    # In place of the plain sentences and pictures.
    score: Callable[[Cell, Any], Score] = coverage.plain_score
    conclude: Callable[[list[Cell], Any], Conclusion] = coverage.plain_conclusion
    condition: Callable[[Any, Values], str] | None = None  # what the boxes say, in words
    picture: Callable[[Any, list[Cell]], LiveHtml] | None = None
    picture_on_card: bool = False  # and not the coverage curves
    picture_first: bool = False  # beside the intervals, and not below them
    curves: Sequence[str] = ()  # measures to draw along the slider, in place of coverage against its theory
    take_away: "Callable[[Takeaway, pd.DataFrame, Values], Takeaway] | None" = None  # also gets the screen's summary

    # Where the page's settings are not simply the study's.
    fixed: Values = field(default_factory=dict)
    page_settings: Mapping[str, Setting] = field(default_factory=dict)
    build: Callable[[Values], Study] | None = None

    def __post_init__(self) -> None:
        """The slips that an author makes, which would otherwise show far from their cause."""
        study, lists = self.study, self.study.KEYS[:-1]
        for name in (self.slider.setting, *(box.key or box.setting for box in self.boxes)):
            if name not in lists:
                raise inputs.InputError(
                    f"A slider or box needs a setting with a tuple as default: {', '.join(lists)}, and not {name!r}."
                )
        if getattr(sys.modules[study.__module__], study.__name__, None) is not study:
            raise inputs.InputError(f"Assign the study to a variable of its own name, {study.__name__}.")
        try:
            study.settings()[self.slider.setting].rule(self.slider.having(self.slider.start))
        except inputs.InputError as error:
            raise inputs.InputError(f"The slider's {error} A default of 1.0, not 1, allows fractions.") from None

    def __reduce__(self) -> tuple[object, ...]:
        return catalogue.find, (self.name, self.source)  # a worker process has its own copy

    @property
    def live(self) -> tuple[str, ...]:
        """The settings that change the screen without the server. The slider's is first."""
        return self.slider.setting, *(box.setting for box in self.boxes)

    @property
    def panel(self) -> str:
        return self.study.KEYS[-1]

    def predictable(self, study: Study) -> list[str]:
        """The panels that a room can ask about."""
        return [panel for panel in study.panels if panel not in study.WITHOUT_INTERVAL]

    def named(self, panel: str) -> str:
        return self.names.get(panel, panel)

    @cached_property
    def settings(self) -> dict[str, Setting]:
        """Those of its page that decide what is simulated and drawn."""
        found = {
            box.setting: Setting(False, inputs.Flag(box.setting), box.short, always_linked=not box.key)
            for box in self.boxes
        }
        for name, each in self.study.settings().items():
            each = replace(each, label=each.label or name.replace("_", " ").capitalize())
            if name == self.slider.setting:
                rule = replace(each.rule.each, low=min(self.slider.stops), high=max(self.slider.stops))  # type: ignore
                each = replace(each, default=rule(self.slider.start), rule=rule, always_linked=True)
            elif name == "replicates":
                each = replace(each, default=REPLICATES, rule=_replicates, opening=AUTO if self.long_run else None)
            elif name in self.study.KEYS:  # a panel has room for one of its values
                each = replace(each, default=each.default[:1], rule=replace(each.rule, most=1))  # type: ignore
            if name not in (*found, *self.fixed):
                found[name] = each
        return found | dict(self.page_settings)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: each.default for name, each in self.settings.items()}

    @property
    def opening(self) -> dict[str, Any]:
        """The settings at its bare address."""
        return {name: each.first for name, each in self.settings.items()}

    def controls(self, stops: Sequence[float]) -> dict[str, Any]:
        """As render/web/controls.js reads them."""
        name = self.slider.setting
        slider = {"name": name, "label": self.settings[name].label, "stops": list(stops), "ends": self.slider.ends}
        return {"slider": slider, "boxes": {box.setting: box.label for box in self.boxes}}

    def unusual(self, values: Values) -> list[str]:
        """The study's settings, other than the live ones, that are not at their defaults."""
        names = (name for name in self.study.settings() if name in self.settings and name not in self.live)
        return [name for name in names if values[name] not in (self.defaults[name], AUTO) and self.settings[name].label]

    def replicates(self, values: Values) -> int:
        if values["replicates"] != AUTO:
            return values["replicates"]
        is_usual = values[self.slider.setting] in self.slider.stops and not self.unusual(values)
        return self.long_run if self.long_run and is_usual else REPLICATES

    def study_for(self, values: Values) -> Any:
        """The study behind a screen: every stop of the slider, with each box ticked and not."""
        values = {**self.fixed, **self.defaults, **values}
        values["replicates"] = self.replicates(values)
        if self.build:
            return self.build(values)
        values[self.slider.setting] = self.slider.having(values[self.slider.setting])
        values |= {box.setting: (True, False) for box in self.boxes}
        return self.study(**{name: values[name] for name in self.study.settings()})

    def keys(self, values: Values) -> dict[str, Any]:
        """Those of the cells that the live controls choose."""
        boxes = {box.key or box.setting: box.values[bool(values[box.setting])] for box in self.boxes}
        return {self.slider.setting: values[self.slider.setting], **boxes}

    def narrowed(self, study: Any, values: Values) -> Any:
        """The study at one position of the live controls, as far as its settings can say."""
        return replace(study, **{name: [key] for name, key in self.keys(values).items() if name in study.settings()})

    def cells(self, summary: pd.DataFrame, values: Values) -> pd.DataFrame:
        """A summary's rows at one position of the live controls, indexed by panel."""
        chosen = np.all([summary[name] == key for name, key in self.keys(values).items()], axis=0)
        return summary[chosen].set_index(self.panel, drop=False).rename_axis(None)

    def where(self, study: Any, values: Values) -> str:
        """The position of the live controls, in words."""
        boxes = [f"{box.short} {'on' if values[box.setting] else 'off'}" for box in self.boxes]
        reading = self.slider.reading(values[self.slider.setting])
        return ", ".join([reading, *([self.condition(study, values)] if self.condition else boxes)])


def nearest(stops: Sequence[float], value: float) -> float:
    return min(stops, key=lambda stop: abs(stop - value))


def _replicates(value: object) -> object:
    return AUTO if str(value).strip().lower() == AUTO else PAGE_REPLICATES(value)


def said(words: Words, study: Study) -> str:
    return words if isinstance(words, str) else words(study)
