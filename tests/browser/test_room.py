import re

import pandas as pd
from playwright.sync_api import expect

from tests import harness
from tests.browser.actions import downloaded, scrolls_sideways

KEY = "a key for the test"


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
        expect(first.get_by_role("button", name="Yes, it will")).to_be_visible()
        host.get_by_role("button", name="Reveal the truth").click()
        expect(host.get_by_role("region", name="Rounds compared").locator("tbody tr")).to_have_count(2)
        host.get_by_role("button", name="Delete").last.click()
        host.get_by_role("button", name="Delete for good").click()
        expect(host.get_by_role("region", name="Rounds compared").locator("tbody tr")).to_have_count(1)
