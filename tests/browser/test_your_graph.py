import re
from hashlib import sha256

import pytest
from playwright.sync_api import expect

from benchmarks.dag import random_graph
from simcore import read_graph
from simcore.graphs.link import to_link
from tests import harness
from tests.browser import haste
from tests.browser.actions import area_of, downloaded, first_screen_bottom, scrolls_sideways

AWKWARD = r'"<b>x</b>" [e]; "=1+1" [o]; "a\"b" [a]; "*x*"; "<b>x</b>" <- "*x*" -> "=1+1" <- "a\"b"'
SMALL = 'X [exposure, pos="0,1"]\nY [outcome, pos="2,1"]\nZ [pos="1,0"]\nZ -> X -> Y\n'


def node(page, name):
    return page.locator(".nl-editor").get_by_role("button", name=re.compile(f"^{re.escape(name)}, "))


def box(page):
    return page.get_by_role("textbox", name="dagitty text")


def enter(page, text):
    box(page).fill(text)
    box(page).press("Control+Enter")


def pick(page, tool):
    page.get_by_role("radio", name=tool).check()


def tap(page, target):
    """Press and release in the same instant, with none of Playwright's waiting."""
    area = area_of(target)
    page.touchscreen.tap(area["x"] + area["width"] / 2, area["y"] + area["height"] / 2)


def append(page, line):
    box(page).focus()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(line)


def finish(page):
    page.wait_for_function("document.graphOutbox.actions.length === 0")
    harness.settle(page)


@pytest.fixture(params=haste.LATENCIES, ids=["at once", "300 ms away"])
def hurried(request, server, visit):
    """A touch screen on a small graph, with that much latency in each round trip."""
    page = visit(f"{server.url}/your-graph?graph={to_link(SMALL)}", has_touch=True)
    haste.delayed(page, request.param)
    expect(node(page, "Z")).to_be_visible()
    return page


def test_a_click_adjusts_and_the_text_verdict_and_link_follow(server, visit):
    page = visit(f"{server.url}/your-graph?example=omitted")
    assert first_screen_bottom(page) <= 720
    expect(page.locator(".arrow.bias")).to_have_count(2)
    node(page, "Z").click()
    expect(page.get_by_role("button", name="X: its total effect")).to_be_visible()
    expect(box(page)).to_have_value(re.compile(r"Z \[adjusted"))
    expect(page).to_have_url(re.compile("graph=v1"))
    phone = visit(page.url, 360, 740)
    for each in (page, phone):
        expect(each.locator(".nl-story")).to_contain_text("Click Z to adjust for it")
    for tool in phone.locator(".st-key-nl-first-screen :is(label, select, button):visible").all():
        area = area_of(tool)
        assert area["x"] + area["width"] <= 360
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
    with other.expect_file_chooser() as chooser:
        other.get_by_role("button", name="Load", exact=True).click()
    chooser.value.set_files(saved)
    expect(node(other, "new one")).to_be_visible()


def test_a_node_can_be_dragged_without_being_clicked(server, visit):
    page = visit(f"{server.url}/your-graph?example=omitted")
    start = area_of(node(page, "Z"))
    node(page, "Z").hover()
    page.mouse.down()
    page.mouse.move(start["x"] + 100, start["y"] + 60, steps=4)
    page.mouse.up()
    expect(box(page)).to_have_value(re.compile("bb="))
    assert area_of(node(page, "Z"))["x"] > start["x"] + 60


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


def test_a_pasted_graph_without_roles_is_drawn_and_two_clicks_give_them(server, visit):
    page = visit(f"{server.url}/your-graph")
    enter(page, "dagify(yield ~ rain + season, rain ~ season)  # from the field trip")
    expect(page.get_by_role("alert")).to_contain_text("Click the exposure")
    node(page, "rain").click()
    expect(page.get_by_role("alert")).to_contain_text("Click the outcome")
    node(page, "yield").click()
    expect(page.locator(".nl-card.biased")).to_contain_text("rain")
    expect(box(page)).to_have_value(re.compile("from the field trip"))


def test_typing_and_saving_at_once_saves_what_was_typed(hurried):
    page = hurried
    for name in "ABC":
        append(page, f"{name} -> Y  # about {name}\n")
        with page.expect_download() as download:
            tap(page, page.get_by_role("button", name="Save"))
        saved = read_graph(download.value.path().read_text())
        assert (str(saved.links[-1]), saved.comments[-1].text) == (f"{name} → Y", f"about {name}")


def test_a_slow_press_on_save_is_not_lost_to_the_page_moving(server, visit):
    page = visit(f"{server.url}/your-graph")
    box(page).fill(
        SMALL + "".join(f"# {sha256(bytes(i)).hexdigest()}\n" for i in range(300))
    )  # too long for a link: a notice appears
    page.get_by_role("button", name="Save").hover()
    with page.expect_download() as download:
        page.mouse.down()
        page.wait_for_timeout(700)
        page.mouse.up()
    assert len(read_graph(download.value.path().read_text()).comments) == 300


def test_no_click_straight_after_typing_loses_the_text(hurried):
    page = hurried
    for name, target in (("A", page.locator(".nl-card > button")), ("B", page.get_by_role("radio", name="Hide"))):
        append(page, f"{name} -> Y\n")
        tap(page, target)
    append(page, "C -> Y\n")
    tap(page, node(page, "Z"))
    finish(page)
    typed = box(page).input_value()
    assert [link.source for link in read_graph(typed).links] == [*"ZXABC"]
    assert read_graph(typed).having("latent") == ("Z",)

    append(page, "# one")
    page.get_by_role("combobox", name="Start from").select_option("mediator")
    tap(page, page.get_by_role("button", name="Undo"))
    finish(page)
    expect(box(page)).to_have_value(f"{typed}# one")

    append(page, " two")
    tap(page, page.get_by_role("button", name="Undo"))
    page.get_by_role("button", name="Redo").click()
    finish(page)
    page.reload()
    expect(box(page)).to_have_value(f"{typed}# one two")


def test_an_answer_to_earlier_text_leaves_later_typing_alone(hurried):
    page = hurried
    append(page, "A -> Y\n")
    page.keyboard.press("Control+Enter")
    page.keyboard.type("B -> Y")
    expect(node(page, "A")).to_be_visible()
    expect(box(page)).to_have_value(f"{SMALL}A -> Y\nB -> Y")


def test_typing_before_a_click_is_answered_keeps_both(hurried):
    page = hurried
    with haste.answers_held(page):
        tap(page, node(page, "Z"))
        append(page, "A -> Y\n")
        page.keyboard.press("Control+Enter")
        page.keyboard.insert_text("B -> Y  # mine\n")
    expect(node(page, "A")).to_be_visible()
    page.keyboard.press("Control+Enter")
    finish(page)
    graph = read_graph(box(page).input_value())
    assert (graph.having("adjusted"), [link.source for link in graph.links]) == (("Z",), [*"ZXAB"])
    assert graph.comments[0].text == "mine"

    with haste.answers_held(page):
        tap(page, node(page, "Z"))
        append(page, "C ->")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("could not be joined")).to_be_visible()
    expect(box(page)).to_have_value(re.compile("C ->$"))


@pytest.mark.parametrize(("stem", "scrolls"), [("v", False), ("a_rather_long_name_", True)])
def test_a_deep_graph_can_be_tapped_on_a_phone_and_fits_a_projector(server, visit, stem, scrolls):
    names = [f"{stem}{i}" for i in range(9)]
    address = f"{server.url}/your-graph?graph={to_link(' -> '.join(names))}"
    phone = visit(address, 375, 740, has_touch=True)
    assert min(area_of(node(phone, name))["height"] for name in names) >= 24  # WCAG's least target
    assert phone.locator(".nl-editor:has(svg)").evaluate("box => box.scrollWidth > box.clientWidth") == scrolls
    assert not scrolls_sideways(phone)
    node(phone, names[-1]).tap()
    expect(phone.get_by_role("alert")).to_contain_text("Click the outcome")
    assert first_screen_bottom(visit(address)) <= 720


def test_names_and_coefficients_typed_quickly_all_arrive_apart(hurried):
    page = hurried
    page.get_by_role("textbox", name="Add a variable").focus()
    page.keyboard.type("age\nsex\nX\nincome\ndiet", delay=20)
    for arrow, typed in (("Z → X", "7\n−2\n"), ("X → Y", "0.25")):
        page.get_by_role("combobox", name="Arrow").select_option(label=arrow)
        page.get_by_role("textbox", name="Its coefficient").select_text()
        page.keyboard.type(typed, delay=20)
    page.keyboard.press("Tab")
    finish(page)
    graph = read_graph(box(page).input_value())
    assert [v.name for v in graph.variables] == [*"XYZ", "age", "sex", "income", "diet"]
    assert graph.coefficients == (-2, 0.25)


def test_a_click_that_the_network_drops_takes_effect_once(server, visit):
    page = visit(f"{server.url}/your-graph?example=omitted")
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = () => (WebSocket.prototype.send = send);
    }""")
    node(page, "Z").click()
    expect(box(page)).to_have_value(re.compile(r"Z \[adjusted"))
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


@pytest.mark.parametrize(("lecture", "width", "height"), [(False, 1280, 720), (True, 1280, 720), (True, 1024, 768)])
def test_ten_verdicts_are_in_sight_with_one_open(server, visit, lecture, width, height):
    link = to_link(random_graph(1, 14, 30, 10))
    page = visit(f"{server.url}/your-graph?graph={link}&lecture={lecture}", width, height)
    rows = page.locator(".nl-card > button")
    rows.nth(4).click()
    expect(rows.nth(4)).to_have_attribute("aria-expanded", "true")
    for target in (*map(rows.nth, range(10)), page.locator(".nl-card dl")):
        expect(target).to_be_in_viewport(ratio=0.99)
    assert first_screen_bottom(page) <= height


def test_a_graph_can_be_built_from_the_blank_start_and_renamed(server, visit):
    page = visit(f"{server.url}/your-graph")
    page.get_by_role("combobox", name="Start from").select_option(label="A blank start")
    page.get_by_role("textbox", name="Add a variable").fill("Z")
    page.keyboard.press("Enter")
    node(page, "Z").click()
    page.get_by_role("button", name="Z: total effect").click()
    pick(page, "Arrow")
    for name in "ZXZY":
        node(page, name).click()
    pick(page, "Rename")
    for old, typed in (("X", "dropped"), ("Y", "mood"), ("Z", "old age")):
        node(page, old).click()
        expect(page.get_by_role("textbox", name=f"Rename {old}")).to_be_focused()
        page.keyboard.type(typed)
        page.keyboard.press("Escape" if old == "X" else "Enter")
    opened = page.locator('.nl-card > [aria-expanded="true"] b')
    expect(opened).to_have_text("old age")
    graph = read_graph(box(page).input_value())
    assert (graph.terms, list(map(str, graph.links))) == (("X", "old age"), ["old age → X", "old age → mood"])
    page.get_by_role("button", name="Undo").click()
    expect(opened).to_have_text("Z")


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (360, 640)])
def test_a_refusal_is_in_sight_beside_the_picture_until_the_next_action(server, visit, width, height):
    page = visit(f"{server.url}/your-graph?example=omitted", width, height)
    refusal = page.get_by_role("alert")
    for _ in range(2):
        node(page, "X").focus()
        page.locator(".nl-text").scroll_into_view_if_needed()
        page.keyboard.press("Enter")
        expect(refusal).to_contain_text("is the exposure")
        expect(refusal).to_be_in_viewport(ratio=0.99)
        finish(page)
    picture = area_of(page.locator(".nl-editor .nl-graph"))
    assert 0 <= area_of(refusal)["y"] - picture["y"] - picture["height"] < 20
    node(page, "Z").click()
    expect(refusal).to_have_count(0)
