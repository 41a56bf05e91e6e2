"""A file is for the settings on screen at the click, however new they are."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from simcore.graphs.link import to_link
from tests import harness
from tests.browser import haste
from tests.browser.actions import downloaded
from tests.browser.test_your_graph import SMALL, append, box

pytestmark = pytest.mark.parametrize("latency", haste.LATENCIES)


def button(page, label):
    return page.get_by_role("button", name=label).first


def hasty_file(page, click):
    with page.expect_download() as download:
        click()
    return download.value.path()


def test_lines_just_typed_are_in_each_file_and_each_comes_once(server, visit, latency):
    page = haste.delayed(visit(f"{server.url}/your-graph?tab=take&replicates=20&graph={to_link(SMALL)}"), latency)
    files = []
    page.on("download", lambda file: files.append(file))
    for name, label in (("tea", "Handout (HTML)"), ("jam", "Every replicate (CSV)")):
        append(page, f"{name}_cups -> Y; {name}_cups [adjusted]\n")
        with page.expect_download() as download, haste.answers_held(page):
            haste.double_click(button(page, label), gap=20)
        assert f"{name}_cups" in download.value.path().read_text("utf-8")
        harness.settle(page)

    append(page, "X ->")  # a mistake, so the page loses its buttons
    haste.tap(button(page, "Handout (HTML)"))
    expect(button(page, "Handout (HTML)")).to_have_count(0)
    harness.settle(page)
    box(page).fill(SMALL)
    button_back = button(page, "Every replicate (CSV)")
    page.keyboard.press("Control+Enter")
    hasty_file(page, lambda: button_back.press("Enter"))
    assert [file.suggested_filename for file in files] == [
        "your-graph-handout.html",
        *["your-graph-replicates.csv"] * 2,
    ]


def test_a_number_a_tick_or_a_slider_just_changed_is_in_the_file(server, visit, latency):
    page = haste.delayed(visit(f"{server.url}/table2?tab=take&replicates=20", height=2200), latency)
    page.get_by_text("Settings", exact=True).click()
    replicates, csv = page.get_by_role("spinbutton", name="Replicates"), button(page, "Every replicate (CSV)")
    expect(replicates).to_be_visible()
    harness.settle(page)
    replicates.fill("30")
    assert pd.read_csv(hasty_file(page, lambda: csv.press("Space")))["replicate"].nunique() == 30

    slider, tick = page.get_by_role("slider", name="Sample size"), page.locator(".nl-controls [type=checkbox]")
    seed = page.get_by_role("spinbutton", name="Seed")
    for change in (lambda: haste.tap(tick, csv), lambda: haste.tap(slider, csv), lambda: (seed.fill("7"), csv.click())):
        before = downloaded(page, "Every replicate (CSV)").read_bytes()
        harness.settle(page)
        at_once = hasty_file(page, change).read_bytes()
        harness.settle(page)
        assert before != at_once
        assert at_once == downloaded(page, "Every replicate (CSV)").read_bytes()


def test_a_file_named_for_its_dataset_follows_draw_another(server, visit, latency):
    page = haste.delayed(visit(f"{server.url}/table2?tab=dataset&replicates=20", height=2200), latency)
    with page.expect_download() as download:
        haste.tap(button(page, "Draw another"), button(page, "Download this table"))
    assert download.value.suggested_filename == "table2-regression-2.csv"
