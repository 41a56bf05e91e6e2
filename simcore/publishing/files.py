"""One lesson as one file, or several as a site."""

import hashlib
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from simcore.core import inputs
from simcore.graphs.diagram import Diagram
from simcore.graphs.writer import write_graph
from simcore.publishing import assets
from simcore.publishing.contents import contents
from simcore.render.html import asset, document, macros
from simcore.teaching import catalogue
from simcore.teaching.homework import practice
from simcore.teaching.lesson import Lesson, Values
from simcore.teaching.screen import thumbnail
from simcore.teaching.tabs import tabs_of

TEMPLATE = macros("publishing/pages.html")
OURS = b'<meta name="generator" content="Nuisance Lab">'
ASSETS = ("nuisance-lab.css", "nuisance-lab.js")
SITE_TITLE = "Watch a causal estimate fail"
Start = Callable[..., Callable[[], Any]]  # takes a function and its arguments, and gives a way to get the result


def _body(lesson: Lesson, recorded: str, questions: bytes, links: Sequence[tuple[str, str]] = ()) -> Markup:
    large = Markup(asset("render/web/lecture.css"))
    return TEMPLATE.lesson(lesson, recorded, b64encode(questions).decode(), large, links)


def one_file(lesson: Lesson, values: Values, panels: Sequence[str] = (), start: Start = partial) -> str:
    questions = start(practice.payload, lesson)
    body = _body(lesson, contents(lesson, values, panels), questions())
    return str(document(lesson.title, body, Markup(assets.style()), Markup(assets.script(packed=True))))


def site(lessons: Sequence[Lesson], start: Start = partial) -> dict[str, str]:
    """Each file by its path. Every link is relative, so that the folder works from anywhere."""
    questions = [start(practice.payload, lesson) for lesson in lessons]
    recorded = [contents(lesson, {}) for lesson in lessons]
    files = {f"assets/{name}": text for name, text in zip(ASSETS, (assets.style(), assets.script()), strict=True)}
    style, script = [f"{path}?{hashlib.sha256(text.encode()).hexdigest()[:8]}" for path, text in files.items()]
    links = [(lesson.title, f"{quote(lesson.name)}.html") for lesson in lessons]
    for i, lesson in enumerate(lessons):
        body = _body(lesson, recorded[i], questions[i](), links[i : i + 2])
        files[f"{lesson.name}.html"] = document(lesson.title, body, style, script, linked=True)
    cards = [(lesson, address, thumbnail(lesson)) for lesson, (_, address) in zip(lessons, links, strict=True)]
    return files | {"index.html": document(SITE_TITLE, TEMPLATE.index(SITE_TITLE, cards), style, linked=True)}


def save(files: Mapping[Path, str]) -> None:
    check_places(files)
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8", newline="\n")


def check_places(paths: Iterable[Path]) -> None:
    """A page replaces only one that we made."""
    for path in paths:
        if path.is_dir():
            raise inputs.InputError(f"{inputs.quote(str(path))} is a folder. Name a file, such as lesson.html.")
        if path.is_file() and path.name not in ASSETS and _is_another(path):
            raise inputs.InputError(
                f"{inputs.quote(str(path))} exists, and Nuisance Lab did not make it. Move it, or choose another place."
            )


def _is_another(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1000)
    return bool(start) and OURS not in start


def checked(lesson: Lesson, given: Mapping[str, object]) -> Values:
    """Settings by their names in a link."""
    of_tabs = {name: each for tab in tabs_of(lesson).values() if tab.published for name, each in tab.settings.items()}
    rules = {name: each.rule for name, each in (lesson.settings | of_tabs).items()}
    rules["lecture"] = inputs.Flag("lecture")
    known = inputs.Choice(f"A setting of {lesson.name}", list(rules))
    texts = {known(name): write_graph(value) if isinstance(value, Diagram) else value for name, value in given.items()}
    return {name: rules[name](value) for name, value in texts.items()}


@dataclass(frozen=True, repr=False)
class Published:
    """A notebook shows it as a cell's output."""

    title: str
    html: str

    def save(self, path: str | PathLike[str]) -> None:
        save({Path(path): self.html})

    def _repr_html_(self) -> str:
        return str(TEMPLATE.frame(self.title, self.html))


def publish(lesson: str | PathLike[str], **settings: object) -> Published:
    """A lesson's name or file, as a page that needs no server. The settings are those of its link."""
    found = catalogue.one_at(str(lesson))
    return Published(found.title, one_file(found, checked(found, settings)))
