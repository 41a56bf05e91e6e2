"""The guided path."""

import pandas as pd

from simcore.teaching.guide import Step, coverage_of
from simcore.teaching.wording import number, percent

OPTIONS = {"About 95%": 0.95, "Clearly lower": 0.86, "Under half": 0.25}
STIFF, MIDDLING, WIGGLY = ({"bandwidth": bandwidth} for bandwidth in (0.2, 0.05, 0.005))
CROSS_FIT = {"cross_fit": True}


def _aipw(summary: pd.DataFrame, bandwidth: float, cross_fit: bool) -> pd.Series:
    return summary.set_index(["bandwidth", "cross_fit", "estimator"]).loc[bandwidth, cross_fit, "aipw"]


def _price(summary: pd.DataFrame) -> str:
    before, after = (_aipw(summary, WIGGLY["bandwidth"], cross_fit) for cross_fit in (False, True))
    return (
        f"It is {percent(after.coverage)}, at a price: the intervals are "
        f"{after.mean_half_width / before.mean_half_width:.1f} times as wide, and the estimate is noisier too."
    )


STEPS = (
    Step(
        "This learner is too stiff, and both methods are biased. If it bends more, whose bias will be the smaller?",
        {"The plug-in's": 3, "AIPW's": 0.3, "Both alike": 1},
        STIFF,
        MIDDLING,
        lambda c: abs(c.bias["aipw"] / c.bias["regression"]),
        lambda c: (
            f"AIPW's is {number(c.bias['aipw'], 2)}, and the plug-in's {number(c.bias['regression'], 2)}. AIPW's "
            "bias is one model's error times the other's."
        ),
    ),
    Step(
        "Then surely more flexibility is better. With ten times as much, what will AIPW's coverage be?",
        OPTIONS,
        MIDDLING,
        WIGGLY,
        coverage_of("aipw"),
        lambda c: (
            f"It is {percent(c.coverage['aipw'])}. Each row pulls the curve towards itself, so the residuals look "
            "small, and so does the standard error."
        ),
    ),
    Step(
        "Cross-fitting predicts each row from curves that never saw it. What will the coverage be then?",
        OPTIONS,
        WIGGLY,
        CROSS_FIT,
        lambda summary: _aipw(summary, WIGGLY["bandwidth"], True).coverage,
        _price,
        everywhere=True,
    ),
    Step(
        "Keep cross-fitting, and go back to the stiff learner. What will the coverage be?",
        OPTIONS,
        WIGGLY | CROSS_FIT,
        STIFF,
        coverage_of("aipw"),
        lambda c: f"It is {percent(c.coverage['aipw'])}. Cross-fitting cannot make a stiff curve bend.",
    ),
    Step(
        "In between, with cross-fitting, all is well at n = 500. What will the coverage be with 5,000 rows?",
        OPTIONS,
        MIDDLING | CROSS_FIT,
        {"n": 5000},
        coverage_of("aipw"),
        lambda c: (
            f"At n = 5,000 it is {percent(c.coverage['aipw'])}. The intervals shrank, but AIPW's bias tends to "
            f"{number(c.limit_bias['aipw'], 2)}, not 0. More rows need a more flexible learner."
        ),
    ),
)
