import re

from playwright.sync_api import expect

from tests.browser.actions import first_screen_bottom, hold_slider_at, pictures, scrolls_sideways


def test_only_breaking_both_models_fails_and_it_fails_harder_as_n_grows(server, visit):
    page = visit(f"{server.url}/double-robust")
    conclusion = page.locator(".nl-conclusion")
    page.get_by_role("checkbox", name="Break the propensity model").check()
    expect(conclusion).to_contain_text("One right model is enough")
    page.get_by_role("checkbox", name="Break the outcome model").check()
    expect(conclusion).to_contain_text("both fail")
    before = pictures(page)[:3]
    hold_slider_at(page, 1)
    assert all(old != new for old, new in zip(before, pictures(page), strict=False))
    expect(page.locator(".failing strong")).to_have_text(["0%", "0%"])
    expect(page.locator('[data-scenario="wrong-wrong"] .failing')).to_have_count(2)
    page.mouse.up()
    expect(page).to_have_url(re.compile("propensity_wrong=true&outcome_wrong=true&n=1000000"))
    assert first_screen_bottom(page) <= 720


def test_a_button_moves_the_live_controls_to_the_narrow_intervals(server, visit):
    page = visit(f"{server.url}/double-robust", 360, 740)
    page.get_by_role("button", name="too narrow").click()
    expect(page.locator(".nl-conclusion")).to_contain_text(re.compile("n = 5,000.*too narrow"))
    assert not scrolls_sideways(page)
