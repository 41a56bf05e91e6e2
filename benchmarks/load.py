"""A workshop's load, over the real websocket protocol on loopback. The load generator shares the machine."""

import asyncio
import itertools
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from benchmarks.browser import HERE, PLAIN, PLAIN_OPTIONS
from benchmarks.timing import report, seconds
from benchmarks.visitor import fetch, visit
from simcore import Table2
from simcore.lessons.exact_study.requests import Request
from simcore.room.rounds import plan_for
from simcore.room.store import Room
from simcore.runtime.folders import home
from simcore.runtime.jobs.store import Store
from simcore.teaching.catalogue import find
from tests import harness

PAUSE = 3.0  # seconds between one visitor's actions
SIZES = [100, 500, 2500, 10_000, 1_000_000]
HOMEWORK = ["exercises", "take"]
# The views that a class moves between: every tab of every lesson. An uncached action adds a seed that no one has used,
# which is the dearest change there is: the server simulates every stop of the slider.
VIEWS: dict[str, dict[str, list]] = {
    "table2": {
        "n": SIZES,
        "confounded": ["true", "false"],
        "tab": ["dataset", "why", "error", "published", "numbers", *HOMEWORK],
    },
    "double-robust": {
        "n": SIZES,
        "outcome_wrong": ["true", "false"],
        "tab": ["results", "zip", "why", "steps", "diagnostics", "hard", "limits", *HOMEWORK],
    },
    "your-graph": {"n": SIZES, "example": ["stroke", "table2", "m-bias", "mediator"], "tab": ["numbers", *HOMEWORK]},
    "exact-study": {"tab": ["results", "fit", "program", "runs", "take"]},
    "": {"n": SIZES, "confounded": ["true", "false"]},  # the plain page
}
LESSONS = ["table2", "double-robust", "your-graph"] * 3 + ["exact-study"]
# Shares of each page's actions. A seed costs the exact study's page nothing, so the others make up the one in five.
UNCACHED = dict.fromkeys(LESSONS, 2 / 9) | {"exact-study": 0, "": 1 / 5}
_seeds = itertools.count(1000)


async def _visitor(
    url: str, page: str, number: int, seconds: float, fixed: dict[str, str]
) -> tuple[list[float], list[str]]:
    rng, times = random.Random(f"{number} {next(_seeds)}"), []
    owed = rng.random()  # of an uncached action
    await asyncio.sleep(rng.uniform(0, PAUSE))
    async with visit(url, page) as visitor:
        await visitor.act(fixed)
        due = time.monotonic()
        for _ in range(round(seconds / PAUSE)):
            due += rng.uniform(0.5, 1.5) * PAUSE
            for fragment, interval in list(visitor.polls.items())[:1]:
                while time.monotonic() + interval < due:
                    await asyncio.sleep(interval)
                    await visitor.act(fragment=fragment)
            await asyncio.sleep(due - time.monotonic())
            query = {name: rng.choice(values) for name, values in VIEWS[page].items()} | fixed
            uncached, owed = divmod(owed + UNCACHED[page], 1)
            times.append(await visitor.act(query | ({"seed": next(_seeds)} if uncached else {})))
    return times, visitor.errors


def crowd(url: str, visitors: int, seconds: float, job: str = "") -> tuple[float, float, list[str]]:
    """The median and 95th percentile of the actions' times, and any errors. Without a job it is the plain page."""

    async def run() -> list[tuple[list[float], list[str]]]:
        pages = [LESSONS[i % len(LESSONS)] if job else "" for i in range(visitors)]
        fixed = {"exact-study": {"run": job}}
        return await asyncio.gather(
            *(_visitor(url, page, i, seconds, fixed.get(page, {})) for i, page in enumerate(pages))
        )

    results = asyncio.run(run())
    median, p95 = np.quantile([time for times, _ in results for time in times], [0.5, 0.95])
    return median, p95, [error for _, errors in results for error in errors]


@contextmanager
def workshop() -> Iterator[tuple[harness.Server, str]]:
    """A shared server with a long Stan job running, after a class's first minute."""
    with harness.server(home(), NUISANCE_LAB_HOST_KEY="for the benchmark") as server:
        job = Store().submit(Request("study", Table2(replicates=10_000)))
        crowd(server.url, 50, 30, job)
        yield server, job
        if not (running := Store().job(job)) or running.state != "running" or "Traceback" in server.log:
            raise RuntimeError(f"The job or the server failed:\n{server.log}")
        Store().delete(job)


async def draw(url: str, nickname: str = "", seat: str = "") -> None:
    async with visit(url, "room", seat) as student:
        await student.act({})
        await student.act(
            widgets={student.widget("Nickname (optional)"): nickname, student.widget("Yes, it will"): True}
        )
        if student.errors:
            raise RuntimeError(student.errors)


def rush(url: str, students: int) -> float:
    """Seconds for that many students to join the open round and draw, all at once."""

    async def run() -> None:
        await asyncio.gather(*(draw(url, f"student {i}") for i in range(students)))

    return seconds(lambda: asyncio.run(run()))


def play_round(url: str) -> tuple[float, int]:
    """Seconds for a hundred students to draw in a new round, and the draws that were stored."""
    Room().open(plan_for(find("table2"), {"n": 2500, "confounded": True}, "Z"))
    return rush(url, 100), len(Room().draws(Room().rounds()[0].id))


def together(
    url: str, students: int, page: str, query: dict[str, object], own_seeds: bool = False, file: str = ""
) -> float:
    """Seconds until the last is served, when a whole class opens one view at once, and perhaps downloads a file."""

    async def student() -> None:
        async with visit(url, page) as visitor:
            await visitor.act(query | ({"seed": next(_seeds)} if own_seeds else {}))
            if visitor.errors:
                raise RuntimeError(visitor.errors)
            if file:
                await asyncio.to_thread(fetch, url, await visitor.prepare(file))

    async def run() -> None:
        await asyncio.gather(*(student() for _ in range(students)))

    return seconds(lambda: asyncio.run(run()))


def main() -> None:
    held = 0
    with workshop() as (server, job):
        took, drawn = play_round(server.url)
        report("100 students join and draw", took, " s", f"{drawn} draws", most=10)
        report("100 open Table 2 at once", together(server.url, 100, "table2", {}), " s")
        report("100 type their own seed at once", together(server.url, 100, "table2", {}, own_seeds=True), " s")
        took = together(server.url, 100, "table2", {"tab": "take"}, file="Handout (HTML)")
        report("100 download the handout at once", took, " s")
        for visitors in (100, 150, 200, 300):
            median, p95, errors = crowd(server.url, visitors, 60 if visitors == 100 else 30, job)
            detail = f"median {1000 * median:.0f} ms, {len(errors)} errors {set(errors) or ''}"
            report(f"{visitors} visitors, p95", 1000 * p95, " ms", detail, most=300 * (visitors == 100))
            if p95 > 1 or errors:
                break
            held = visitors
        with harness.server(home() / "plain", PLAIN + PLAIN_OPTIONS, cwd=HERE) as plain:
            crowd(plain.url, 5, 15)
            plain_held = 0
            for visitors in (5, 10, 15, 20, 25, 30, 40, 60, 80):
                report(
                    f"plain page, {visitors} visitors, p95", 1000 * (p95 := crowd(plain.url, visitors, 24)[1]), " ms"
                )
                if p95 > 1:
                    break
                plain_held = visitors
    report("visitors held at p95 under 1 s, over the plain page", held / max(plain_held, 1), "×", least=5)
