import contextlib
import io
import itertools
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

from simcore.cli import main
from simcore.studies.own_graph import explanation

_seeds = itertools.count(100)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def command_seconds(*arguments: str, repeats: int = 101) -> float:
    """The command's entry point with its imports done. A new seed each time makes it miss the cache and fill it."""

    def run() -> None:
        explanation.cache_clear()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            if main([*arguments, "--format", "csv", "--seed", str(next(_seeds))]):
                raise RuntimeError(f"{arguments} was refused")

    run()
    return seconds(run, repeats)


def process_cost(*arguments: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a new Python process."""
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def report(name: str, value: float, unit: str, detail: str = "", least: float = 0, most: float = 0) -> None:
    target = f"at least {least:g}" if least else f"at most {most:g}" if most else ""
    verdict = f"[{target}: {'met' if least <= value <= (most or value) else 'MISSED'}]" if target else ""
    print(f"  {name}: {value:,.{0 if value >= 100 else 2}f}{unit} {verdict} {detail}".rstrip(), flush=True)
