"""A lesson is one new folder. These run a real copy of the project that has a dozen."""

import html
import json
import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from simcore.teaching import catalogue
from simcore.teaching.wording import percent
from tests import harness
from tests.browser.actions import downloaded, first_screen_bottom, hold_slider_at, pictures, score, scrolls_sideways
from tests.example import SOURCE, project_with
from tests.support import assert_within_mcse

# No theory and no boxes, and a slider that is not the sample size.
BARE = """
import simcore
from simcore.teaching.lesson import Lesson, Slider

def draw(rng, n): return {"y": rng.normal(size=n)}
def estimate(rows, shift): return {"<b>mean</b>": (rows["y"].mean() + shift, 1 / len(rows["y"]) ** 0.5)}
def truth(): return 0

Shifted = simcore.row_study("Shifted", draw, estimate, truth, shift=(0.1,))
LESSON = Lesson(
    name="NAME", title="Lesson NAME", question="How far?", story="A shifted mean.", study=Shifted,
    slider=Slider((0, 0.00001, 0.1, 1.0), 0.1, "shift"), process="Normal.", estimand="The mean.", methods="The mean.",
)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    others = {f"extra{i}": BARE.replace("NAME", f"extra{i}") for i in range(11 - len(catalogue.built_in()))}
    return project_with(
        tmp_path_factory.mktemp("project"), clusters=SOURCE, draft=BARE.replace('"shift")', '"shfit")'), **others
    )


@pytest.fixture(scope="module")
def server(project):
    with harness.server(project / "cache", cwd=project, PYTHONPATH=str(project)) as running:
        yield running
        assert "Traceback" not in running.log
        assert re.search("draft is left out.*not 'shfit'", running.log)


def python(project, *arguments):
    environment = os.environ | {"PYTHONPATH": str(project)}
    return subprocess.check_output([sys.executable, *arguments], cwd=project, env=environment, text=True)


def test_the_example_is_short_and_its_command_agrees_with_its_theory(project):
    assert len(SOURCE.splitlines()) < 80
    assert re.search(r"clusters +Clusters", python(project, "-m", "simcore", "--help"))
    cells = json.loads(python(project, "-m", "simcore", "clusters", "--replicates", "4000", "--format", "json"))
    assert [(cell["alike"], cell["estimator"]) for cell in cells[:2]] == [(True, "pupils"), (True, "classes")]
    assert cells[0]["expected_coverage"] < 0.8
    assert_within_mcse([c["coverage"] - c["expected_coverage"] for c in cells], [c["coverage_mcse"] for c in cells])


def test_a_change_to_a_lessons_data_file_is_not_answered_from_the_cache(tmp_path):
    source = BARE.replace("return 0", "return float(open(__file__.replace('__init__.py', 'truth.csv')).read())")
    project, biases = project_with(tmp_path, filed=source.replace("NAME", "filed")), []
    for truth in ("0", "5"):
        (project / "simcore" / "lessons" / "filed" / "truth.csv").write_text(truth)
        biases += [json.loads(python(project, "-m", "simcore", "filed", "--format", "json"))[0]["bias"]]
    assert biases[0] - biases[1] == pytest.approx(5)


def test_its_page_handout_and_command_give_the_same_numbers(project, server, visit):
    page = visit(f"{server.url}/clusters?seed=4&effect=2&tab=take")
    assert first_screen_bottom(page) <= 720
    page.get_by_role("checkbox", name="Classmates are alike").check()
    expect(page.locator(".nl-conclusion")).to_contain_text("Coverage is short of 95% for By pupil.")
    handout = downloaded(page, "Handout").read_text("utf-8")
    code, command = map(html.unescape, re.findall("<pre>(.*?)</pre>", handout, re.DOTALL))
    pupils, _ = json.loads(python(project, "-m", "simcore", *command.split()[1:], "--format", "json"))
    expect(score(page, "By pupil")).to_have_text(percent(pupils["coverage"]))
    assert f"{percent(pupils['coverage'])} for By pupil" in handout
    assert f"{pupils['coverage']:.3f}" in python(project, "-c", code)

    page.get_by_role("tab", name="Exercises").click()
    n, size, correlation = map(float, re.findall(r"\d+(?:\.\d+)?", page.locator(".nl-sheet legend").inner_text()))
    page.get_by_label("Your answer").fill(f"{n / (1 + (size - 1) * correlation):.0f}")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Right.", exact=True)).to_be_visible()
    page.get_by_role("button", name="Guided path").click()
    page.get_by_role("button", name="Clearly lower").click()
    expect(page.locator(".nl-guide")).to_contain_text(f"You were right. It is {percent(pupils['coverage'])}")


def test_the_room_opens_a_round_of_it(project, server, visit):
    page = visit(f"{server.url}/room")
    page.get_by_role("combobox", name="Lesson").fill("Clusters")
    page.get_by_role("option", name="Clusters").click()
    page.get_by_text("Classmates are alike", exact=True).click()
    page.get_by_role("button", name="Open a round").click()
    expect(page.get_by_role("heading", name="Round 1: Clusters, n = 500, Classmates are alike on")).to_be_visible()
    draws = "from simcore.room.store import Room; [Room().draw(Room().current(), str(i), '', True) for i in range(40)]"
    python(project, "-c", f"import os; os.environ['NUISANCE_LAB_HOME'] = 'cache'; {draws}")
    page.get_by_role("button", name="Reveal the truth").click()
    expect(page.get_by_text(re.compile(r"The truth is 0.3, and \d+ of 40.* theory expects 76%"))).to_be_visible()


def test_a_lesson_may_have_its_own_slider_and_no_theory(server, visit):
    page = visit(f"{server.url}/extra0")
    before = pictures(page)
    for share, reading, failing in ((0.33, "shift = 0.00001", 0), (1, "shift = 1", 1)):
        hold_slider_at(page, share, "Shift")
        expect(page.locator(".nl-controls .size")).to_have_text(reading)
        expect(page.locator(".nl-conclusion")).to_contain_text(f"At {reading} it is")
        expect(page.locator(".nl-score.failing")).to_have_count(failing)
        assert all(old != new for old, new in zip(before, pictures(page), strict=True))
        page.mouse.up()
    expect(page).to_have_url(re.compile("shift=1.0"))
    expect(page.locator(".nl-score b")).to_have_text("<b>mean</b>")
    expect(page.get_by_text("Lines: theory")).to_have_count(0)


def test_with_a_dozen_lessons_the_bar_holds_a_menu_and_home_a_card_for_each(server, visit):
    page = visit(server.url, 1024, 768)
    expect(page.locator(".st-key-nl-cards :is(svg, table)")).to_have_count(12)
    bar = page.get_by_test_id("stHeader")
    expect(bar.get_by_role("link")).to_have_text(["Home", "Exact study", "Real learners", "Room", "Glossary"])
    assert not scrolls_sideways(page)
    bar.get_by_test_id("stTopNavSection").last.click()
    page.get_by_test_id("stTopNavDropdownLink").filter(has_text="Clusters").click()
    expect(page.get_by_role("heading", name="Are a thousand pupils")).to_be_visible()
