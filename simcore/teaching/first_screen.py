"""A lesson's first screen, top to bottom, on and off its guided path. render/web/screen.css lays it out."""

from simcore.render.curves import MEASURES
from simcore.render.html import PARTS
from simcore.teaching.guide import Step, by_link
from simcore.teaching.live import LiveHtml
from simcore.teaching.page import Page
from simcore.teaching.screen import answer_to


def draw(page: Page, picture: bool = True) -> None:
    """While a step's question is open, its options stand where the answer would show."""
    screen = page.screen
    with page.box("nl-screen"):
        page.controls()
        if screen.picture and page.lesson.picture_first:
            with page.box("nl-pair"):
                page.live(screen.picture, "picture")
                with page.box("nl-beside"):
                    page.intervals("first")
        else:
            page.intervals("first")
            if picture and screen.picture:
                page.live(screen.picture, "picture")
        if not page.guided or page["shown"]:
            _curves(page)
        if page.guided:
            _panel(page)
        else:
            page.live(screen.conclusion, "conclusion")


def _curves(page: Page) -> None:
    screen, measures = page.screen, page.lesson.curves
    if measures:
        with page.box("nl-measures"):
            for measure, (spec, data) in zip(measures, screen.measure_charts(measures, page.study.level), strict=True):
                page.chart(spec, f"{MEASURES[measure].title} along the slider. A tab below has it as a table.", **data)
    else:
        with page.box("nl-curves"):
            spec, data = screen.curves_chart()
            page.chart(spec, "Coverage along the slider. A tab below has it as a table.", **data)
            page.caption(screen.curves_legend)


def warm_up(page: Page, step: Step) -> None:
    """For a step that shows a tab in place of the screen."""
    with page.box("nl-warm-up"):
        with page.box("nl-stage"):
            page.lesson.tabs[step.tab].draw(page)
        _panel(page)


def _panel(page: Page) -> None:
    """The step's question and its options, or else its answer."""
    step, numbered = by_link(page.lesson.guide)[page["step"]], sum(not each.tab for each in page.lesson.guide)
    place = "To begin" if step.tab else f"Step {page['step']} of {numbered}"
    with page.box("nl-answer" if page["shown"] else "nl-question"):
        if page["shown"]:
            page.live(_answer(page, step, place), "guide")
        else:
            page.html(PARTS.guide(place, step.question))
            page.predictions(list(step.options))


def _answer(page: Page, step: Step, place: str) -> LiveHtml:
    """It shows only while the controls are where the step put them, so that it never contradicts the picture."""
    lesson, link = page.lesson, page["step"]
    moved = PARTS.guide(place, "You have changed this step's settings. Go back for its answer, or go on.")
    own = lesson.opening | step.settings(revealed=True)
    in_browser = () if step.tab else lesson.live  # a warm-up has no live controls
    if any(page[name] != own[name] for name in lesson.settings if name not in (*in_browser, "replicates", "seed")):
        return LiveHtml.fixed(moved)
    right, meaning = page.compute(answer_to, lesson, link, page.screen, key=(lesson, link, page.study))
    guess = page["guess"]
    verdict = "" if not guess else "You were right." if guess == right else f"You said “{guess}”."
    at = {name: own[name] for name in in_browser}
    return LiveHtml.of(list(at), {tuple(at.values()): PARTS.guide(place, meaning, verdict)}, moved)
