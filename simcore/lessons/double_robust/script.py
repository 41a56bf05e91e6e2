"""The lesson's study in base R."""

from dataclasses import replace

from simcore.estimators.bootstrap import FEWEST, RESAMPLES
from simcore.lessons.double_robust.batch import Model
from simcore.lessons.double_robust.study import FOUR_PATTERNS, KANG_SCHAFER, DoubleRobust
from simcore.teaching import r_script

MOST_RESAMPLED = 50  # datasets
PROPENSITY = {
    FOUR_PATTERNS: {"right": "X1 + X2 + X1:X2", "wrong": "X1 + X2"},
    KANG_SCHAFER: {"right": "Z1 + Z2 + Z3 + Z4", "wrong": "X1 + X2 + X3 + X4"},
}
OUTCOME = {
    FOUR_PATTERNS: {"right": "X1 + X2 + A + A:X1:X2", "wrong": "X1 + X2 + A"},
    KANG_SCHAFER: {model: f"{terms} + A" for model, terms in PROPENSITY[KANG_SCHAFER].items()},
}


def in_r(study: DoubleRobust, propensity: Model, outcome: Model) -> str:
    def terms(models: dict[str, str], model: Model) -> tuple[str, str]:
        """With a remark that gives the other model's."""
        other = "wrong" if model == "right" else "right"
        return models[model], f"  # the {other} model has {models[other]}"

    if study.resampled:  # so that R takes minutes, and not hours
        study = replace(study, replicates=min(study.replicates, MOST_RESAMPLED))
    return r_script.filled(
        "lessons/double_robust/script.R",
        study,
        resamples=RESAMPLES,
        fewest=FEWEST,
        propensity=terms(PROPENSITY[study.design], propensity),
        outcome=terms(OUTCOME[study.design], outcome),
    )
