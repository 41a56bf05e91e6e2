from dataclasses import replace

import pandas as pd

from simcore.lessons.table2 import guide, homework, outline, screen, tabs
from simcore.lessons.table2.study import TREATMENT, Table2
from simcore.render.curves import error_spec
from simcore.render.figure import Figure
from simcore.teaching import r_script
from simcore.teaching.handout import Takeaway
from simcore.teaching.lesson import Box, Lesson, Values
from simcore.teaching.wording import listed


def process(study: Table2) -> str:
    worlds = "drawn from N(0.5, 0.5) for each dataset" if study.worlds == "random" else "fixed"
    return (
        "After Nafa (2022). Hidden U causes W and L, and hidden V causes J and L. W and L cause Z, and all four "
        f"cause the binary treatment X. Those ten coefficients are {worlds}. With U → Z on, U also causes Z, with "
        f"coefficient {study.strength:g}. Y = 0.5 − 0.5·X + 0·Z + 0.5·L + 0·J + 0.5·W + U + V + noise of SD "
        f"{study.outcome_sd:g}."
    )


def with_errors(taken: Takeaway, summary: pd.DataFrame, values: Values) -> Takeaway:
    term = (*taken.study.terms[1:], TREATMENT)[0]
    errors = Figure(
        f"Error against sample size, for {term}",
        "Solid: mean absolute error. Dashed: the intervals' half-width.",
        error_spec(tuple(tabs.CONDITIONS.values()), tabs.SPAN, tabs.error_domain(summary)),
        {"errors": tabs.error_data(summary)[term]},
    )
    return replace(taken, figures=[*taken.figures, errors])


LESSON = Lesson(
    name="table2",
    order=10,
    title="The Table 2 fallacy",
    menu="Table 2",
    question="Can you trust the other rows of Table 2?",
    story="A regression that gets its treatment's effect right can get every control variable's effect wrong.",
    study=Table2,
    boxes=[Box("confounded", "U → Z: hidden U also causes Z")],
    long_run=20_000,  # two Monte Carlo errors are then under half a point, which the screen rounds away
    process=process,
    estimand="The truth for each variable is its direct effect: its coefficient in the equation that made Y. For X "
    "that is also the total effect.",
    methods=lambda study: f"Least squares of Y on {listed(study.terms)}.",
    measures=("coverage", "expected_coverage", "debiased_coverage", "bias", "empirical_sd", "model_se", "rmse"),
    focus="Z",
    score=screen.score,
    conclude=screen.conclude,
    picture=screen.picture,
    take_away=with_errors,
    script=lambda study, values: r_script.of_regression(study.regression(values["confounded"]), study),
    tabs=outline.TABS,
    guide=guide.STEPS,
    exercises=homework.EXERCISES,
    page_settings={  # in one order, however they were ticked
        "controls": replace(Table2.settings()["controls"], rule=lambda names: Table2(controls=names).terms[1:])
    },
)
