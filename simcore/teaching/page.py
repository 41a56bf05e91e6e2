"""What a lesson's tabs are written on. The dashboard draws them, and a published file records them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypeVar

from markupsafe import Markup

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.render.vega import Spec
from simcore.teaching.live import LiveHtml

if TYPE_CHECKING:
    from simcore.teaching.handout import Takeaway
    from simcore.teaching.lesson import Lesson
    from simcore.teaching.screen import Screen

T = TypeVar("T")
Part = Callable[["Page"], object]
Box = AbstractContextManager[Any]
DATASET = Setting(1, inputs.REPLICATE)


class Tab:
    def __init__(self, label: str, draw: Part, live: bool = True, published: bool = True, **settings: Setting) -> None:
        """`live` is whether the live controls apply to it, and `settings` are those that only it uses."""
        self.label, self.draw, self.live, self.published, self.settings = label, draw, live, published, settings


class Page(ABC):
    lesson: "Lesson"
    study: Any
    panels: Sequence[str] = ()  # those to draw, by default as many as fit
    has_server = False

    @abstractmethod
    def __getitem__(self, name: str) -> Any:
        """A setting's value."""

    @property
    @abstractmethod
    def guided(self) -> bool:
        """Whether a step's question or answer is in sight."""

    @property
    @abstractmethod
    def screen(self) -> "Screen": ...

    @abstractmethod
    def compute(self, function: Callable[..., T], *arguments: Any, slow: bool = False, key: Hashable = None) -> T:
        """`function(*arguments)`, remembered, and so not to be changed. `key` stands in for the arguments."""

    @property
    def position(self) -> dict[str, Any]:
        """The live controls' values."""
        return {name: self[name] for name in self.lesson.live}

    @property
    def here(self) -> Any:
        """The study at the present position of the live controls."""
        asked = {name: self[name] for name in self.lesson.live if name in self.study.settings()}
        return self.lesson.narrowed(self.study, self.lesson.defaults | asked)

    def at_position(self, function: Callable[..., T]) -> T:
        """For a function of the lesson, its study, its screen and the live controls' values."""
        key = self.lesson, self.study, self.panels, *self.position.values()
        return self.compute(function, self.lesson, self.study, self.screen, self.position, key=key)

    def intervals(self, key: str) -> None:
        """Each panel's score and intervals."""
        spec, data = self.screen.intervals_chart()
        self.live(self.screen.scores, f"{key}-scores")
        self.chart(spec, "Each panel's intervals against its truth.", **data)

    @abstractmethod
    def prose(self, text: str) -> None:
        """Our own Markdown, never a user's. Each [[term]] links to the glossary."""

    @abstractmethod
    def caption(self, text: str) -> None: ...

    @abstractmethod
    def html(self, html: str) -> None:
        """Without SVG."""

    @abstractmethod
    def live(self, html: LiveHtml | Markup, key: str) -> None:
        """HTML that follows the live controls, or that has SVG."""

    @abstractmethod
    def chart(self, spec: Spec, alt: str, **datasets: bytes) -> None: ...

    @abstractmethod
    def columns(self, *widths: float) -> Sequence[Box]: ...

    @abstractmethod
    def box(self, key: str) -> Box:
        """For a style sheet, which knows it as .st-key-KEY."""

    @abstractmethod
    def row(self) -> Box:
        """Small things side by side."""

    @abstractmethod
    def folded(self, label: str) -> Box: ...

    @abstractmethod
    def controls(self) -> None:
        """The live slider and tick boxes."""

    @abstractmethod
    def predictions(self, options: Sequence[str]) -> None:
        """A button for each. It reveals the step's answer, and becomes the setting `guess`."""

    @abstractmethod
    def choice(self, name: str, label: str, options: Mapping[Any, str]) -> Any:
        """Radio buttons for a tab's setting. Returns its value, or the first option if that is not on offer."""

    def scale(self, name: str, label: str, stops: Sequence[float]) -> Any:
        """A slider for a tab's setting, whose value it returns. A published file has a radio button for each stop."""
        return self.choice(name, label, {stop: f"{stop:g}" for stop in stops})

    @abstractmethod
    def toggle(self, name: str, label: str) -> None: ...

    @abstractmethod
    def take_away(self, taken: "Takeaway", name: str) -> None:
        """The code for a study, and with a server its files too."""

    @abstractmethod
    def exercises(self) -> None:
        """The lesson's practice questions."""

    @abstractmethod
    def slider(self, name: str, *published: float) -> None:
        """For a setting of the study. A published file offers its present value and these, or else leaves it out."""

    # The rest need the server, so a published file leaves them out. Put words about them under `if page.has_server`.

    def offer_to_publish(self) -> None:
        return None

    def members(self, name: str, options: Sequence[str]) -> None:
        """A tick box for each value that a list setting may hold."""
        return None

    def button(self, label: str, **settings: object) -> None:
        return None

    def dataset_chooser(self) -> None:
        """For a setting `dataset`, which is DATASET."""
        return None

    def download(self, label: str, name: str, table: Any, rows: int = 0, slow: bool = True) -> None:
        """CSV of a table, or of what a picklable function returns. Give the `rows` of one that can be long."""
        return None
