"""A real server that others can reach, spoken to without a browser."""

import asyncio
import sys

import psutil
import pyarrow as pa
import pytest

from benchmarks.load import rush, together
from benchmarks.visitor import fetch, visit
from simcore import Table2
from simcore.exact.requests import Request
from simcore.exact.store import Store
from simcore.processes import allowed_cores
from simcore.room.rounds import design_for
from simcore.room.store import Room
from tests import harness
from tests.test_stan_jobs import gone, until

KEY = "a key for the test"


@pytest.fixture
def server(home):
    with harness.server(home, NUISANCE_LAB_HOST_KEY=KEY) as running:
        yield running


def test_a_student_who_sends_the_hosts_clicks_changes_nothing(stan, server):
    Room().open(design_for(Table2(n=100, confounded=True), "Z"))
    job = Store().submit(Request("study", Table2()))

    async def press(page, query, labels, as_host=False):
        async with visit(server.url, page, "host") as host, visit(server.url, page, "student") as student:
            await host.act(query)
            if page == "room" and not as_host:
                await host.act(widgets={host.widget("Host key"): KEY})
            await student.act(query)
            for label in labels:
                await (host if as_host else student).act(widgets={host.widget(label): True})

    asyncio.run(press("room", {}, ["Reveal the truth", "Open a round", "Delete for good"]))
    asyncio.run(press("exact-study", {"choice": "full", "tab": "runs"}, ["Cancel", "Delete for good"]))
    asyncio.run(press("exact-study", {"choice": "brought"}, ["Start"]))
    assert [round_.revealed for round_ in Room().rounds()] == [False]
    assert [(each.id, each.active) for each in Store().jobs()] == [(job, True)]

    asyncio.run(press("room", {}, ["Reveal the truth"], as_host=True))
    asyncio.run(press("exact-study", {"choice": "full"}, ["Cancel"], as_host=True))
    asyncio.run(press("exact-study", {"choice": "brought", "replicates": 3}, ["Start"]))  # small, so anyone may
    assert Room().current().revealed
    assert [each.state == "cancelled" for each in Store().jobs()] == [False, True]


def test_one_request_through_a_proxy_ends_the_trust_in_loopback(home):
    async def can_open_rounds(url, **headers):
        async with visit(url, "room", **headers) as visitor:
            await visitor.act({})
            return "Open a round" in str(visitor.elements)

    with harness.server(home) as server:
        assert asyncio.run(can_open_rounds(server.url))
        assert not asyncio.run(can_open_rounds(server.url, **{"X-Forwarded-For": "192.0.2.7"}))
        assert not asyncio.run(can_open_rounds(server.url))
        assert server.log.count("Host key: ") == 1


def test_a_hundred_students_put_exactly_a_hundred_intervals_on_the_projector(server):
    async def projected():
        async with visit(server.url, "room") as host:
            await host.act({})
            await host.act(widgets={host.widget("Host key"): KEY})
            (chart,) = (element.vega_lite_chart for element in host.elements if element.HasField("vega_lite_chart"))
            return pa.ipc.open_stream(chart.datasets[0].data.data).read_pandas()

    Room().open(design_for(Table2(n=2500, confounded=True, worlds="fixed"), "Z"))
    rush(server.url, 100)
    intervals = asyncio.run(projected())
    assert (len(intervals), intervals.groupby(["lower", "upper"]).ngroups, "truth" in intervals) == (100, 100, False)


def test_long_work_holds_up_no_one_else_and_killed_workers_are_replaced(server):
    async def race():
        async with visit(server.url, "double-robust") as slow, visit(server.url, "table2") as quick:
            hard = asyncio.create_task(slow.act({"tab": "hard", "hard_n": 5000, "replicates": 2000}))
            await asyncio.sleep(1)
            await quick.act({"seed": 5})
            assert not hard.done()
            (forkserver,) = (child for child in psutil.Process(server.process.pid).children() if child.children())
            for worker in forkserver.children():
                worker.kill()
            await hard
            await quick.act({"seed": 6})
            assert "progress" in str(slow.elements)
            assert slow.errors == quick.errors == []

    asyncio.run(race())
    family = psutil.Process(server.process.pid).children(recursive=True)
    server.process.kill()
    until(lambda: gone(family), 10)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux confines a process to some cores")
def test_the_server_keeps_to_one_of_two_cores_and_its_workers_keep_both(stan, home):
    both = sorted(allowed_cores())[:2]
    with harness.server(home, ["taskset", "-c", ",".join(map(str, both)), *harness.DASHBOARD]) as server:
        process = psutil.Process(server.process.pid)
        (forkserver,) = (child for child in process.children() if child.children())
        for each in [*forkserver.children(), forkserver]:
            each.kill()
        together(server.url, 4, "table2", {}, own_seeds=True)
        job = Store().submit(Request("study", Table2()))
        until(lambda: Store().job(job).done)
        workers = [worker for child in process.children() for worker in child.children()]
        assert process.cpu_affinity() == both[:1]
        assert len({worker.ppid() for worker in workers}) == 2  # the quick lane and the Stan job
        assert all(worker.cpu_affinity() == both for worker in workers)


def test_a_refreshing_page_can_show_progress_for_a_slow_report(stan, home):
    impatient = "from simcore import cli; from simcore.ui import work; work.PATIENCE = 0.001; cli.main()"

    async def watch(url, job):
        async with visit(url, "exact-study") as visitor:
            await visitor.act({"run": job})
            visitor.elements.clear()
            await asyncio.sleep(2)
            await visitor.act(fragment=next(iter(visitor.polls)))
            assert any(
                element.HasField("progress") and "imulati" in element.progress.text for element in visitor.elements
            )
            assert visitor.errors == []

    with harness.server(home, [sys.executable, "-c", impatient, "--port"]) as server:
        job = Store().submit(Request("study", Table2()))
        until(lambda: Store().job(job).done)
        asyncio.run(watch(server.url, job))


def test_a_file_waits_to_be_fetched_while_other_people_click(server):
    async def download():
        async with visit(server.url, "table2") as student, visit(server.url, "table2") as other:
            await student.act({})
            path = await student.prepare("Download this table")
            for n in (250, 500, 1000):
                await other.act({"n": n})
            return fetch(server.url, path)

    assert asyncio.run(download()).startswith(b"term,")


def test_a_class_can_all_ask_for_long_work_at_once(server):
    together(server.url, 40, "table2", {"n": 250_000}, own_seeds=True)
    together(server.url, 40, "table2", {"tab": "take"}, file="Handout (HTML)")
    assert "Traceback" not in server.log
