import re

from playwright.sync_api import expect

from tests import harness
from tests.browser.actions import first_screen_bottom, hold_slider_at, pictures, scrolls_sideways


def test_a_drag_to_the_right_makes_the_curves_wiggle_and_the_tick_trades_coverage_for_width(server, visit):
    page = visit(f"{server.url}/learned")
    conclusion, curves = page.locator(".nl-conclusion"), page.locator(".nl-fits").first
    expect(conclusion).to_contain_text("Too stiff")
    before, stiff = pictures(page), curves.inner_html()
    hold_slider_at(page, 1, "Bandwidth")
    expect(page.locator(".nl-controls .size")).to_have_text("bandwidth = 0.002")
    expect(conclusion).to_contain_text("has seen the rows")
    assert curves.inner_html() != stiff
    assert all(old != new for old, new in zip(before, pictures(page), strict=True))
    page.mouse.up()
    page.get_by_role("checkbox", name="Cross-fitting").check()
    expect(conclusion).to_contain_text("has a price")
    expect(curves).to_contain_text("without fold 1")
    expect(page).to_have_url(re.compile("cross_fit=true&bandwidth=0.002"))
    assert first_screen_bottom(page) <= 720


def test_each_tab_opens_on_a_phone(server, visit):
    page = visit(f"{server.url}/learned?replicates=50&bandwidth=0.04", 360, 740)
    for name, words in {
        "Two errors": "At bandwidth 0.04",
        "A larger n": "As n grows",
        "Cross-validation": "Set by Y",
    }.items():
        page.get_by_role("tab", name=name).click()
        expect(page.get_by_text(words)).to_be_visible(timeout=60_000)
        harness.settle(page)
        assert not scrolls_sideways(page)
    page.get_by_role("button", name="Try real learners").click()
    expect(page.get_by_role("heading", name="rescue real learners")).to_be_visible(timeout=60_000)
