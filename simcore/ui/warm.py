"""Compute each lesson's usual screens and charts before the first visitor arrives."""

import threading
from contextlib import suppress

from simcore.teaching import catalogue
from simcore.teaching.screen import first_screen
from simcore.ui.work import compute


def warm_up() -> None:
    """The server does not wait for it. A visitor who comes sooner shares the work."""
    threading.Thread(target=_compute_screens, daemon=True).start()


def _compute_screens() -> None:
    for lesson in [*catalogue.built_in().values(), *filter(None, (file.lesson for file in catalogue.served()))]:
        for values in (lesson.opening, lesson.defaults):
            with suppress(Exception):  # the lesson's page will meet the same fault, and report it
                study = lesson.study_for(values)
                screen = compute(first_screen, lesson, study, (), slow=study.slow)
                screen.intervals_chart(), screen.curves_chart(), screen.measure_charts(lesson.curves, study.level)
