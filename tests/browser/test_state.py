"""The address, the controls and the messages say what is so: across Back, a restart and a refusal."""

import re
import sys
import tomllib
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests import harness
from tests.browser import haste
from tests.browser.actions import area_of, scrolls_sideways
from tests.tasks import Gate

LINK = "table2?confounded=true&n=2500&seed=77"
CONFIG = tomllib.loads((harness.ROOT / ".streamlit" / "config.toml").read_text("utf-8"))
KEPT_RUNS = CONFIG["global"]["maxCachedMessageAge"]
slow_too = pytest.mark.parametrize("latency", haste.LATENCIES)


def button(page, name):
    return page.get_by_role("button", name=name).first


def tick(page):
    return page.locator(".nl-controls [type=checkbox]").first


def menu(page, name):
    return page.get_by_test_id("stTopNav").get_by_role("link", name=name, exact=True)


def view(page, title):
    """All that a visitor could tell the page by, once it has come."""
    expect(page).to_have_title(f"{title} · Nuisance Lab")
    harness.settle(page)
    expect(page.locator(".nl-notice")).to_have_count(0)
    return page.url, page.locator("h1, .nl-controls .size, .nl-score, .st-key-nl-changes-page").all_inner_texts()


def entries(page):
    return page.evaluate("history.length")


def open_settings(page):
    page.get_by_text("Settings", exact=True).click()
    expect(page.get_by_role("spinbutton", name="Seed", exact=True)).to_be_visible()
    harness.settle(page)


@slow_too
@pytest.mark.parametrize("base", ["", "class/lab"])
def test_back_and_forward_return_each_pages_own_view(server, visit, home, base, latency):
    with ExitStack() as stack:
        if base:
            server = stack.enter_context(harness.server(home, STREAMLIT_SERVER_BASE_URL_PATH=base))
        page = haste.delayed(visit(f"{server.url}/{LINK}"), latency)
        seen, at_first = [("Table 2", view(page, "Table 2"))], entries(page)
        for title in ("Double robustness", "Glossary", "Home", "Your graph", "Room"):
            menu(page, title).click()
            seen.append((title, view(page, title)))
            assert "seed" not in page.url
        assert seen[0][1][0] == f"{server.url}/{LINK}"
        assert entries(page) == at_first + 5
        for move, views in (("back", seen[-2::-1]), ("forward", seen[1:])):
            for title, expected in views:
                page.evaluate(f"history.{move}()")
                assert view(page, title) == expected


@slow_too
def test_a_card_and_a_switch_make_one_entry_each_and_a_control_makes_none(server, visit, latency):
    page = haste.delayed(visit(server.url), latency)
    home, at_first = view(page, "Home"), entries(page)
    page.locator(".st-key-nl-card-table2 a").click()
    assert "replicates=auto" in view(page, "Table 2")[0]
    tick(page).click()
    open_settings(page)
    page.get_by_role("tab", name="Why").click()
    expect(page).to_have_url(re.compile("confounded=true.*tab=why"))
    table2 = view(page, "Table 2")
    button(page, "Run these settings with Stan").click()
    exact = view(page, "Exact study")
    assert "exact-study?choice=brought" in exact[0]
    assert entries(page) == at_first + 2
    for steps, title, expected in ((-1, "Table 2", table2), (-1, "Home", home), (2, "Exact study", exact)):
        page.evaluate(f"history.go({steps})")
        assert view(page, title) == expected


def test_a_link_whose_address_gains_settings_is_one_entry(server, visit):
    assert entries(visit(f"{server.url}/table2")) == entries(visit(f"{server.url}/glossary"))


def test_an_answer_that_arrives_after_the_page_was_left_goes_to_no_other_page(server, visit):
    page = haste.delayed(visit(f"{server.url}/{LINK}"), 0)

    def leave_unanswered(leave):
        with haste.answers_held(page):
            tick(page).click()
            page.wait_for_function("network.held.length > 10")
            leave()

    leave_unanswered(menu(page, "Double robustness").click)
    assert "seed" not in view(page, "Double robustness")[0]
    leave_unanswered(lambda: page.evaluate("history.back()"))
    assert view(page, "Table 2")[0] == f"{server.url}/{LINK}".replace("true", "false")
    page.evaluate("history.forward()")
    assert "seed" not in view(page, "Double robustness")[0]


def test_going_back_survives_the_browser_forgetting_that_page_meanwhile(server, visit):
    """It forgets a message after so many runs, the last of which ends here once it has promised to have them."""
    page = haste.delayed(visit(f"{server.url}/{LINK}"), 0)
    table2 = view(page, "Table 2")
    menu(page, "Double robustness").click()
    for _ in range(KEPT_RUNS - 2):
        view(page, "Double robustness")
        before = page.url
        tick(page).click()
        expect(page).not_to_have_url(before)
    view(page, "Double robustness")
    with haste.answers_held(page):
        tick(page).click()
        page.wait_for_function("network.held.length > 10")
        page.evaluate("history.back()")
        expect(page).to_have_url(table2[0])
    assert view(page, "Table 2") == table2


def test_opening_the_settings_before_a_ticks_answer_has_come_keeps_the_tick(server, visit):
    page = haste.delayed(visit(f"{server.url}/{LINK}"), 0)
    with haste.answers_held(page):
        tick(page).click()
        page.wait_for_function("network.held.length > 10")
        page.get_by_text("Settings", exact=True).click()
    expect(page.get_by_role("spinbutton", name="Seed")).to_be_visible()
    assert "confounded=false" in view(page, "Table 2")[0]
    expect(tick(page)).not_to_be_checked()


def connection(page):
    return expect(page.get_by_test_id("stApp"))


# Where the visitor is, what they do, and what the address must then hold.
FIRST_MOVES = {
    "key": ("step=2", lambda page: page.keyboard.press("ArrowRight"), "step=2&shown=true"),
    "tick": ("n=500", lambda page: tick(page).dispatch_event("click"), "confounded=true&n=500"),
    "tab": ("n=500", lambda page: page.get_by_role("tab", name="Why").dispatch_event("click"), "tab=why"),
    "reveal": ("step=2", lambda page: haste.tap(button(page, "Reveal →")), "step=2&shown=true"),
    "draw": ("dataset=4", lambda page: haste.tap(button(page, "Draw another")), "dataset=5"),
    "tap": ("n=500", lambda page: haste.tap(page.get_by_role("tab", name="Why")), "tab=why"),
}


@pytest.mark.parametrize(
    ("moment", "moves"),
    [("down", "key tick tab"), ("unanswered", "key reveal tap"), ("later", "key tick draw")],
)
def test_the_first_key_or_click_after_a_restart_counts_once(visit, home, moment, moves):
    """While the connection is down, Streamlit greys its buttons out, and may cover the page with a message."""
    with harness.server(home) as first:
        pages = {name: haste.delayed(visit(f"{first.url}/table2?{FIRST_MOVES[name][0]}"), 0) for name in moves.split()}
    for name, page in pages.items():
        connection(page).not_to_have_attribute("data-test-connection-state", "CONNECTED")
        if moment == "down":
            FIRST_MOVES[name][1](page)
    with harness.server(home, port=urlsplit(first.url).port), ExitStack() as held:
        for page in pages.values() if moment == "unanswered" else ():
            held.enter_context(haste.answers_held(page))
        for name, page in pages.items():
            connection(page).to_have_attribute("data-test-connection-state", "CONNECTED", timeout=90_000)
            if moment == "later":
                harness.settle(page)
            if moment != "down":
                FIRST_MOVES[name][1](page)
        held.close()
        for name, page in pages.items():
            expect(page).to_have_url(re.compile(FIRST_MOVES[name][2]))
            assert FIRST_MOVES[name][2] in view(page, "Table 2")[0]


def test_a_restart_does_not_bring_back_a_move_that_a_later_one_replaced(visit, home):
    with harness.server(home) as first:
        page = visit(f"{first.url}/double-robust?n=500")
        tick(page).click()
        expect(page).to_have_url(re.compile("propensity_wrong=true"))
        button(page, "Show intervals that are too narrow").click()
        expect(page).to_have_url(re.compile("n=5000"))
    with harness.server(home, port=urlsplit(first.url).port):
        connection(page).to_have_attribute("data-test-connection-state", "CONNECTED", timeout=90_000)
        page.get_by_role("tab", name="Why").click()
        expect(page).to_have_url(re.compile("n=5000.*tab=why"))


@pytest.mark.parametrize("width", [1280, 390])
def test_a_refusal_is_in_sight_beside_its_own_box_and_a_links_is_at_the_top(server, visit, width):
    page = visit(f"{server.url}/table2?replicates=20&colour=red", width)
    assert area_of(page.get_by_role("alert"))["y"] < area_of(page.locator("h1"))["y"]
    open_settings(page)
    for label, typed in (("Replicates", "12.5"), ("Seed", "4.5")):
        box = page.get_by_role("spinbutton", name=label, exact=True)
        box.fill(typed)
        box.evaluate("box => box.scrollIntoView({ block: 'end' })")
        box.press("Enter")
        message = page.get_by_role("alert").filter(has_text=typed)
        expect(message).to_be_in_viewport(ratio=1)
        expect(box).to_be_in_viewport()
        assert abs(area_of(message)["y"] - area_of(box)["y"]) < 80
    box.fill("3")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_have_text([re.compile("12.5")])


def test_a_progress_bar_is_slim_and_leaves_nothing_behind(visit, home, tmp_path):
    gate = Gate(tmp_path / "gate")
    held = "from tests import gated_server; gated_server.main()"
    with harness.server(home, [sys.executable, "-c", held, "--port"], GATE=str(gate.folder)) as server:
        page = visit(f"{server.url}/double-robust?replicates=20")
        page.get_by_role("tab", name="The hard case").click()
        expect(page.get_by_test_id("stProgress")).to_be_in_viewport()
        strip = page.get_by_test_id("stBottom")
        assert area_of(strip)["height"] == area_of(page.get_by_test_id("stProgress"))["height"]
        gate.open()
        harness.settle(page)
        expect(strip).to_be_hidden()


def test_a_chart_has_no_toolbar(server, visit):
    page = visit(f"{server.url}/{LINK}")
    page.locator("canvas").first.hover()
    expect(page.get_by_test_id("stFullScreenFrame").get_by_role("button")).to_have_count(0)


@pytest.mark.parametrize("path", ["table2", "double-robust", "exact-study"])
def test_a_phone_shows_every_tab(server, visit, path):
    page = visit(f"{server.url}/{path}", 360, 740)
    boxes = [area_of(tab) for tab in page.get_by_role("tab").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= 360
    assert not scrolls_sideways(page)


def test_a_tick_is_sent_before_the_click_that_follows_it_at_once(server, visit):
    page = visit(f"{server.url}/table2?n=250")
    button(page, "Guided path").evaluate(
        """async (start) => {
            document.querySelector(".nl-controls [type=checkbox]").click();
            start.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
            await new Promise((done) => setTimeout(done, 10));
            start.click();
        }"""
    )
    button(page, "Leave the path").click()
    expect(tick(page)).to_be_checked()
