"""The command `new-lesson`."""

import shlex
from pathlib import Path

import click

from simcore.core.inputs import InputError, quote
from simcore.teaching import catalogue


@click.command("new-lesson")
@click.argument("file", type=Path)
def new_lesson(file: Path) -> None:
    """Write a working lesson file, to edit.

    FILE is its name, such as lessons/coffee.md, which also gives the lesson its address.
    """
    from simcore.render.html import asset
    from simcore.teaching.lesson_file.folder import is_served, named

    if file.is_dir():
        raise InputError(f"{quote(str(file))} is a folder. Name a file in it, such as coffee.md.")
    file = file if file.suffix else file.with_name(f"{file.name}.md")
    if not is_served(file.name):
        raise InputError(f"{quote(file.name)} would not be served. Give it a name like coffee.md.")
    if not (found := named(file, catalogue.reserved())).name:
        raise InputError(found.mistake())
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("x", encoding="utf-8") as out:
            out.write(asset("teaching/lesson_file/example.md"))
    except FileExistsError:
        raise InputError(f"{quote(str(file))} exists already, and is left as it is.") from None
    serve = f"nuisance-lab --lessons {shlex.quote(file.parent.as_posix())}"
    click.echo(f"Wrote {file}. Run `{serve}`, and open /{found.name}.", err=True)
