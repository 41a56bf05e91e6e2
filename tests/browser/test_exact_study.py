import re

import pandas as pd
import psutil
from playwright.sync_api import expect

from simcore.exact.store import Store
from tests import harness
from tests.browser.actions import downloaded
from tests.test_stan_jobs import gone, until


def test_a_job_shows_results_as_they_arrive_and_can_be_cancelled_resumed_and_deleted(stan, server, visit):
    page = visit(f"{server.url}/exact-study?choice=full")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("A better sampler does not cure confounding")).to_be_visible(
        timeout=120_000
    )  # needs an idle core
    first = page.locator(".nl-table").inner_text()
    assert "Published" in first
    expect(page.locator(".nl-table")).not_to_have_text(first, use_inner_text=True)
    for button, state in (("Cancel", "Cancelled, keeping"), ("Resume", "Running"), ("Cancel", "Cancelled, keeping")):
        page.get_by_role("button", name=button).click()
        expect(page.get_by_text(state)).to_be_visible()
    page.get_by_role("tab", name="One fit up close").click()
    expect(page.get_by_text("Healthy")).to_be_visible()
    expect(page).to_have_url(re.compile("tab=fit"))
    page.get_by_role("tab", name="Past runs").click()
    expect(page.get_by_role("button", name="Show")).to_be_visible()
    assert {"ols_estimate", "rhat"} <= set(pd.read_csv(downloaded(page, "Download")))
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("Nothing has been run yet")).to_be_visible()


def test_a_job_brought_from_table_2_survives_a_closed_tab_and_a_killed_server(stan, visit, home):
    with harness.server(home) as first:
        page = visit(f"{first.url}/table2?n=500&seed=6&replicates=40")
        page.get_by_text("Settings", exact=True).click()
        page.get_by_role("link", name="Run these settings with Stan").click()
        expect(page.get_by_text("40 replicates at n = 500, seed 6")).to_be_visible()
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        query = page.url.removeprefix(first.url)
        page.close()
        until(lambda: Store().jobs()[0].done)
        family = psutil.Process(first.process.pid).children(recursive=True)
        first.process.kill()
        until(lambda: gone(family), 10)
    assert Store().jobs()[0].done < 80
    with harness.server(home) as second:
        expect(visit(second.url + query).get_by_text("Finished: 80 fits")).to_be_visible(timeout=60_000)
