"""The Table 2 study against a loop that draws rows and calls statsmodels."""

import itertools

import numpy as np
import statsmodels.api as sm
from scipy.special import expit

from benchmarks.timing import command_seconds, process_cost, report, seconds
from simcore.lessons.table2.study import CONTROLS
from simcore.lessons.table2.weighting import DRAWS, Table2Weighting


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


def weighting_loop(study: Table2Weighting) -> None:
    """statsmodels for the two fits, and NumPy for each set of weights. It skips balance and one of the sandwiches."""
    rng = np.random.default_rng(1)
    for replicate in range(1, study.replicates + 1):
        rows = study.dataset(study.n[0], study.confounded[0], replicate)
        x, y, columns = rows.X.to_numpy(), rows.Y.to_numpy(), sm.add_constant(rows[list(CONTROLS)].to_numpy())
        sm.OLS(y, np.column_stack([x, columns])).fit().conf_int(0.1)
        logit = sm.Logit(x, columns).fit(disp=0)
        for coefficients in (logit.params, *rng.multivariate_normal(logit.params, logit.cov_params(), DRAWS)):
            e = expit(columns @ coefficients)
            for weights in (x / e, (1 - x) / (1 - e)):
                total = weights.sum()
                _ = weights**2 @ (y - weights @ y / total) ** 2 / total**2


def main() -> None:
    fast, slow = command_seconds("table2"), seconds(statsmodels_loop, 3)
    report("published grid, faster by", slow / fast, "×", f"{1000 * fast:.1f} ms against {slow:.2f} s", least=250)
    small, large = (command_seconds("table2", "--n", n, "--replicates", "5000") for n in ("10000", "1000000"))
    report("n = 1,000,000 over n = 10,000", large / small, "×", most=1.5)
    study = Table2Weighting(n=[2500], confounded=[True])
    fast, slow = seconds(study.simulate, 3), seconds(lambda: weighting_loop(study))
    report("weighting at n = 2,500, faster by", slow / fast, "×", f"{fast:.1f} s against {slow:.1f} s")
    cpu, memory = process_cost("-m", "simcore", "table2", "--n", "2500", "--replicates", "1000000")
    report("a million datasets in each of two cells", memory, " MB", f"{cpu:.1f} s of CPU", most=1000)
    cold = min(process_cost("-m", "simcore", "table2", "--seed", str(seed))[0] for seed in range(5))
    floor = min(process_cost("-c", "import pandas, scipy.special")[0] for _ in range(5))
    report("cold start, CPU over importing pandas and SciPy", cold / floor, "×", f"{cold:.2f} s", most=2)
