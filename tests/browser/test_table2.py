import re
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from simcore import Table2
from simcore.teaching.lesson import REPLICATES
from simcore.teaching.wording import percent
from tests import harness
from tests.browser import haste
from tests.browser.actions import downloaded, first_screen_bottom, hold_slider_at, pictures, score, scrolls_sideways


def coverage(term, **settings):
    return percent(Table2(**{"replicates": REPLICATES} | settings).summary().set_index("term").coverage[term])


def test_the_checkbox_changes_the_coverage_of_z_and_the_address(server, visit):
    page = visit(f"{server.url}/table2?n=2500")
    expect(score(page, "Z")).to_have_text(coverage("Z", n=2500, confounded=False))
    page.get_by_role("checkbox", name="U → Z").check()
    expect(score(page, "Z")).to_have_text(coverage("Z", n=2500, confounded=True))
    expect(page).to_have_url(re.compile("confounded=true&n=2500"))


def test_the_charts_change_before_the_mouse_is_released(server, visit):
    page = visit(f"{server.url}/table2")
    before = pictures(page)
    hold_slider_at(page, 1)
    assert [old != new for old, new in zip(before, pictures(page), strict=True)] == [True, True]
    expect(page.locator(".nl-conclusion")).to_contain_text("n = 1,000,000")
    assert page.url.endswith("n=100&replicates=auto")
    page.mouse.up()
    expect(page).to_have_url(re.compile("n=1000000"))


def test_quick_key_presses_are_not_undone_by_the_servers_answers(server, visit):
    page = visit(f"{server.url}/table2?replicates=auto")
    for pause in (0, 70, 90, 0, 110, 70):
        page.get_by_role("slider").press("ArrowRight")
        page.wait_for_timeout(pause)
    expect(page).to_have_url(re.compile("n=2500&"))
    expect(page.locator(".nl-controls")).to_contain_text("n = 2,500")


def test_a_deep_link_into_a_cold_server_restores_the_view(visit, home):
    with harness.server(home, [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]) as cold:
        page = visit(f"{cold.url}/table2?confounded=true&n=3000&seed=4&replicates=300&tab=why&term=L")
        expect(page.get_by_role("checkbox", name="U → Z")).to_be_checked()
        expect(score(page, "W")).to_have_text(coverage("W", n=3000, confounded=True, seed=4, replicates=300))
        expect(page.get_by_text("The path L ← U → Y is open")).to_be_visible()
        expect(page.get_by_role("link", name="Home")).to_be_visible()


def test_settings_survive_a_visit_to_another_page(server, visit):
    page = visit(f"{server.url}/table2?n=500")
    page.get_by_text("Settings", exact=True).click()
    page.get_by_role("spinbutton", name="Seed").fill("8")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("seed=8"))
    page.get_by_role("tab", name="How wrong").click()
    expect(page).to_have_url(re.compile("tab=error"))
    address = page.url
    page.get_by_role("link", name="Home").click()
    page.get_by_role("link", name="The Table 2 fallacy").click()
    expect(page).to_have_url(address)
    expect(score(page, "L")).to_have_text(coverage("L", n=500, confounded=False, seed=8))


def test_dropping_the_controls_brings_bias_to_x(server, visit):
    page = visit(f"{server.url}/table2?n=2500&confounded=true&tab=why")
    page.get_by_role("button", name="Drop all four").click()
    for place in ("first-scores", "why-scores"):
        expect(page.locator(f".st-key-{place} strong")).to_have_text(
            [coverage("X", n=2500, confounded=True, controls=[])]
        )


def test_the_rows_download_as_python_gives_them(server, visit):
    page = visit(f"{server.url}/table2?n=250&dataset=3")
    rows = pd.read_csv(downloaded(page, "Download its rows"))
    pd.testing.assert_frame_equal(rows, Table2().dataset(250, False, 3))


@pytest.mark.parametrize("query", ["", "n=50&confounded=true&outcome_sd=3", "n=1000000&strength=10&confounded=true"])
def test_the_first_screen_fits_a_projector(server, visit, query):
    assert first_screen_bottom(visit(f"{server.url}/table2?{query}")) <= 720


@pytest.mark.parametrize("tab", ["dataset", "why", "published"])
def test_a_phone_does_not_scroll_sideways(server, visit, tab):
    assert not scrolls_sideways(visit(f"{server.url}/table2?tab={tab}&reveal=true", 360, 740))


@pytest.mark.parametrize("latency", haste.LATENCIES)
def test_a_seed_just_typed_and_the_dropped_controls_go_to_stan(server, visit, latency):
    page = haste.delayed(visit(f"{server.url}/table2?controls=L,W"), latency)
    page.get_by_text("Settings", exact=True).click()
    page.get_by_role("spinbutton", name="Seed").fill("86")
    haste.tap(page.get_by_role("button", name="Run these settings with Stan"))
    expect(page.get_by_text("replicates at n = 100, seed 86, adjusting for L and W")).to_be_visible()


def test_the_prior_on_the_bias_follows_its_slider_and_the_address_keeps_it(server, visit):
    page = visit(f"{server.url}/table2?confounded=true&lecture=true&show=instead")
    page.get_by_text("A prior on the bias", exact=True).click()
    expect(page.get_by_text("τ is 0.2,")).to_be_visible()
    harness.settle(page)
    page.get_by_role("slider", name="τ").press("ArrowRight")
    expect(page.get_by_text("τ is 0.3,")).to_be_visible()
    expect(page).to_have_url(re.compile("bias_sd=0.3"))


@pytest.mark.parametrize("remedy", ["row", "weighting", "prior", "bias"])
def test_each_remedy_fits_a_projector_and_a_phone(server, visit, remedy):
    address = f"{server.url}/table2?confounded=true&n=100&lecture=true&show=instead&remedy={remedy}"
    assert first_screen_bottom(visit(address)) <= 720
    assert not scrolls_sideways(visit(address, 360, 740))
