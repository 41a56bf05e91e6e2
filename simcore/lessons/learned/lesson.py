from dataclasses import replace

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.lessons.learned import guide, homework, outline, picture, screen
from simcore.lessons.learned.study import SIZE, Learned
from simcore.teaching import r_script
from simcore.teaching.lesson import Box, Lesson, Slider

STOPS = (0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02, 0.01, 0.005, 0.002)
ROWS = replace(SIZE, high=inputs.LARGEST_N_BY_ROWS)  # the picture needs a dataset's rows


def methods(study: Learned) -> str:
    fitting = "Each of five folds is predicted from the other four" if all(study.cross_fit) else "It sees every row"
    return (
        f"The learner is a weighted average, with weights exp(−|x − x′|/{study.bandwidth[0]:g}): of A for the "
        f"propensity, which is kept between 0.025 and 0.975, and of Y within each arm. {fitting}. AIPW and TMLE have "
        "Wald intervals from the influence function, and TMLE moves each arm's predictions by its weighted mean "
        "residual. The plug-in has no valid standard error."
    )


LESSON = Lesson(
    name="learned",
    order=25,
    title="Learned models",
    question="Why not let a machine learn the models?",
    story="A learner needs no formula. Too stiff, it is biased; too flexible, it has seen the rows that judge it.",
    study=Learned,
    slider=Slider(STOPS, 0.2, "bandwidth", ends=("Stiff", "Flexible"), falling=True),
    boxes=[Box("cross_fit", "Cross-fitting: predict only unseen rows")],
    process="X takes 200 evenly spaced values between 0 and 1. The log-odds of treatment A are 1.5·sin(2πX), and "
    "Y = X + 2·sin(2πX) + A·(2 + cos(2πX)) + noise of SD 1, so the average effect is 2.",
    estimand="The truth is the treatment's average effect.",
    methods=methods,
    names=screen.NAMES,
    focus="aipw",
    measures=("coverage", "bias", "limit_bias", "empirical_sd", "model_se", "mean_half_width", "rmse"),
    condition=lambda study, values: "cross-fitted" if values["cross_fit"] else "not cross-fitted",
    score=screen.score,
    conclude=screen.conclude,
    picture=picture.fitted_curves,
    picture_on_card=True,
    picture_first=True,
    curves=("bias", "coverage", "mean_half_width"),
    introduction=outline.introduction,
    script=lambda study, values: r_script.filled("lessons/learned/script.R", study),
    tabs=outline.TABS,
    guide=guide.STEPS,
    exercises=homework.EXERCISES,
    page_settings={"n": Setting(500, ROWS, "Sample size", "Rows in each dataset.", 100, "n = {:,}".format)},
)
