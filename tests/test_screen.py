"""What all lessons' screens and guided paths share."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from simcore import Table2
from simcore.teaching import screen
from simcore.teaching.catalogue import find, lessons
from simcore.teaching.guide import by_link
from simcore.teaching.live import LiveHtml
from simcore.teaching.screen import answer_to, first_screen
from simcore.ui import lesson_page
from tests.support import open_page, words

RIGHT = {
    "table2": ["Only X's", "Around half", "Close to 0", "About 90%", "One", "Around half", "Piled on one wrong value"],
    "double-robust": ["About 95%", "About 95%", "Close to 0", "Somewhat lower", "Somewhat lower", *["About 95%"] * 2],
}


@pytest.mark.parametrize("name", lessons())
def test_a_screen_comes_back_from_the_disk_whole_and_holds_the_studys_own_summary(name, monkeypatch):
    lesson = find(name)
    study = lesson.study_for({"replicates": 40})
    first = first_screen(lesson, study)
    assert first == screen._simulated(lesson, study, (), lambda share: None)
    assert first.summary().equals(study.summary())
    monkeypatch.setattr(screen, "_simulated", None)
    assert first_screen(lesson, study) == first
    with pytest.raises(TypeError):
        first_screen(lesson, study, study.panels[:1])


def test_text_that_is_not_markup_stays_text_in_a_live_part():
    live = LiveHtml.of(["n"], {(1,): "<i>"}, "<u>")
    assert (live.at({"n": 1}), live.at({"n": 2})) == ("&lt;i&gt;", "&lt;u&gt;")


@pytest.mark.parametrize("name", RIGHT)
def test_each_steps_result_is_the_one_that_its_words_assume(name):
    lesson = find(name)
    screens = {
        link: first_screen(lesson, lesson.study_for(step.settings(True)))
        for link, step in by_link(lesson.guide).items()
    }
    assert [answer_to(lesson, *each)[0] for each in screens.items()] == RIGHT[name]


def test_a_link_to_a_step_sets_its_controls_and_quotes_the_figure_on_screen():
    page = open_page("table2", step=5, shown="true", seed=6)
    (figure,) = re.findall(r"It rises to (\d+%)", words(page))
    study = Table2(n=2500, confounded=True, outcome_sd=1, replicates=1000, seed=6)
    assert figure == f"{study.summary().coverage[1]:.0%}"
    assert (page.query_params["n"], page.session_state["view.table2"]["outcome_sd"]) == ("2500", 1)


@pytest.mark.parametrize("changed", [{"outcome_sd": 3}, {"controls": "L"}, {"replicates": 5}])
def test_a_step_gives_no_answer_about_another_study_or_from_a_handful_of_datasets(changed):
    text = words(open_page("table2", step=5, shown="true", **changed))
    assert "It rises" not in text
    assert re.search("You have changed|too few fitted", text)


def test_the_path_keeps_the_students_seed_and_gives_their_settings_back():
    def press(label):
        next(button for button in page.button if button.label.startswith(label)).click().run()

    page = open_page("table2", n=150, seed=77, strength=2, replicates=300, tab="exercises")
    address = dict(page.query_params)
    press("Guided path")
    for _ in range(2 * len(RIGHT["table2"])):
        assert page.query_params["seed"] == "77"
        assert "strength" not in page.query_params
        if page.query_params["step"] == "3":
            reloaded = open_page("table2", **page.query_params)
            next(button for button in reloaded.button if button.label == "Leave the path").click().run()
            assert dict(reloaded.query_params) == address
        page.button(key="guide.onward").click().run()
    assert dict(page.query_params) == address


@pytest.mark.parametrize("tab", ["dataset", "why", "error", "published", "numbers", "take"])
def test_lecture_mode_shows_any_tab_with_the_live_controls_and_nothing_else(tab):
    staged, whole = open_page("table2", n=100, lecture="true", show=tab), open_page("table2", n=100, tab=tab)
    assert not staged.tabs
    assert [each.value for each in staged.markdown] == [each.value for each in whole.markdown] != []
    assert "first-scores" not in str([each.proto.id for each in staged.get("bidi_component")])


@pytest.mark.slow
def test_lecture_mode_shows_the_exercises_alone():
    staged = open_page("table2", n=100, lecture="true", show="exercises")
    parts = str([each.proto.id for each in staged.get("bidi_component")])
    assert ("table2.sheet" in parts, "first-scores" in parts) == (True, False)


def test_one_visitors_wait_for_a_screen_does_not_hold_up_anothers(monkeypatch):
    both_waiting = threading.Barrier(2, timeout=10)
    monkeypatch.setattr(lesson_page.LessonPage, "compute", lambda *arguments, **options: both_waiting.wait())
    pages = [object.__new__(lesson_page.LessonPage) for _ in range(2)]
    for page in pages:
        vars(page).update(lesson=find("table2"), study=Table2(), panels=(), _screen=None)
    with ThreadPoolExecutor(2) as visitors:
        assert sorted(visitors.map(lambda page: page.screen, pages)) == [0, 1]
