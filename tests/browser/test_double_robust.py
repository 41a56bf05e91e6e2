import re

import pytest
from playwright.sync_api import expect

from tests import harness
from tests.browser.actions import first_screen_bottom, hold_slider_at, pictures, scrolls_sideways


def test_only_breaking_both_models_fails_and_it_fails_harder_as_n_grows(server, visit):
    page = visit(f"{server.url}/double-robust")
    conclusion = page.locator(".nl-conclusion")
    page.get_by_role("checkbox", name="Break the propensity model").check()
    expect(conclusion).to_contain_text("One right model is enough")
    page.get_by_role("checkbox", name="Break the outcome model").check()
    expect(conclusion).to_contain_text("both fail")
    before = pictures(page)
    hold_slider_at(page, 1)
    assert all(old != new for old, new in zip(before, pictures(page), strict=True))
    expect(page.locator(".failing strong")).to_have_text(["0%", "0%"])
    expect(page.locator('.nl-board [aria-pressed="true"] .failing')).to_have_count(2)
    page.mouse.up()
    expect(page).to_have_url(re.compile("propensity_wrong=true&outcome_wrong=true&n=1000000"))
    assert first_screen_bottom(page) <= 720


def test_a_button_moves_the_live_controls_to_the_narrow_intervals(server, visit):
    page = visit(f"{server.url}/double-robust", 360, 740)
    page.get_by_role("button", name="too narrow").click()
    expect(page.locator(".nl-conclusion")).to_contain_text(re.compile("n = 5,000.*too narrow"))
    assert not scrolls_sideways(page)


def test_the_scoreboard_gives_nothing_away_and_a_box_of_it_changes_both_charts(server, visit):
    page = visit(f"{server.url}/double-robust")
    boxes, before = page.locator(".nl-board button"), pictures(page)
    assert ["%" in text for text in boxes.all_inner_texts()] == [True, False, False, False]
    boxes.last.click()
    expect(page.locator(".nl-conclusion")).to_contain_text("both fail")
    harness.settle(page)
    assert ["%" in text for text in boxes.all_inner_texts()] == [True, False, False, True]
    assert all(old != new for old, new in zip(before, pictures(page), strict=True))


@pytest.mark.parametrize(
    ("tab", "label", "charts"),
    [("why", "Outcome interaction", 1), ("diagnostics", "Worsen overlap", 2), ("limits", "Add an unmeasured", 1)],
)
def test_a_tabs_slider_changes_pictures_that_are_in_sight_at_the_projector(server, visit, tab, label, charts):
    page = visit(f"{server.url}/double-robust?lecture=true&show={tab}&replicates=50")
    before = pictures(page)
    assert len(before) == charts
    for canvas in page.locator("canvas.marks").all():
        expect(canvas).to_be_in_viewport(ratio=0.99)
    page.get_by_role("slider", name=label).press("End")
    page.wait_for_function(
        "before => [...document.querySelectorAll('canvas.marks')].every((c, i) => c.toDataURL() !== before[i])",
        arg=before,
    )


def test_the_three_intervals_are_in_sight_at_the_projector(server, visit):
    world = "propensity_wrong=true&propensity_interaction=-2&replicates=100"
    page = visit(f"{server.url}/double-robust?lecture=true&interval=bootstrap&{world}")
    expect(page.locator(".nl-conclusion")).to_contain_text(re.compile("with the bootstrap.*22% too narrow"))
    expect(page.locator("canvas.marks")).to_have_count(2)
    for canvas in page.locator("canvas.marks").all():
        expect(canvas).to_be_in_viewport(ratio=0.99)


def test_the_sandwich_is_live_on_the_slider(server, visit):
    world = "propensity_wrong=true&propensity_interaction=-2&n=10000"
    page = visit(f"{server.url}/double-robust?tab=interval&{world}")
    conclusion = page.locator(".st-key-nl-screen .nl-conclusion")
    expect(conclusion).to_contain_text("too narrow")
    page.get_by_role("button", name="Use the sandwich on the first screen").click()
    expect(conclusion).to_contain_text("the right width")
    harness.settle(page)
    page.get_by_role("heading", level=1).scroll_into_view_if_needed()
    hold_slider_at(page, 1)
    expect(conclusion).to_contain_text(re.compile("n = 1,000,000.*the right width"))
    page.mouse.up()
