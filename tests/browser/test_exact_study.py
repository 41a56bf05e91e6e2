import re
import sys

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from simcore import Table2
from simcore.lessons.exact_study.requests import Request
from simcore.runtime.jobs.store import Store
from tests import harness
from tests.browser.actions import area_of, downloaded
from tests.browser.haste import LATENCIES, delayed, double_click, tap
from tests.held_stan import command, gate
from tests.tasks import gone, until
from tests.test_stored_damage import finished_job, overwrite, spoil

KEY = "a key for the test"


@pytest.fixture
def store(server, monkeypatch):
    """The store of the package's server, empty before the test and after it."""
    monkeypatch.setenv("NUISANCE_LAB_HOME", psutil.Process(server.process.pid).environ()["NUISANCE_LAB_HOME"])
    yield Store()
    spoil(Store(), "DELETE FROM jobs")


def stopped_job(store, seed):
    job = store.submit(Request("study", Table2(seed=seed)))
    store.move(job, "cancelled")
    return job


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_job_shows_results_as_they_arrive_and_can_be_cancelled_resumed_and_deleted(stan, server, visit):
    page = visit(f"{server.url}/exact-study?choice=full")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("HMC and least squares agree")).to_be_visible(timeout=120_000)  # needs an idle core
    first = page.locator(".nl-table").inner_text()
    assert "Published" in first
    expect(page.locator(".nl-table")).not_to_have_text(first, use_inner_text=True)
    assert "rhat" in pd.read_csv(downloaded(page, "Download every fit"))  # while the page refreshes itself
    for label, state in (("Cancel", "Cancelled, keeping"), ("Resume", "Running"), ("Cancel", "Cancelled, keeping")):
        page.get_by_role("button", name=label).click()
        expect(page.get_by_text(re.compile(state))).to_be_visible()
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
        page.get_by_role("button", name="Run these settings with Stan").click()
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
        expect(visit(second.url + query).get_by_text("Finished: 80 fits")).to_be_visible(timeout=120_000)


@pytest.mark.parametrize("latency", LATENCIES)
def test_start_runs_what_was_just_typed_or_chosen_and_nothing_if_that_is_invalid(stan, server, store, visit, latency):
    page = delayed(visit(f"{server.url}/exact-study?choice=brought"), latency)
    box = page.get_by_role("textbox", name="Replicates")
    for typed in ("0", "", "99999", "12.5"):
        box.fill(typed)
        double_click(button(page, "Start"), gap=latency + 200)
        expect(page.get_by_text(f"a whole number from 1 to 20,000, not '{typed}'")).to_be_visible()
    box.fill("x")  # once this has been answered, no click is still on its way to meet a valid number
    expect(page.get_by_text("not '12.5'")).to_have_count(0)
    box.fill("1e1")
    box.press("Enter")
    expect(page.get_by_text("Table 2: 10 replicates")).to_be_visible()
    assert store.jobs() == []

    box.clear()
    box.press_sequentially("12")
    tap(button(page, "Start"))
    expect(page.get_by_text(re.compile("of 24 fits|Finished: 24 fits"))).to_be_visible()
    box.fill("13")
    button(page, "Start").dispatch_event("click")  # as on an iPhone, where a tap leaves the focus in the box
    expect(page.get_by_text(re.compile("of 26 fits|Finished: 26 fits"))).to_be_visible()
    tap(page.get_by_text("Calibration", exact=True).last, button(page, "Start"))
    expect(page.get_by_text("of 400 fits")).to_be_visible()
    assert [job.request.total for job in store.jobs()] == [400, 26, 24]


@pytest.mark.parametrize("latency", LATENCIES)
def test_a_visitor_starts_a_small_job_and_with_the_key_just_typed_a_large_one(stan, visit, home, latency):
    with harness.server(home, NUISANCE_LAB_HOST_KEY=KEY) as server:
        page = delayed(visit(f"{server.url}/exact-study?choice=brought"), latency)
        tap(button(page, "Start"))
        expect(page.get_by_text("This one has 2,000 fits")).to_be_visible()
        page.get_by_role("textbox", name="Replicates").fill("12")
        tap(button(page, "Start"))
        expect(page.get_by_text(re.compile("of 24 fits|Finished: 24 fits"))).to_be_visible()
        page.get_by_text("need the host key").click()
        page.get_by_role("textbox", name="Replicates").fill("300")
        page.get_by_label("Host key", exact=True).fill(KEY)
        tap(button(page, "Start"))
        expect(page.get_by_text("of 600 fits")).to_be_visible()
        assert [job.request.total for job in Store().jobs()] == [600, 24]


@pytest.mark.parametrize("latency", LATENCIES)
def test_each_action_on_a_run_stays_with_that_run(stan, server, store, visit, latency):
    oldest, doomed = stopped_job(store, 2), stopped_job(store, 3)
    watched = store.submit(Request("study", Table2(seed=4)))
    page = delayed(visit(f"{server.url}/exact-study?tab=runs&run={watched}", height=1100), latency)
    button(page, "Delete").nth(1).click()
    question = page.get_by_test_id("stPopoverBody")
    expect(question).to_contain_text("seed 3")
    newest = stopped_job(store, 5)
    expect(button(page, "Show")).to_have_count(4)
    expect(question).to_contain_text("seed 3")
    double_click(button(page, "Delete for good"), gap=latency + 200)
    expect(button(page, "Show")).to_have_count(3)
    expect(button(page, "Delete for good")).to_have_count(0)
    assert store.job(doomed) is None

    double_click(button(page, "Cancel"), gap=latency + 300)
    expect(page.get_by_text("Cancelled, keeping")).to_be_visible()
    harness.settle(page)
    assert [(job.id, job.active) for job in store.jobs()] == [(newest, False), (watched, False), (oldest, False)]


def test_a_damaged_run_is_named_beside_the_sound_ones_and_can_be_deleted(server, store, visit):
    sound, damaged = stopped_job(store, 2), stopped_job(store, 3)
    spoil(store, f"UPDATE jobs SET request = '{{', state = 'queued' WHERE id = '{damaged}'")
    page = visit(f"{server.url}/exact-study?tab=runs")
    expect(page.get_by_text(f"Run '{damaged}' is damaged")).to_be_visible()
    button(page, "Delete").last.click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("is damaged")).to_have_count(0)
    assert ([job.id for job in store.jobs()], store.damaged()) == ([sound], [])


def test_a_viewer_who_does_nothing_sees_a_job_start_and_stop_and_start_stays_where_it_is(server, store, visit):
    page = visit(f"{server.url}/exact-study?tab=runs")
    place, captions = area_of(button(page, "Start")), page.get_by_test_id("stRadioCaption")
    job = store.submit(Request("study", Table2()))
    expect(captions.nth(1)).to_have_text(re.compile("3,000 fits, (waiting|running)"))
    expect(page.get_by_text("Showing Table 2: 500 replicates")).to_be_visible()
    assert area_of(button(page, "Start")) == place
    store.move(job, "cancelled")
    expect(captions.nth(1)).to_contain_text("cancelled")
    expect(page.get_by_text("· cancelled ·")).to_be_visible()
    expect(page).to_have_url(re.compile(f"run={job}"))
    finished_job()
    expect(page.get_by_text("· done ·")).to_be_visible()
    for caption, choice in ((2, "brought"), (3, "calibration"), (0, "taste")):
        tap(captions.nth(caption))
        expect(page).to_have_url(re.compile(f"choice={choice}"))
        harness.settle(page)
        assert area_of(button(page, "Start")) == place


def test_a_click_on_start_during_a_poll_is_not_lost(stan, visit, home, tmp_path, monkeypatch):
    monkeypatch.setenv("GATE", str(tmp_path))
    with harness.server(home, [*command("serve_with_a_slow_poll"), "--port"]) as server:
        page = visit(f"{server.url}/exact-study?choice=brought&replicates=1")
        (tmp_path / "hold").touch()
        gate("poll").process()
        tap(button(page, "Start"))
        page.wait_for_timeout(2000)  # time for a rival run to start. A sound page passes however short this is
        gate("poll").open()
        expect(page.get_by_text(re.compile("of 2 fits|Finished: 2 fits"))).to_be_visible()


def test_the_host_sets_stan_up_at_the_second_try_while_everyone_watches(visit, home, tmp_path, monkeypatch):
    monkeypatch.setenv("GATE", str(tmp_path))
    monkeypatch.setenv("NUISANCE_LAB_STAN", str(tmp_path / "stan"))
    (tmp_path / "offline").touch()
    with harness.server(home, [*command("serve"), "--port"], NUISANCE_LAB_HOST_KEY=KEY) as server:
        host, guest = visit(f"{server.url}/exact-study"), visit(f"{server.url}/exact-study")
        credit = area_of(guest.get_by_text("CC BY-SA"))
        assert credit["y"] + credit["height"] < 720
        harness.become_host(host, KEY)
        button(host, "Set Stan up").wait_for()
        harness.settle(host)
        double_click(button(host, "Set Stan up"), gap=50)
        installing = gate("download").process()
        if sys.platform == "linux":
            assert installing.cpu_affinity() == psutil.Process().cpu_affinity()
        host.reload()
        for page in (host, guest):
            expect(page.get_by_text("Setting Stan up: downloading")).to_be_visible()
        gate("download").open()
        expect(host.get_by_text("Check the network")).to_be_visible()
        expect(guest.get_by_text("the host could not set up")).to_be_visible()
        button(host, "Try again").click()
        expect(guest.get_by_text("Setting Stan up: compiling")).to_be_visible()
        gate("compile").open()
        expect(button(guest, "Start")).to_be_enabled()
        assert len(gate("download").starts()) == 2


def test_a_store_that_is_damaged_under_an_open_page_logs_no_traceback_and_recovers(visit, home):
    finished_job()
    with harness.server(home) as server:
        page = visit(f"{server.url}/exact-study?tab=runs")
        overwrite(Store().database.path)
        expect(page.get_by_text("The file is damaged")).to_be_visible()
        Store().database.path.unlink()
        expect(page.get_by_text("Nothing has been run yet")).to_be_visible()
        assert "Traceback" not in server.log


def test_a_number_box_reads_what_was_typed_and_a_blank_changes_nothing(server, visit):
    page = visit(f"{server.url}/table2")
    page.get_by_text("Settings", exact=True).click()
    box = page.get_by_role("spinbutton", name="Seed")
    for typed in ("4294967295", "1e3", "", "2.5"):
        box.fill(typed)
        box.press("Enter")
        harness.settle(page)
    expect(page.get_by_text("seed must be a whole number")).to_be_visible()
    expect(page).to_have_url(re.compile("seed=1000$"))
    expect(box).to_have_value("1000")
