"""The guided path."""

import pandas as pd

from simcore.lessons.table2.study import CONTROLS
from simcore.teaching.guide import Step, coverage_of
from simcore.teaching.wording import listed, number, percent

OPTIONS = {"About 90%": 0.9, "Around half": 0.5, "Close to 0": 0}


def _sound(cells: pd.DataFrame) -> list[str]:
    return [name for name in CONTROLS if cells.limit_abs_error[name] == 0]


STEPS = (
    Step(
        "A paper prints this table, to report the effect of X on Y. Which rows would you believe?",
        {"All five": 5, "Only X's": 1, "None": 0},
        {"n": 2500, "confounded": True},
        {"reveal": True},
        lambda c: (c.limit_abs_error == 0).sum(),
        lambda c: (
            f"Only X's. Over many such datasets its interval contains the truth {percent(c.coverage['X'])} of the "
            f"time. The best of the other rows manages {percent(c.coverage.drop('X').max())}."
        ),
        tab="dataset",
    ),
    Step(
        "A 90% interval should contain the truth 90% of the time. What happens to Z's if hidden U also causes Z?",
        OPTIONS,
        {"n": 100},
        {"confounded": True},
        coverage_of("Z"),
        lambda c: f"Z's coverage is {percent(c.coverage['Z'])}. Its coefficient now picks up U's effect on Y.",
    ),
    Step(
        "Surely more data will help. With 2,500 rows in place of 100, what will Z's coverage be?",
        OPTIONS,
        {"n": 100, "confounded": True},
        {"n": 2500},
        coverage_of("Z"),
        lambda c: (
            f"It is {percent(c.coverage['Z'])}. Each interval shrank around its own dataset's wrong value, "
            f"{number(c.mean_abs_error['Z'], 2)} off on average."
        ),
    ),
    Step(
        "Now a million rows. What will the coverage be for the treatment, X?",
        OPTIONS,
        {"n": 2500, "confounded": True},
        {"n": 1_000_000},
        coverage_of("X"),
        lambda c: f"X holds, at {percent(c.coverage['X'])}. The controls were chosen to identify X, not each other.",
    ),
    Step(
        "Take the arrow from U to Z away again. How many of the four controls will recover?",
        {"All four": 4, "One": 1, "None": 0},
        {"n": 1_000_000, "confounded": True},
        {"confounded": False},
        lambda c: len(_sound(c)),
        lambda c: f"Only {listed(_sound(c))}, and only for its direct effect. The others share a hidden cause with Y.",
    ),
    Step(
        "Back to 2,500 rows with the arrow on. If the outcome is five times noisier, what will Z's coverage be?",
        OPTIONS,
        {"n": 2500, "confounded": True},
        {"outcome_sd": 1.0},
        coverage_of("Z"),
        lambda c: (
            f"It rises to {percent(c.coverage['Z'])}, with the same bias. Wide intervals hide bias, and cure nothing."
        ),
    ),
    Step(
        "So far each dataset had its own random coefficients. In one fixed world, where will W's estimates fall?",
        {"Around the truth": 0, "Piled on one wrong value": 1},
        {"n": 10_000, "confounded": True},
        {"worlds": "fixed"},
        lambda c: abs(c.bias["W"]) > 2 * c.empirical_sd["W"],
        lambda c: f"They pile up {number(c.bias['W'], 2)} from the truth. A replication would only confirm the error.",
    ),
)
