"""Every feature once, at settings that no other benchmark uses, to find whatever keeps someone waiting."""

import asyncio
import time
from functools import partial
from typing import Any

from benchmarks.browser import watched
from benchmarks.dag import random_graph
from benchmarks.timing import process_cost, report, seconds
from benchmarks.visitor import visit
from simcore import DoubleRobust, estimate_effect
from simcore.graphs.link import to_link
from simcore.runtime.folders import home
from tests import harness

BINARY = random_graph(3, 14, 25, 4) + "\nv2 [binary]; v5 [binary]; v13 [binary]"
VIEWS: dict[str, tuple[str, dict[str, Any]]] = {
    "Table 2, 130 replicates": ("table2", {"replicates": 130, "n": 61, "tab": "why", "controls": "L"}),
    "Table 2, 9,000 replicates": ("table2", {"replicates": 9000, "tab": "error"}),
    "one dataset of 900,000 rows": ("table2", {"n": 900_000, "dataset": 77}),
    "a guided step": ("table2", {"step": 6, "shown": "true"}),
    "poor overlap": ("double-robust", {"steepness": 5.5, "n": 33, "tab": "diagnostics"}),
    "the bias map": ("double-robust", {"bound": 0.07, "tab": "why"}),
    "an unmeasured confounder, 7,000 replicates": (
        "double-robust",
        {"confounding": 1.3, "replicates": 7000, "tab": "limits"},
    ),
    "Kang–Schafer at n = 5,000": ("double-robust", {"hard_n": 5000, "tab": "hard"}),
    "take it away": ("double-robust", {"seed": 9, "tab": "take"}),
    "a graph of 25 nodes": ("your-graph", {"graph": to_link(random_graph(2, 25, 60, 7))}),
    "a graph of 120 nodes and 45 terms": ("your-graph", {"graph": to_link(random_graph(2, 120, 400, 45))}),
    "a graph with three binary nodes": ("your-graph", {"graph": to_link(BINARY)}),
}
COMMANDS = [
    "--help",
    "table2 --n 37,123456789 --replicates 31",
    "table2 --replicates 70000 --worlds fixed",
    "table2 --replicates 20000 --estimates --format csv",
    "double-robust --n 23,77777 --replicates 45000",
    "double-robust --design kang-schafer --n 45000 --replicates 60",
    "exercises double-robust --seed 11,12,13",
]


async def _open(url: str, name: str) -> None:
    page, query = VIEWS[name]
    async with visit(url, page) as visitor:
        took = await visitor.act(query)
        shown = any(element.HasField("progress") for element in visitor.elements)
        report(f"page, {name}", took, " s", f"{'with progress' * shown} {visitor.errors or ''}", most=1 * (not shown))


def main() -> None:
    start = time.perf_counter()
    with harness.server(home()) as server:
        ready = time.perf_counter() - start
        with harness.chromium() as browser:
            drawn = seconds(lambda: watched(browser, f"{server.url}/table2"))
        report("cold start to first chart", ready + drawn, " s", f"{ready:.1f} s of it before the server answers")
        for name in VIEWS:
            asyncio.run(_open(server.url, name))
    for command in COMMANDS:
        cpu, memory = process_cost("-m", "simcore", *command.split())
        report(f"command, {command}", cpu, " s of CPU", f"{memory:.0f} MB")
    terms: dict[str, Any] = {"propensity_terms": "X1 * X2", "outcome_terms": "A * X1 * X2"}
    for n in (150, 800_000):
        rows = DoubleRobust().dataset(n)
        took = seconds(partial(estimate_effect, rows, treatment="A", outcome="Y", **terms), 3)
        report(f"Python, estimate_effect on {n:,} rows", took, " s")
