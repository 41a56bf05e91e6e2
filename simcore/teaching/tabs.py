"""The tabs that every lesson has."""

from simcore.teaching import handout
from simcore.teaching.lesson import Lesson
from simcore.teaching.page import Page, Tab


def tabs_of(lesson: Lesson) -> dict[str, Tab]:
    """By their names in links."""
    found = dict(lesson.tabs or {"numbers": Tab("All the numbers", numbers)})
    if lesson.exercises:
        found["exercises"] = Tab("Exercises", lambda page: page.exercises(), live=False)
    return found | {"take": Tab("Take it away", take_away)}


def numbers(page: Page) -> None:
    name, slider, here = page.lesson.name, page.lesson.slider.setting, page.here
    page.html(page.at_position(handout.numbers))
    with page.row():
        page.download(f"Download for every {slider}", f"{name}-summary", page.screen.summary, slow=False)
        page.download("Download each replicate", f"{name}-estimates", here.estimates, here.estimate_rows)


def take_away(page: Page) -> None:
    page.offer_to_publish()
    page.take_away(page.at_position(handout.of_screen), page.lesson.name)
