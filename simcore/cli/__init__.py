"""The `nuisance-lab` command. Each subcommand imports its libraries only when it runs."""

import io
import sys
from collections.abc import Sequence

import click

from simcore.cli.dashboard import serve, use_lessons
from simcore.cli.homework import exercises, mark
from simcore.cli.new_lesson import new_lesson
from simcore.cli.publish import publish
from simcore.core.inputs import InputError
from simcore.teaching import catalogue
from simcore.teaching.command import StudyCommand


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--port", metavar="P", help="The dashboard's port.  [default: 8501, or the next free one]")
@click.option("--address", metavar="A", help="The address to listen on.  [default: 127.0.0.1; in the image, 0.0.0.0]")
@click.option("--lessons", metavar="FOLDER", help="A folder of lesson files, to have beside our lessons.")
@click.version_option(package_name="nuisance-lab")
@click.pass_context
def command(context: click.Context, port: str | None, address: str | None, lessons: str | None) -> None:
    """See why causal estimates fail. With no command, start the dashboard."""
    if lessons is not None:
        use_lessons(lessons)
    if context.invoked_subcommand is None:
        serve(address, port)


command.add_command(exercises)
command.add_command(mark)


def _commands_of(folder: str) -> list[click.Command]:
    """A folder's command.py lists them without loading its study. A lesson that has none gets its study's."""
    if listed := getattr(catalogue.part(folder, "command"), "COMMANDS", None):
        return listed
    lesson = catalogue.lesson_in(folder)
    return [StudyCommand(lesson.name, lambda: lesson.study, f"{lesson.title}.\n\n{lesson.story}")] if lesson else []


command.add_command(new_lesson)
command.add_command(publish)
for folder in catalogue.folders():
    for each in _commands_of(folder):
        command.add_command(each)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status: 2 for bad input, 130 for Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # The same bytes on every system. Windows would redirect in a code page that lacks "→" and most alphabets.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        return command.main(arguments, prog_name="nuisance-lab", standalone_mode=False) or 0
    except (InputError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else error
        print(f"nuisance-lab: {message}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"nuisance-lab: {error}", file=sys.stderr)
        return 1
    except click.Abort:
        return 130
