"""Publishing and marking through the command, start-up included, and the published file in two browsers."""

import csv
import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.timing import report, seconds
from tests import firefox, harness

REPAINTS = Path(__file__).with_name("repaints.js")
STUDENTS = 300
FIRST_CHART = "new Promise((done) => setInterval(() => repaints.length && done(repaints[0].time), 10))"


def run(home: Path, *arguments: object) -> None:
    command = [sys.executable, "-m", "simcore", *map(str, arguments)]
    subprocess.run(command, env=os.environ | {"NUISANCE_LAB_HOME": str(home)}, check=True, capture_output=True)


def lessons(folder: Path) -> list[Path]:
    """The first time, each has an empty run-time folder."""
    floor = seconds(lambda: subprocess.run([sys.executable, "-c", "import simcore.teaching.preload"]), 3)
    run(folder, "new-lesson", folder / "example.md")
    files = []
    for lesson in ("table2", "double-robust", "learned", "your-graph", str(folder / "example.md")):
        files.append(folder / f"{Path(lesson).stem}.html")
        publish = partial(run, files[-1].with_suffix(""), "publish", lesson, "--out", files[-1])
        for when in ("the first time", "again"):
            taken = seconds(publish)
            report(f"{files[-1].name}, {when}", taken, " s", f"{taken / floor:.1f}× loading the lessons", most=5)
        report("its size", files[-1].stat().st_size / 1e6, " MB", most=2)
    return files


def in_browser(name: str, tab: Any, files: list[Path]) -> None:
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.add_init_script(path=REPAINTS)
    for file in files:
        times = []
        for _ in range(3):
            tab.goto("about:blank")
            tab.goto(file.as_uri())
            times.append(tab.evaluate(FIRST_CHART) / 1000)
        report(f"{name}, {file.name}, first chart", statistics.median(times), " s", f"slowest {max(times):.2f}", most=1)
        report("a drag", tab.evaluate("sweep(3)"), " repaints a second", least=50)


def homework(folder: Path) -> None:
    ids = [f"s{1_000_000 + i}" for i in range(STUDENTS)]
    (folder / "class.txt").write_text("\n".join(ids))
    with (folder / "form.csv").open("w", newline="") as form:
        rows = [[each, "A", "A, B", "0.5", "−0.25", "none", "0.211***"] for each in ids]
        csv.writer(form).writerows([["Student id", *(f"Q{i}" for i in range(1, 7))], *rows])
    publish = partial(run, folder, "publish", "table2", "--class", folder / "class.txt", "--out", folder / "set.html")
    report(f"An assignment for {STUDENTS}", seconds(publish), " s")
    report("marking it", seconds(partial(run, folder, "mark", "table2", folder / "form.csv")), " s", most=10)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        files = lessons(Path(name))
        homework(Path(name))
        with harness.chromium() as browser:
            in_browser("Chromium", browser.new_page(), files)
        with firefox.firefox() as tab:
            in_browser("Firefox", tab, files)
