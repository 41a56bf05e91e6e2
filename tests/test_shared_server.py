"""A real server that others can reach, spoken to without a browser."""

import asyncio
import sys
from contextlib import AsyncExitStack

import psutil
import pyarrow as pa
import pytest

from benchmarks.load import rush, together
from benchmarks.visitor import admit, fetch, visit
from simcore import Table2
from simcore.lessons.exact_study.requests import Request
from simcore.room.store import Room
from simcore.runtime.jobs.store import Store
from simcore.runtime.processes import allowed_cores
from tests import harness
from tests.support import plan_of
from tests.tasks import Gate, gone, until

KEY = "a key for the test"
HARD = {"tab": "hard", "replicates": 20}


@pytest.fixture
def server(home):
    with harness.server(home, NUISANCE_LAB_HOST_KEY=KEY) as running:
        yield running


@pytest.fixture
def gated(home, tmp_path):
    """A server whose hard case and handouts work until the test opens the gate."""
    command = [sys.executable, "-c", "from tests.gated_server import main; main()", "--port"]
    with harness.server(home, command, NUISANCE_LAB_HOST_KEY=KEY, GATE=str(tmp_path / "gate")) as running:
        yield running, Gate(tmp_path / "gate")


def workers(server):
    return [worker for child in psutil.Process(server.process.pid).children() for worker in child.children()]


def test_a_student_who_sends_the_hosts_clicks_changes_nothing(stan, server):
    Room().open(plan_of(Table2(n=100, confounded=True), "Z"))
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

    Room().open(plan_of(Table2(n=2500, confounded=True, worlds="fixed"), "Z"))
    rush(server.url, 100)
    intervals = asyncio.run(projected())
    assert (len(intervals), intervals.groupby(["lower", "upper"]).ngroups, "truth" in intervals) == (100, 100, False)


def test_a_page_survives_killed_workers_and_none_outlives_the_server(gated):
    server, gate = gated

    async def kill_during_work():
        async with visit(server.url, "double-robust") as student:
            hard = asyncio.create_task(student.act(HARD))
            await asyncio.to_thread(gate.process)
            for worker in workers(server):
                worker.kill()
            await asyncio.to_thread(until, lambda: len(gate.starts()) == 2)
            gate.open()
            await hard
            await student.act({"seed": 6})
            assert student.errors == []

    asyncio.run(kill_during_work())
    family = psutil.Process(server.process.pid).children(recursive=True)
    server.process.kill()
    until(lambda: gone(family), 10)


def test_a_page_whose_worker_keeps_dying_says_so(gated):
    server, gate = gated

    async def kill_every_try():
        async with visit(server.url, "double-robust") as student:
            hard, killed = asyncio.create_task(student.act(HARD)), set()
            while not hard.done():
                for pid in set(gate.starts()) - killed:
                    killed.add(pid)
                    psutil.Process(pid).kill()
                await asyncio.sleep(0.05)
            return student.errors

    (message,) = asyncio.run(kill_every_try())
    assert "keeps dying, perhaps for lack of memory" in message


def test_a_class_on_endless_work_holds_up_neither_the_host_nor_a_classmate(gated):
    server, gate = gated

    async def lecture():
        async with AsyncExitStack() as tabs:
            await admit(server.url, "host", KEY)
            students = [await tabs.enter_async_context(visit(server.url, "double-robust")) for _ in range(6)]
            for seed, student in enumerate(students):
                await student.send(HARD | {"seed": seed})
            await asyncio.to_thread(until, lambda: len(gate.starts()) >= 3)
            for seed, seat in enumerate(["host", "classmate"]):
                async with visit(server.url, "table2", seat) as visitor:
                    await visitor.act({"n": 250_000, "seed": seed})
                    assert visitor.errors == []
                    assert fetch(server.url, await visitor.prepare("Download this table")).startswith(b"term,")

    asyncio.run(lecture())
    until(lambda: not any(map(psutil.pid_exists, gate.starts())))


def test_a_stan_job_pauses_while_a_visitor_waits(stan, gated):
    server, _ = gated
    job = Store().submit(Request("study", Table2()))
    until(lambda: Store().job(job).done)
    family = workers(server)

    async def wait_for_the_hard_case():
        async with visit(server.url, "double-robust") as student:
            await student.send(HARD)
            until(lambda: any(worker.status() == psutil.STATUS_STOPPED for worker in family))

    asyncio.run(wait_for_the_hard_case())


def test_work_stops_when_its_visitor_changes_the_settings(gated):
    server, gate = gated

    async def move_on():
        async with visit(server.url, "double-robust") as student:
            await student.send(HARD)
            worker = await asyncio.to_thread(gate.process)
            await student.act({"tab": "results"})
            await asyncio.to_thread(until, lambda: gone([worker]))

    asyncio.run(move_on())


def test_a_download_stops_when_its_tab_is_closed_and_the_hosts_has_a_worker_of_its_own(gated):
    server, gate = gated

    async def download(seat, seed):
        async with visit(server.url, "table2", seat) as visitor:
            await visitor.act({"tab": "take", "seed": seed})
            before = set(gate.starts())
            waiting = asyncio.create_task(visitor.prepare("Handout (HTML)"))
            (pid,) = await asyncio.to_thread(until, lambda: set(gate.starts()) - before)
            worker = psutil.Process(pid)
            niceness = worker.nice()
            waiting.cancel()
        until(lambda: gone([worker]))
        return niceness

    asyncio.run(admit(server.url, "host", KEY))
    assert asyncio.run(download("host", 1)) < asyncio.run(download("student", 2))
    assert "Traceback" not in server.log


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux confines a process to some cores")
def test_the_server_keeps_to_one_of_two_cores_and_its_workers_keep_both(stan, home):
    both = sorted(allowed_cores())[:2]
    with harness.server(home, ["taskset", "-c", ",".join(map(str, both)), *harness.DASHBOARD]) as server:
        process = psutil.Process(server.process.pid)
        (forkserver,) = until(lambda: [child for child in process.children() if child.children()])
        for each in [*forkserver.children(), forkserver]:
            each.kill()
        together(server.url, 4, "table2", {}, own_seeds=True)
        job = Store().submit(Request("study", Table2()))
        until(lambda: Store().job(job).done)
        assert process.cpu_affinity() == both[:1]
        assert len({worker.ppid() for worker in workers(server)}) == 2  # the pages' workers and the Stan job
        assert all(worker.cpu_affinity() == both for worker in workers(server))


def test_a_refreshing_page_can_show_progress_for_a_slow_report(stan, home):
    impatient = "from simcore import cli; from simcore.ui import work; work.PATIENCE = 0.001; cli.main()"

    async def watch(url, job):
        async with visit(url, "exact-study") as visitor:
            await visitor.act({"run": job})
            visitor.elements.clear()
            async with asyncio.timeout(60):  # a refresh that comes too soon is given the last report again
                while not any("imulati" in element.progress.text for element in visitor.elements):
                    await visitor.act(fragment=next(iter(visitor.polls)))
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
