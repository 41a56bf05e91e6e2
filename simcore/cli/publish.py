"""The command `publish`."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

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
    place, settings = _read(words)
    if secret is not None and not class_list:
        raise InputError("--secret is for an assignment. Give its students with --class.")
    if class_list and (settings or graph):
        raise InputError("An assignment takes no settings: each student's questions have their own.")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would spin on a core that we need
    if not class_list:
        from simcore.publishing.vega_bundle import vega

        threading.Thread(target=vega, daemon=True).start()

    from simcore.graphs.source import LARGEST_FILE, decode
    from simcore.publishing import files
    from simcore.teaching.homework import assignment

    if graph:
        settings["graph"] = decode(graph.read(LARGEST_FILE + 1), graph.name)
    note = ""
    if catalogue.are_several(place):
        if settings or class_list:
            raise InputError("Settings and --class are for one lesson. Publish that lesson by itself.")
        if out.suffix.lower() in (".html", ".htm") or out.is_file():
            raise InputError(f"Several lessons make a site, so --out must be a folder, not {quote(str(out))}.")
        with _other_core() as start:
            files.save({out / path: text for path, text in files.site(catalogue.all_at(place), start).items()})
        out /= "index.html"
    else:
        lesson = catalogue.one_at(place)
        if out.is_dir() or not out.suffix:
            out /= f"{lesson.name}{'-assignment' if class_list else ''}.html"
        files.check_places([out])  # before an assignment's key is stored
        if class_list:
            html, note = assignment.publish(lesson, class_list, secret)
        else:
            values = files.checked(lesson, settings)
            with _other_core() as start:
                html = files.one_file(lesson, values, start=start)
        files.save({out: html})
    click.echo(f"Wrote {out}\n{note}".strip(), err=True)


@contextmanager
def _other_core() -> Iterator[Callable[..., Callable[[], Any]]]:
    """Until they are cached, the questions take as long as the lesson. Ctrl-C is ours alone."""
    with multiprocessing.Pool(1, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield lambda function, *arguments: pool.apply_async(function, arguments).get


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
