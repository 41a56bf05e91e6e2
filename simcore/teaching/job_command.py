"""What the commands that run a job share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from simcore.teaching.command import progress_bar

WORKERS = click.Option(["--workers"], metavar="K", help="Fits to run at once.  [default: one for each core]")


@contextmanager
def job_progress(fits: int) -> Iterator[Callable[[float], object]]:
    try:
        with progress_bar(f"{fits:,} fits") as progress:
            yield progress
    except KeyboardInterrupt:
        click.echo("Stopped. Finished fits are kept, and the same command resumes.", err=True)
        raise
