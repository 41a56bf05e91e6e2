"""How long the host and a classmate wait for a page while students keep the server on its longest work."""

import asyncio
import itertools
import statistics
from contextlib import AsyncExitStack

import psutil

from benchmarks.dag import random_graph
from benchmarks.soak import megabytes
from benchmarks.timing import report
from benchmarks.visitor import Query, admit, visit
from simcore.runtime.folders import home
from tests import harness

KEY = "for the benchmark"
HARD_CASE = {"tab": "hard", "hard_n": 5000, "replicates": 2000}
_seeds = itertools.count(1000)


def largest_graph() -> Query:
    """150 nodes, 5,000 arrows and 50 binary nodes."""
    binary = "".join(f"\nv{i} [binary]" for i in range(50))
    return {"graph": random_graph(next(_seeds), 150, 5000, 10) + binary}


async def table2_waits(url: str, seat: str) -> list[float]:
    """Table 2 at n = 250,000, each time with a seed that no one has used."""
    async with visit(url, "table2", seat) as visitor:
        waits = [await visitor.act({"n": 250_000, "seed": next(_seeds)}) for _ in range(3)]
    if visitor.errors:
        raise RuntimeError(visitor.errors)
    return waits


async def stall(server: harness.Server, name: str, page: str, queries: list[Query], idle: float) -> None:
    process = psutil.Process(server.process.pid)
    async with AsyncExitStack() as tabs:
        students = [await tabs.enter_async_context(visit(server.url, page)) for _ in queries]
        await asyncio.gather(*(student.act({}) for student in students))
        pages = [
            asyncio.create_task(student.act({**query, "seed": next(_seeds)}))
            for student, query in zip(students, queries, strict=True)
        ]
        await asyncio.sleep(1)
        host, classmate = [max(await table2_waits(server.url, seat)) for seat in ("host", "classmate")]
        memory = megabytes(process, *process.children(recursive=True))
        unfinished = sum(page.cancel() for page in pages)
    report(f"{name}: students still waiting after the measurements", unfinished, "", least=1)
    report(f"{name}: the host's longest wait", host, " s", f"{host / idle:.1f}× idle", most=1)
    report(f"{name}: a classmate's", classmate, " s", f"{classmate / idle:.1f}× idle, {memory:.0f} MB in all")
    await asyncio.sleep(3)
    before = cpu_seconds(process)
    await asyncio.sleep(1)
    report(f"{name}: cores at work 3 s after they left", cpu_seconds(process) - before, "", most=0.1)


def cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:4]) for each in [server, *server.children(recursive=True)])


async def measure(server: harness.Server) -> None:
    await admit(server.url, "host", KEY)
    await table2_waits(server.url, "host")
    idle = statistics.median(await table2_waits(server.url, "host"))
    report("the host's Table 2 at n = 250,000, idle", idle, " s")
    for students in (1, 3):
        graphs = [largest_graph() for _ in range(students)]
        await stall(server, f"{students} on a graph at the limits", "your-graph", graphs, idle)
    for students in (3, 30):
        await stall(server, f"{students} on Kang–Schafer", "double-robust", [HARD_CASE] * students, idle)


def main() -> None:
    with harness.server(home(), NUISANCE_LAB_HOST_KEY=KEY) as server:
        asyncio.run(measure(server))
