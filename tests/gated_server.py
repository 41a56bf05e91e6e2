"""The dashboard, with a hard case and handouts that keep a core busy until the gate in $GATE is opened."""

import os

from simcore import cli
from simcore.lessons.double_robust import hard_case
from simcore.ui import work
from tests.tasks import Gate


def held(function, *arguments, progress):
    Gate(os.environ["GATE"], spins=True)(progress)
    return function(*arguments)


def gated_task(function, arguments, key, *others, task=work.Task, **options):
    if function is hard_case.takeaway or (isinstance(key, bytes) and b"handout" in key.lower()):
        function, arguments = held, (function, *arguments)
    return task(function, arguments, key, *others, **options)


def main():
    work.Task = gated_task
    cli.main()
