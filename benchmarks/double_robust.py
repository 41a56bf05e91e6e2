"""The double-robustness study against a loop that fits each of the four models once a dataset with statsmodels.

The loop gives the same estimates and standard errors, but makes no summary.
"""

import numpy as np
from scipy.special import expit

from benchmarks.timing import command_seconds, report, seconds
from tests.slow_effects import four_pattern_terms, kang_schafer_terms, slow_effects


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


def main() -> None:
    fast, slow = command_seconds("double-robust"), seconds(four_patterns_loop, 3)
    report("default study, faster by", slow / fast, "×", f"{1000 * fast:.1f} ms against {slow:.2f} s", least=200)
    report("n = 1,000,000 over n = 500", command_seconds("double-robust", "--n", "1000000") / fast, "×", most=1.5)
    fast, slow = command_seconds("double-robust", "--design", "kang-schafer", repeats=5), seconds(kang_schafer_loop, 3)
    report("Kang–Schafer, faster by", slow / fast, "×", f"{1000 * fast:.0f} ms against {slow:.2f} s", least=5)
