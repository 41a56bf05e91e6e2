"""The double-robustness study against a loop that fits each of the four models once a dataset with statsmodels.

The loop gives the same estimates and standard errors, but makes no summary. The bootstrap's loop is too slow to run on
every dataset, so its time is scaled up from a few.
"""

import numpy as np
from scipy.special import expit

from benchmarks.timing import command_seconds, report, seconds
from simcore import DoubleRobust
from simcore.estimators.bootstrap import RESAMPLES
from tests.slow_effects import four_pattern_terms, kang_schafer_terms, slow_bootstrap, slow_effects


def four_patterns_loop(n: int = 500) -> None:
    rng = np.random.default_rng(1)
    for _ in range(1000):
        x1, x2 = rng.choice([-1.0, 1.0], (2, n))
        a = (rng.random(n) < expit(-0.2 + 0.7 * x1 - 0.5 * x2 - 0.4 * x1 * x2)).astype(float)
        y = 1 + 0.5 * x1 - 0.25 * x2 + a * (2 + 0.6 * x1 * x2) + rng.standard_normal(n)
        list(slow_effects(a, y, *four_pattern_terms(x1, x2)))


def kang_schafer_loop(n: int = 1000) -> None:
    rng = np.random.default_rng(1)
    for _ in range(1000):
        z1, z2, z3, z4 = rng.standard_normal((4, n))
        a = (rng.random(n) < expit(-z1 + 0.5 * z2 - 0.25 * z3 - 0.1 * z4)).astype(float)
        y = 210 + 10 * a + 27.4 * z1 + 13.7 * (z2 + z3 + z4) + rng.standard_normal(n)
        list(slow_effects(a, y, *kang_schafer_terms(z1, z2, z3, z4), bounded=True))


def bootstrap(name: str, study: DoubleRobust, least: float = 0) -> None:
    (n,), by_rows = study.n, study.design == "kang-schafer"
    rows, rng = study.dataset(n), np.random.default_rng(1)
    data = rows.A.to_numpy(float), rows.Y.to_numpy(), rows.filter(like="Z" if by_rows else "X").to_numpy(float).T
    terms = kang_schafer_terms if by_rows else four_pattern_terms
    slow = seconds(lambda: slow_bootstrap(*data, terms, rng.integers(n, size=(RESAMPLES, n)), by_rows), 3)
    options = ["--design", study.design, "--n", str(n), "--replicates", str(study.replicates)]
    fast = command_seconds("double-robust", "--interval", "bootstrap", *options, repeats=3) / study.replicates
    report(f"{name}, faster by", slow / fast, "×", f"{1000 * fast:.1f} ms a dataset against {slow:.2f} s", least=least)


def main() -> None:
    fast, slow = command_seconds("double-robust"), seconds(four_patterns_loop, 3)
    report("default study, faster by", slow / fast, "×", f"{1000 * fast:.1f} ms against {slow:.2f} s", least=200)
    report("n = 1,000,000 over n = 500", command_seconds("double-robust", "--n", "1000000") / fast, "×", most=1.5)
    report("the sandwich over the default", command_seconds("double-robust", "--interval", "sandwich") / fast, "×")
    fast, slow = command_seconds("double-robust", "--design", "kang-schafer", repeats=5), seconds(kang_schafer_loop, 3)
    report("Kang–Schafer, faster by", slow / fast, "×", f"{1000 * fast:.0f} ms against {slow:.2f} s", least=5)
    for n in (500, 5000):
        bootstrap(f"the bootstrap at n = {n:,}", DoubleRobust(n=[n]), least=100)
    bootstrap("the bootstrap of Kang–Schafer", DoubleRobust(design="kang-schafer", replicates=10))
