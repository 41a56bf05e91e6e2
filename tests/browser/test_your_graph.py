import re

from playwright.sync_api import expect

from simcore import read_graph
from tests import harness
from tests.browser.actions import downloaded, first_screen_bottom, scrolls_sideways

AWKWARD = r'"<b>x</b>" [e]; "=1+1" [o]; "a\"b" [a]; "*x*"; "<b>x</b>" <- "*x*" -> "=1+1" <- "a\"b"'


def node(page, name):
    return page.locator(".nl-editor").get_by_role("button", name=re.compile(f"^{re.escape(name)}, "))


def box(page):
    return page.get_by_role("textbox", name="dagitty text")


def enter(page, text):
    box(page).fill(text)
    box(page).press("Control+Enter")


def pick(page, tool):
    page.locator(".st-key-graph-tool").get_by_text(tool).click()
    harness.settle(page)


def test_a_click_adjusts_and_the_text_verdict_and_link_follow(server, visit):
    page = visit(f"{server.url}/your-graph?example=omitted")
    assert first_screen_bottom(page) <= 720
    expect(page.locator(".arrow.bias")).to_have_count(2)
    node(page, "Z").click()
    expect(page.get_by_role("button", name="X: its total effect")).to_be_visible()
    expect(box(page)).to_have_value(re.compile(r"Z \[adjusted"))
    expect(page).to_have_url(re.compile("graph=v1"))
    phone = visit(page.url, 360, 740)
    expect(box(phone)).to_have_value(box(page).input_value())
    assert not scrolls_sideways(phone)
    page.get_by_role("button", name="Undo").click()
    page.locator(".sets").get_by_role("button", name="Z").click()
    expect(page.get_by_role("button", name="X: its total effect")).to_be_visible()


def test_the_picture_can_be_edited_from_the_keyboard_and_saved_and_loaded(server, visit):
    page = visit(f"{server.url}/your-graph?example=mediator")
    page.get_by_role("textbox", name="Add a variable").fill("new one")
    page.keyboard.press("Enter")
    pick(page, "Arrow")
    node(page, "new one").press("Enter")
    node(page, "Y").press("Enter")
    page.get_by_role("button", name="new one → Y").press("Enter")
    harness.settle(page)
    page.get_by_role("textbox", name="Its coefficient").fill("−2")
    page.keyboard.press("Enter")
    expect(box(page)).to_have_value(re.compile(r'"new one" -> Y \[beta=-2\]'))
    before = box(page).input_value()
    node(page, "X").press("ArrowRight")
    expect(box(page)).not_to_have_value(before)
    expect(node(page, "X")).to_be_focused()
    pick(page, "Remove")
    node(page, "Z").press("Enter")
    expect(node(page, "Z")).to_have_count(0)

    saved, other = downloaded(page, "Save"), visit(f"{server.url}/your-graph")
    assert read_graph(saved.read_text()) == read_graph(box(page).input_value())
    other.get_by_test_id("stPopoverButton").filter(has_text="Load").click()
    other.locator("input[type=file]").set_input_files(saved)
    expect(node(other, "new one")).to_be_visible()


def test_a_node_can_be_dragged_without_being_clicked(server, visit):
    page = visit(f"{server.url}/your-graph?example=omitted")
    start = node(page, "Z").bounding_box()
    node(page, "Z").hover()
    page.mouse.down()
    page.mouse.move(start["x"] + 100, start["y"] + 60, steps=4)
    page.mouse.up()
    expect(box(page)).to_have_value(re.compile("bb="))
    assert node(page, "Z").bounding_box()["x"] > start["x"] + 60


def test_a_mistake_keeps_the_text_and_awkward_names_stay_text(server, visit):
    page = visit(f"{server.url}/your-graph")
    enter(page, "X [exposure]\nX -> Y [beta=0,5]")
    expect(page.get_by_role("alert")).to_contain_text("Line 2, column 9")
    expect(box(page)).to_have_value("X [exposure]\nX -> Y [beta=0,5]")
    enter(page, AWKWARD)
    expect(page.locator(".nl-graph text")).to_have_text(["<b>x</b>", "=1+1", 'a"b', "*x*"])
    expect(page.locator(".nl-card").first).to_contain_text("The path <b>x</b> ← *x* → =1+1 is open")
    expect(page.locator(".nl-score b")).to_have_text(["<b>x</b>", 'a"b'])
    expect(page.locator(".nl-table tbody th")).to_have_text(["<b>x</b>", 'a"b'])
