from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from simcore.core.inputs import Choice, InputError
from simcore.estimators.intervals import INTERVAL
from simcore.lessons.double_robust import guide, homework, outline, screen
from simcore.lessons.double_robust.charts import ZIP_CAPTION, zip_spec
from simcore.lessons.double_robust.models import NAMES, ROBUST, chosen, methods, process, scenario, with_all_methods
from simcore.lessons.double_robust.results import comparison
from simcore.lessons.double_robust.script import in_r
from simcore.lessons.double_robust.study import FOUR_PATTERNS, DoubleRobust
from simcore.render.figure import Figure
from simcore.teaching.handout import Takeaway, extent
from simcore.teaching.lesson import SIZES, Box, Lesson, Slider, Values


class LiveInterval(Choice[str]):
    """The intervals that are quick enough for every stop of the slider."""

    def __call__(self, value: object) -> str:
        if INTERVAL(value) == "bootstrap":
            raise InputError("The bootstrap is too slow for the slider. Choose sandwich, or see the tab The interval.")
        return super().__call__(value)


LIVE_INTERVAL = replace(
    DoubleRobust.settings()["interval"],
    rule=LiveInterval("interval", ("influence", "sandwich")),
    help="AIPW's and TMLE's standard error. The tab The interval has the bootstrap too.",
)


def take_away(taken: Takeaway, summary: pd.DataFrame, values: Values) -> Takeaway:
    """A table of every method in every scenario takes the scoreboard's place."""
    study, compared = with_all_methods(taken.study), comparison(taken.study)
    caption = f"{scenario(study, *chosen(values))}, n = {study.n[0]:,}. {ZIP_CAPTION}"
    zipped = Figure("Zip plot of AIPW", caption, zip_spec(), {"zip": compared.zips[*chosen(values), "aipw"]})
    return replace(
        taken,
        study=study,
        methods=f"{methods(study)} {extent(study)} The coverage curves repeat this at each n that they mark.",
        picture=Markup(),
        table=compared.all_methods,
        figures=[*taken.figures, zipped],
    )


LESSON = Lesson(
    name="double-robust",
    order=20,
    title="Double robustness",
    question="Two models, two chances: how many can be wrong?",
    story="AIPW and TMLE lean on two models and need only one to be right. Break one, then the other, then both.",
    study=DoubleRobust,
    slider=Slider((20, *SIZES), start=500),
    boxes=[
        Box("propensity_wrong", "Break the propensity model", "propensity", ("right", "wrong")),
        Box("outcome_wrong", "Break the outcome model", "outcome", ("right", "wrong")),
    ],
    fixed={"design": FOUR_PATTERNS, "estimators": ROBUST},
    page_settings={"interval": LIVE_INTERVAL},
    process=process,
    estimand="The truth is the treatment's average effect.",
    methods=methods,
    names=NAMES,
    condition=lambda study, values: str(scenario(study, *chosen(values))).replace("Propensity", "propensity"),
    conclude=screen.conclude,
    picture=screen.scoreboard,
    picture_on_card=True,
    take_away=take_away,
    introduction=outline.introduction,
    script=lambda study, values: in_r(study, *chosen(values)),
    tabs=outline.TABS,
    guide=guide.STEPS,
    exercises=homework.EXERCISES,
)
