"""The exact study against the row-wise program, its scaling in workers, and its toll on the other pages."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from cmdstanpy import CmdStanModel

from benchmarks.browser import seed_to_repaint, watched
from benchmarks.timing import report, seconds
from simcore import Table2, run_stan
from simcore.lessons.exact_study import sampler
from simcore.lessons.exact_study.requests import Request
from simcore.runtime.folders import home
from simcore.runtime.jobs.store import Store
from simcore.runtime.processes import cores
from simcore.stan import toolchain
from simcore.stan.posterior import Priors
from tests import harness


def cpu() -> float:
    """Of this process and all that it has waited for."""
    return sum(os.times()[:4])


def rowwise(request: Request) -> None:
    """The same datasets and sampler settings, through cmdstanpy as it comes. It skips the diagnostics."""
    model = CmdStanModel(exe_file=toolchain.executable("rowwise"))
    for number in range(request.total):
        confounded, n, replicate = request.key(number)
        rows = request.study.dataset(n, confounded, replicate)
        x, y = rows[list(request.study.terms)].to_numpy(float), rows.Y.to_numpy()
        data = {"N": n, "K": x.shape[1], "X": x, "y": y, **asdict(Priors.scaled_to(x.T, y))}
        model.sample(data, seed=number, show_progress=False, **sampler.SETTINGS).draws()


@contextmanager
def busy_machine() -> Iterator[None]:
    """An ordinary busy process for each core."""
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores())]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def main() -> None:
    request, start = Request("study", Table2(replicates=6)), cpu()
    rowwise(request)
    slow, start = (cpu() - start) / request.total, cpu()
    for number in range(request.total):
        sampler.fit(request, number)
    fast = (cpu() - start) / request.total
    report("CPU for a dataset, less by", slow / fast, "×", f"{fast:.3f} s against {slow:.2f} s", least=14)

    one = seconds(lambda: run_stan(Table2(replicates=50, seed=2), workers=1))
    all_cores = seconds(lambda: run_stan(Table2(replicates=50, seed=3), workers=cores()))
    report(f"{cores()} workers, faster than one by", one / all_cores, "×", f"300 fits in {all_cores:.0f} s")

    with busy_machine():
        crowded = seconds(lambda: run_stan(Table2(replicates=50, seed=4), workers=cores()))
    report("a job beside a busy process on each core", crowded / all_cores, "× the time", "an equal share is 2", most=3)

    with harness.chromium() as browser, harness.server(home()) as server:
        page = watched(browser, f"{server.url}/table2")
        page.get_by_text("Settings", exact=True).click()
        idle = statistics.median(seed_to_repaint(page, seed) for seed in range(10, 25))
        job = Store().submit(Request("study", Table2()))
        page.wait_for_timeout(5000)
        busy = statistics.median(seed_to_repaint(page, seed) for seed in range(30, 45))
        running = Store().job(job)
        Store().delete(job)  # or the next benchmark's server would resume it
        assert running and running.state == "running" and running.done
        report("an uncached click while a job runs", busy / idle, "×", f"{busy:.0f} ms against {idle:.0f} ms", most=1.5)
