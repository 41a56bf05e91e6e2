import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from simcore.teaching import catalogue
from simcore.teaching.guide import by_link
from tests import harness
from tests.browser import haste
from tests.browser.actions import downloaded, first_screen_bottom, pictures, score, scrolls_sideways


def guide(page):
    return page.locator(".nl-guide")


@pytest.mark.parametrize("lesson", ["table2", "double-robust"])
@pytest.mark.parametrize(
    ("lecture", "width", "height"), [("false", 1280, 720), ("true", 1280, 720), ("true", 1024, 768)]
)
def test_a_clicker_walks_the_whole_path_and_every_step_fits(server, visit, lesson, lecture, width, height):
    page = visit(f"{server.url}/{lesson}?lecture={lecture}&seed=77", width, height)
    address = page.url
    page.keyboard.press("ArrowRight")
    for step in by_link(catalogue.find(lesson).guide):
        for ending, key in ((f"step={step}$", "PageDown"), (f"step={step}&shown=true", "ArrowRight")):
            expect(page).to_have_url(re.compile(ending))
            harness.settle(page)
            assert first_screen_bottom(page) <= height
            expect(guide(page)).not_to_contain_text("You have changed")
            assert page.locator(".nl-score > span").evaluate_all(
                "all => all.every(s => s.scrollWidth <= s.clientWidth)"
            )
            page.keyboard.press(key)
    expect(page).to_have_url(address)
    page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(re.compile(f"step={step}&shown=true"))


def test_a_prediction_is_judged_and_the_student_can_go_back_or_leave(server, visit):
    page = visit(f"{server.url}/table2?step=2", 360, 740)
    expect(page.get_by_role("button", name="Close to 0")).to_be_in_viewport()
    page.get_by_role("button", name="Close to 0").click()
    expect(guide(page)).to_contain_text("You were right")
    expect(page.locator(".nl-controls")).to_contain_text("n = 2,500")
    assert not scrolls_sideways(page)
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".nl-controls")).to_contain_text("n = 100")
    page.get_by_role("button", name="Leave the path").click()
    expect(page).to_have_url(re.compile("confounded=false&n=100&replicates=auto$"))


def test_a_steps_answer_shows_only_while_the_picture_is_the_steps(server, visit):
    page = haste.delayed(visit(f"{server.url}/table2?step=2&shown=true"), 0)
    with haste.answers_held(page):
        page.get_by_role("checkbox", name="U → Z").uncheck()
        expect(guide(page)).to_contain_text("You have changed")
    page.get_by_role("checkbox", name="U → Z").check()
    expect(guide(page)).to_contain_text(f"It is {score(page, 'Z').inner_text()}")


@pytest.mark.parametrize("latency", haste.LATENCIES)
def test_an_arrow_key_takes_the_step_after_a_click_on_the_slider_or_during_a_sweep(server, visit, latency):
    page = haste.delayed(visit(f"{server.url}/table2?step=1"), latency)
    for control, answer, n in (("[type=range]", "Z's coverage is", "100"), ("button", "It is", "2,500")):
        expect(page.get_by_role("button", name="Reveal")).to_be_visible()
        page.locator(f".nl-controls {control}").click()
        page.keyboard.press("ArrowRight")
        expect(guide(page)).to_contain_text(answer)
        harness.settle(page)
        expect(page.get_by_role("button", name="Sweep")).to_have_text("▶")
        expect(page.locator(".nl-controls .size")).to_have_text(f"n = {n}")
        expect(page.get_by_role("checkbox", name="U → Z")).to_be_checked()
        page.keyboard.press("ArrowRight")


def test_a_sweep_that_was_left_running_does_not_move_the_next_page(server, visit):
    page = visit(server.url)
    page.clock.install()
    page.get_by_role("button", name="Sweep").click()
    page.get_by_role("link", name="Table 2", exact=True).click()
    expect(page.locator(".nl-conclusion")).to_be_visible()
    page.clock.run_for(2000)
    expect(page.locator(".nl-controls")).to_contain_text("n = 100")
    expect(page.locator(".nl-conclusion")).to_contain_text("At n = 100 ")


def test_a_lecturer_shows_a_tab_large_and_the_live_controls_still_drive_it(server, visit):
    page = visit(f"{server.url}/table2?lecture=true")
    page.get_by_role("combobox", name="Show").click()
    page.get_by_role("option", name="Why").click()
    page.get_by_role("checkbox", name="U → Z").check()
    path = page.get_by_text("The path Z ← U → Y is open")
    expect(path).to_be_in_viewport()
    assert path.evaluate("text => parseFloat(getComputedStyle(text).fontSize)") > 20


def test_home_leads_with_a_live_demonstration_and_a_card_opens_its_lesson(server, visit):
    page = visit(server.url)
    before = score(page, "Z").inner_text()
    page.get_by_role("checkbox", name="U → Z").check()
    expect(score(page, "Z")).not_to_have_text(before)
    thumbnails = page.locator(".st-key-nl-cards :is(svg, table)")
    expect(thumbnails).to_have_count(4)
    haste.tap(thumbnails.nth(1))
    expect(page.get_by_role("heading", name="Two models")).to_be_visible()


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
@pytest.mark.parametrize(
    "path", ["", "table2?reveal=true&seed=x", "table2?step=1&tab=why", "double-robust", "your-graph"]
)
def test_our_own_markup_has_no_serious_accessibility_fault(server, visit, path, scheme):
    page = visit(f"{server.url}/{path}", color_scheme=scheme)
    found = Axe().run(page, context={"include": ['[class^="nl-"]']}).response
    assert found["passes"]
    serious = [fault for fault in found["violations"] if fault["impact"] in ("serious", "critical")]
    assert [(fault["id"], node["html"][:100]) for fault in serious for node in fault["nodes"]] == []
