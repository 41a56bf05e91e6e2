import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests import harness
from tests.browser.actions import downloaded, first_screen_bottom, pictures, scrolls_sideways


@pytest.mark.parametrize("lesson", ["table2", "double-robust"])
@pytest.mark.parametrize("lecture", ["false", "true"])
def test_a_clicker_walks_the_guided_path_and_every_step_fits_the_projector(server, visit, lesson, lecture):
    page = visit(f"{server.url}/{lesson}?lecture={lecture}")
    page.get_by_role("button", name="Guided path").click()
    for step in range(1, 7):
        for address, key in ((f"step={step}$", "PageDown"), (f"step={step}&shown=true", "ArrowRight")):
            expect(page).to_have_url(re.compile(address))
            harness.settle(page)
            assert first_screen_bottom(page) <= 720
            page.keyboard.press(key)
    expect(page.get_by_role("button", name="Guided path")).to_be_visible()


def test_a_prediction_is_judged_and_the_student_can_go_back_or_leave(server, visit):
    page = visit(f"{server.url}/table2?step=2", 360, 740)
    page.get_by_role("button", name="Close to 0").click()
    expect(page.locator(".nl-guide")).to_contain_text("You were right")
    expect(page.locator(".nl-controls")).to_contain_text("n = 2,500")
    assert not scrolls_sideways(page)
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".nl-controls")).to_contain_text("n = 100")
    page.get_by_role("button", name="Explore freely").click()
    expect(page).to_have_url(re.compile("confounded=true&n=100$"))


def test_lecture_mode_is_one_viewers_and_its_play_button_sweeps(server, visit):
    page, other = visit(f"{server.url}/table2?lecture=true&n=150000"), visit(f"{server.url}/table2")
    expect(page.get_by_role("tab")).to_have_count(0)
    expect(page.get_by_role("link", name="Home")).to_be_hidden()
    expect(other.get_by_role("link", name="Home")).to_be_visible()
    before = pictures(page)
    page.get_by_role("button", name="Sweep the sample size").click()
    expect(page).to_have_url(re.compile("n=1000000&lecture=true"))
    assert pictures(page) != before
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="Home")).to_be_visible()


def test_the_handout_and_a_figure_download_and_a_term_leads_to_the_glossary(server, visit):
    page = visit(f"{server.url}/double-robust?tab=take")
    assert "<h2>Estimand</h2>" in downloaded(page, "Handout").read_text("utf-8")
    assert downloaded(page, re.compile("^PNG$")).read_bytes().startswith(b"\x89PNG")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="TMLE").click()
    expect(opened.value.get_by_role("status").filter(has_text="Targeted maximum likelihood")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("path", ["table2?reveal=true&seed=x", "table2?step=1&tab=why", "double-robust", "your-graph"])
def test_our_own_markup_has_no_serious_accessibility_fault(server, visit, path, scheme):
    page = visit(f"{server.url}/{path}", color_scheme=scheme)
    found = Axe().run(page, context={"include": ['[class^="nl-"]']}).response
    assert found["passes"]
    serious = [fault for fault in found["violations"] if fault["impact"] in ("serious", "critical")]
    assert [(fault["id"], node["html"][:100]) for fault in serious for node in fault["nodes"]] == []
