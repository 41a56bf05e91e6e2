"""The learned-models slider against a NumPy loop over rows, which gives the same estimates but makes no summary.

The loop takes one weighted average for each distinct X, not for each row. It runs five datasets, and is scaled up.
"""

import time
from collections.abc import Callable
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import report
from simcore import Learned
from simcore.lessons.learned.lesson import LESSON, STOPS
from simcore.teaching.screen import first_screen
from tests.slow_learner import slow_estimates, slow_rows

LOOPED = 5


def cpu_seconds(work: Callable[[int], object], repeats: int) -> float:
    """`work` gets a new seed each time, and so misses the cache."""
    times = []
    for seed in range(repeats):
        start = time.process_time()
        work(100 + seed)
        times.append(time.process_time() - start)
    return median(times)


def slider(n: int) -> float:
    return cpu_seconds(lambda seed: Learned(n=[n], seed=seed, bandwidth=STOPS).summary(), 5)


def loop(seed: int) -> None:
    rng = np.random.default_rng(seed)
    for _ in range(LOOPED):
        x, a, y, fold = slow_rows(5000, rng)
        for bandwidth in STOPS:
            for cross_fit in (False, True):
                slow_estimates(x, a, y, fold, bandwidth, cross_fit)


def main() -> None:
    with threadpool_limits(1):  # as in a worker
        usual, larger = slider(500), slider(5000)
        report(f"{len(STOPS)} stops, 1,000 replicates", usual, " s of CPU", most=1)
        screen = cpu_seconds(lambda seed: first_screen(LESSON, LESSON.study_for({"seed": seed})), 5)
        report("with its words, pictures and charts", screen, " s of CPU", most=1)
        report("n = 1,000,000 over n = 500", slider(1_000_000) / usual, "×", most=1.5)
        slow = cpu_seconds(loop, 1) * 1000 / LOOPED
        report("n = 5,000, faster by", slow / larger, "×", f"{larger:.2f} s against {slow:.0f} s", least=100)
