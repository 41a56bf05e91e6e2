"""The guided path."""

from simcore.lessons.double_robust.screen import width_verdict
from simcore.teaching.guide import Step, coverage_of
from simcore.teaching.wording import number, percent

OPTIONS = {"About 95%": 0.95, "Somewhat lower": 0.9, "Close to 0": 0}
BOTH = {"propensity_wrong": True, "outcome_wrong": True}

STEPS = (
    Step(
        "With both models right, all is well. If we break the propensity model, what will AIPW's coverage be?",
        OPTIONS,
        {"n": 5000},
        {"propensity_wrong": True},
        coverage_of("aipw"),
        lambda c: (
            f"It is {percent(c.coverage['aipw'])}. The right outcome model leaves the weights no bias to correct."
        ),
    ),
    Step(
        "Now mend it, and break the outcome model instead. What will the coverage be?",
        OPTIONS,
        {"n": 5000, "propensity_wrong": True},
        {"propensity_wrong": False, "outcome_wrong": True},
        coverage_of("aipw"),
        lambda c: (
            f"It is {percent(c.coverage['aipw'])}. The right weights correct the wrong model: that is double "
            "robustness."
        ),
    ),
    Step(
        "Each mistake alone was harmless. What will the coverage be with both at once?",
        OPTIONS,
        {"n": 5000, "outcome_wrong": True},
        BOTH,
        coverage_of("aipw"),
        lambda c: (
            f"It is {percent(c.coverage['aipw'])}. The bias, {number(c.limit_bias['aipw'])}, comes from one "
            "model's error times the other's."
        ),
    ),
    Step(
        "Keep both broken, with only 100 rows. How will the coverage compare with 95%?",
        OPTIONS,
        {"n": 5000, **BOTH},
        {"n": 100},
        coverage_of("aipw"),
        lambda c: f"It is {percent(c.coverage['aipw'])}. The bias is still there, mostly hidden by wide intervals.",
    ),
    Step(
        "Only the propensity model is broken, but now it misses a five times stronger interaction. What of coverage?",
        OPTIONS,
        {"n": 5000, "propensity_wrong": True},
        {"propensity_interaction": -2.0},
        coverage_of("aipw"),
        lambda c: (
            f"It is {percent(c.coverage['aipw'])}. AIPW is unbiased, but its intervals are "
            f"{width_verdict(c.limit_se_ratio['aipw'])}."
        ),
    ),
    Step(
        "Both models drop their interaction. If the outcome never had one, what will the coverage be?",
        OPTIONS,
        {"n": 5000, **BOTH},
        {"outcome_interaction": 0.0},
        coverage_of("aipw"),
        lambda c: f"It is {percent(c.coverage['aipw'])}. A model is right or wrong only relative to the world.",
    ),
    Step(
        "Back to step 5's narrow intervals. If a stacked sandwich allows for both fitted models, what of coverage?",
        OPTIONS,
        {"n": 5000, "propensity_wrong": True, "propensity_interaction": -2.0},
        {"interval": "sandwich"},
        coverage_of("aipw"),
        lambda c: (
            f"It is {percent(c.coverage['aipw'])}. The estimates are the same, but their intervals are now "
            f"{width_verdict(c.limit_se_ratio['aipw'])}. That still needs one right model."
        ),
    ),
)
