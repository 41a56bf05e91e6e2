"""The Table 2 study against a loop that draws rows and calls statsmodels."""

import itertools

import numpy as np
import statsmodels.api as sm
from scipy.special import expit

from benchmarks.timing import command_seconds, process_cost, report, seconds


def statsmodels_loop() -> None:
    """The published grid. It takes the intervals but makes no summary, which favours it."""
    rng = np.random.default_rng(1)
    for delta, n, _ in itertools.product((1, 0), (2500, 5000, 10000), range(500)):
        g = rng.normal(0.5, 0.5, 10)
        noise = 0.1 * rng.standard_normal((8, n))
        u, v = 1 + noise[0], 0.5 + noise[1]
        w, j, el = g[0] * u + noise[2], g[1] * v + noise[3], g[2] * u + g[3] * v + noise[4]
        z = g[4] * w + g[5] * el + delta * u + noise[5]
        x = rng.random(n) < expit(g[6] * z + g[7] * w + g[8] * j + g[9] * el + 0.1 * noise[6])
        y = 0.5 - 0.5 * x + 0.5 * el + 0.5 * w + u + v + 2 * noise[7]
        if 0 < x.sum() < n:
            sm.OLS(y, np.column_stack([np.ones(n), x, z, el, j, w])).fit().conf_int(0.1)


def main() -> None:
    fast, slow = command_seconds("table2"), seconds(statsmodels_loop, 3)
    report("published grid, faster by", slow / fast, "×", f"{1000 * fast:.1f} ms against {slow:.2f} s", least=250)
    small, large = (command_seconds("table2", "--n", n, "--replicates", "5000") for n in ("10000", "1000000"))
    report("n = 1,000,000 over n = 10,000", large / small, "×", most=1.5)
    cpu, memory = process_cost("-m", "simcore", "table2", "--n", "2500", "--replicates", "1000000")
    report("a million datasets in each of two cells", memory, " MB", f"{cpu:.1f} s of CPU", most=1000)
    cold = min(process_cost("-m", "simcore", "table2", "--seed", str(seed))[0] for seed in range(5))
    floor = min(process_cost("-c", "import pandas, scipy.special")[0] for _ in range(5))
    report("cold start, CPU over importing pandas and SciPy", cold / floor, "×", f"{cold:.2f} s", most=2)
