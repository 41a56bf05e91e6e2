import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pandas as pd
import pytest
from playwright.sync_api import expect

from simcore import Table2
from simcore.room.store import Room
from tests import harness
from tests.browser.actions import downloaded, scrolls_sideways
from tests.browser.haste import LATENCIES, answers_held, delayed, double_click, tap, whole_answer_held
from tests.support import plan_of
from tests.test_stored_damage import spoil

KEY = "a key for the test"


@pytest.fixture
def url(home):
    """The room of a server that has a host key."""
    with harness.server(home, NUISANCE_LAB_HOST_KEY=KEY) as server:
        yield f"{server.url}/room"
        assert "Traceback" not in server.log


def hosting(page):
    harness.become_host(page, KEY)
    expect(button(page, "Open a round")).to_be_visible()
    harness.settle(page)
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def open_round(n):
    Room().open(plan_of(Table2(n=n, confounded=True), "Z"))


def test_a_host_and_two_students_play_a_round_across_a_restart(visit, home):
    port = harness.free_port()
    with harness.server(home, port=port, NUISANCE_LAB_HOST_KEY=KEY) as server:
        host = visit(f"{server.url}/table2?n=10000&confounded=true")
        first, second = (visit(f"{server.url}/room", 360, 740) for _ in range(2))
        host.get_by_role("link", name="Room").click()
        harness.become_host(host, KEY)
        for address in ("localhost", "192.0.2.7"):
            expect(host.locator(".nl-join")).to_have_count(0)
            host.get_by_role("textbox", name="address").fill(address)
            host.get_by_role("button", name="Confirm the address").click()
            harness.settle(host)
        expect(host.locator(".nl-join b")).to_have_text(f"http://192.0.2.7:{port}/room")
        host.get_by_role("button", name="Open a round").click()
        expect(host.get_by_role("heading", name="n = 10,000, U → Z on")).to_be_visible()

        first.get_by_role("textbox", name="Nickname").fill("<b>*me*</b>")
        first.get_by_role("button", name="Yes, it will").click()
        second.get_by_role("button", name="No, it will miss").click()
        expect(host.get_by_text("2 intervals for Z")).to_be_visible()
        own = first.locator(".nl-table").inner_text()
        assert own != second.locator(".nl-table").inner_text()
        first.reload()
        expect(first.locator(".nl-table")).to_have_text(own, use_inner_text=True)
        assert not any(re.search("Truth|missed|Reveal", page.inner_text("body")) for page in (first, second))
        host.get_by_text("Nicknames").click()
        expect(host.get_by_text("<b>*me*</b>")).to_be_visible()
        so_far = pd.read_csv(downloaded(host, re.compile("^Download$")))
        assert (len(so_far), "truth" in so_far) == (10, False)
        assert KEY not in host.url + host.content()

        host.get_by_role("button", name="Reveal the truth").click()
        expect(host.get_by_text("Predictions against outcomes").first).to_be_visible()
        expect(first.get_by_role("columnheader", name="Truth")).to_be_visible()
        assert not scrolls_sideways(first)

    with harness.server(home, port=port, NUISANCE_LAB_HOST_KEY=KEY):
        for page in (first, host):
            page.reload()
        expect(first.get_by_text("You predicted that your interval for Z would contain")).to_be_visible()
        harness.become_host(host, KEY)
        table = pd.read_csv(downloaded(host, re.compile("^Download$")))
        assert (len(table), set(table.query("term == 'Z'").truth)) == (10, {0})
        host.get_by_role("button", name="Open a round").click()
        expect(first.get_by_role("textbox", name="Nickname")).to_have_value("<b>*me*</b>")
        host.get_by_role("button", name="Reveal the truth").click()
        expect(host.get_by_role("region", name="Rounds compared").locator("tbody tr")).to_have_count(2)
        host.get_by_role("button", name="Delete").last.click()
        host.get_by_role("button", name="Delete for good").click()
        expect(host.get_by_role("region", name="Rounds compared").locator("tbody tr")).to_have_count(1)


@pytest.mark.parametrize("latency", LATENCIES)
def test_one_round_opens_with_what_was_just_chosen_however_often_the_host_clicks(url, visit, latency):
    host, other = (hosting(delayed(visit(url), latency)) for _ in range(2))
    host.get_by_role("textbox", name="address").fill("192.0.2.7")
    tap(button(host, "Confirm the address"))
    expect(host.locator(".nl-join b")).to_contain_text("192.0.2.7")

    choose(host, "Sample size", "250")
    choose(host, "Predict for", "L")
    tap(host.get_by_text("U → Z", exact=True), button(host, "Open a round"), button(host, "Open a round"))
    for page in (host, other):
        expect(page.get_by_role("heading", name="Round 1: Table 2, n = 250, U → Z on")).to_be_visible()
    button(host, "Open a round").click()  # the second half of a slow double click
    expect(host.get_by_text("Round 1 is already open")).to_be_visible()

    choose(host, "Lesson", "Double robustness")
    tap(button(host, "Open a round"))
    expect(other.get_by_role("heading", name="Round 2: Double robustness")).to_be_visible()
    for page in (host, other):
        harness.settle(page)
    tap(host.get_by_text("Break the outcome model"))
    tap(button(host, "Open a round"), button(other, "Open a round"))
    for page in (host, other):
        expect(page.get_by_role("heading", name="Round 3")).to_be_visible()
        harness.settle(page)
    assert [(each.id, each.plan.focus) for each in Room().rounds()][1:] == [(2, "aipw"), (1, "L")]


def test_a_late_answer_from_the_server_does_not_undo_a_newer_choice(url, visit):
    host = hosting(delayed(visit(url), 0))
    choose(host, "Lesson", "Double robustness")
    first, second = (host.get_by_text(f"Break the {model} model") for model in ("propensity", "outcome"))
    expect(second).to_be_visible()
    harness.settle(host)
    with answers_held(host) as deliver:
        first.click()
        late = whole_answer_held(host)
        second.click()
        deliver(late)
        host.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        button(host, "Open a round").click()
    expect(host.get_by_role("heading", name="Round 1")).to_contain_text("propensity wrong, outcome wrong")


@pytest.mark.parametrize("latency", LATENCIES)
def test_a_student_keeps_a_superseded_round_and_gets_its_verdict_with_the_next_reveal(url, visit, latency):
    open_round(2500)
    host, student = hosting(visit(url)), delayed(visit(url, 360, 740), latency)
    student.get_by_role("textbox", name="Nickname").fill("quick")
    tap(button(student, "Yes, it will"))
    expect(host.get_by_text("1 interval for Z")).to_be_visible()
    button(host, "Open a round").click()
    expect(student.get_by_role("heading", name="Round 2")).to_be_visible()
    expect(student.get_by_text("Round 1 (Table 2, n = ")).to_contain_text("Wait for the host")
    button(host, "Reveal the truth of rounds 1 and 2").click()
    expect(student.get_by_text("Round 1 (Table 2, n = ")).to_contain_text("so you were")
    assert [draw.nickname for draw in Room().draws(1)] == ["quick"]


@pytest.mark.parametrize("latency", LATENCIES)
def test_confirming_twice_deletes_only_the_round_that_was_named_and_reopens_none(url, visit, latency):
    for n in (100, 250, 500, 1000):
        open_round(n)
    spoil(Room(), "UPDATE rounds SET design = '[]' WHERE id = 1")
    host = hosting(delayed(visit(url, height=1100), latency))
    button(host, "Delete").first.click()
    expect(host.get_by_test_id("stPopoverBody")).to_contain_text("n = 1,000")
    double_click(button(host, "Delete for good"), gap=latency + 200)
    expect(host.get_by_role("heading", name="The room")).to_be_visible()
    expect(button(host, "Delete for good")).to_have_count(0)
    assert [(each.id, each.revealed) for each in Room().rounds()] == [(3, False), (2, False)]

    button(host, "Delete").nth(1).click()
    open_round(2500)
    expect(host.get_by_role("heading", name="Round 5")).to_be_visible()
    expect(host.get_by_test_id("stPopoverBody")).to_contain_text("Round 2")
    button(host, "Delete for good").click()
    expect(button(host, "Delete")).to_have_count(3)
    expect(host.get_by_text("Round 1 is damaged")).to_be_visible()
    button(host, "Delete").last.click()
    button(host, "Delete for good").click()
    expect(host.get_by_text("is damaged")).to_have_count(0)
    assert [each.id for each in Room().rounds()] == [5, 3]


def test_inside_another_sites_page_the_room_offers_a_tab_of_its_own(url, browser, tmp_path):
    open_round(2500)
    (tmp_path / "index.html").write_text(f'<iframe src="{url}" width="600" height="600"></iframe>')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as course, browser.new_context() as context:
        Thread(target=course.serve_forever, daemon=True).start()
        page = context.new_page()
        page.goto(f"http://localhost:{course.server_port}")
        with context.expect_page() as opened:
            page.frame_locator("iframe").get_by_role("link", name="Open it in its own tab").click()
        button(opened.value, "Yes, it will").click()
        expect(opened.value.get_by_text("You predicted")).to_be_visible()
        course.shutdown()
