"""The command `publish`."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import click

from simcore.core.inputs import InputError, quote
from simcore.teaching import catalogue

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True, metavar="LESSON [--SETTING VALUE]...")
@click.option("--out", metavar="PATH", required=True, type=Path, help="An HTML file, or for several lessons a folder.")
@click.option("--graph", metavar="FILE", type=click.File("rb"), help="A graph, for a lesson that takes one.")
@click.option("--class", "class_list", metavar="LIST", type=FILE, help="Publish an assignment for these students.")
@click.option("--secret", metavar="S", help="What the assignment's questions follow from.  [default: one kept for you]")
def publish(
    words: Sequence[str], out: Path, graph: BinaryIO | None, class_list: Path | None, secret: str | None
) -> None:
    """A lesson as one HTML file that needs no server, or several as a static site.

    LESSON is a name, a lesson file, a folder of them, or `all`. One lesson takes the settings of its link, such as
    --seed 7 --n 2500.
    """
    from simcore.graphs.source import LARGEST_FILE, decode
    from simcore.publishing import files
    from simcore.teaching.homework import assignment

    place, settings = _read(words)
    if graph:
        settings["graph"] = decode(graph.read(LARGEST_FILE + 1), graph.name)
    if secret is not None and not class_list:
        raise InputError("--secret is for an assignment. Give its students with --class.")
    lessons, note = catalogue.all_at(place), ""
    if place.lower() == "all" or (Path(place).is_dir() and place not in catalogue.lessons()):
        if settings or class_list:
            raise InputError("Settings and --class are for one lesson. Publish that lesson by itself.")
        if out.suffix.lower() in (".html", ".htm") or out.is_file():
            raise InputError(f"Several lessons make a site, so --out must be a folder, not {quote(str(out))}.")
        files.save({out / path: text for path, text in files.site(lessons).items()})
        out /= "index.html"
    else:
        (lesson,) = lessons
        out = out if out.suffix and not out.is_dir() else out / f"{lesson.name}.html"
        if class_list and settings:
            raise InputError("An assignment takes no settings: each student's questions have their own.")
        if class_list:
            html, note = assignment.publish(lesson, class_list, secret)
        else:
            html = files.one_file(lesson, files.checked(lesson, settings))
        files.save({out: html})
    click.echo(f"Wrote {out}. {note}".strip(), err=True)


def _read(words: Sequence[str]) -> tuple[str, dict[str, str]]:
    """The lesson, and the options that are its settings."""
    places, settings, rest = [], {}, iter(words)
    for word in rest:
        if not word.startswith("--"):
            places.append(word)
            continue
        name, equals, value = word[2:].partition("=")
        value = value if equals else next(rest, "--")
        if value.startswith("--"):
            raise InputError(f"{quote(word)} needs a value, such as a number, or true.")
        settings[name.replace("-", "_")] = value
    if len(places) != 1:
        raise InputError(f"Name one lesson, one folder or `all`, not {quote(' '.join(places))}.")
    return places[0], settings
