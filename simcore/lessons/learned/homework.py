"""The exercises. Where there are options, each draws its answer first."""

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.random import Generator
from scipy.special import ndtr, ndtri

from simcore.lessons.learned.study import Learned
from simcore.teaching import markup
from simcore.teaching.homework.dealing import apart
from simcore.teaching.homework.number_questions import APART, BY_HAND, short
from simcore.teaching.homework.question import Exercise, Number, Pick, Question, one_of
from simcore.teaching.wording import listed, percent

DATASETS = 100
# Each with the bandwidths and the cross-fitting that bring it about, and the reason.
DIAGNOSES = {
    "The learner is too stiff": (
        (0.3, 0.2, 0.15),
        (False, True),
        "AIPW's bias is large beside its spread, and the plug-in's is larger still. The curves miss the truth, with or "
        "without cross-fitting.",
    ),
    "It is judged on rows that it has seen": (
        (0.002, 0.003),
        (False,),
        "There is no bias to speak of, but AIPW's model SE is far below its empirical SD. Overfitted curves leave "
        "residuals that are too small.",
    ),
    "It is cross-fitted, but needlessly flexible": (
        (0.002, 0.003),
        (True,),
        "AIPW covers, but only because its intervals are wide: it varies several times as much as the plug-in. Wiggly "
        "propensities give some held-out rows huge weights.",
    ),
    "Nothing is much amiss with AIPW": (
        (0.05, 0.04),
        (True,),
        "AIPW's bias is small beside its spread, its model SE is near its empirical SD, and it varies no more than "
        "the plug-in. The plug-in's own bias does not matter to it.",
    ),
}
COVERAGES = {"About 95%": 0.95, "About 85%": 0.85, "About 70%": 0.7, "About 50%": 0.5}
NEAREST, PER_FOLD = 2, 6


def case_of(rng: Generator, diagnosis: str) -> Learned:
    bandwidths, fittings, _ = DIAGNOSES[diagnosis]
    n, seed = 50 * int(rng.integers(8, 13)), int(rng.integers(2**32))
    return Learned(
        n=[n], replicates=DATASETS, seed=seed, bandwidth=[one_of(rng, bandwidths)], cross_fit=[one_of(rng, fittings)]
    )


def diagnose(rng: Generator) -> Question:
    diagnosis = one_of(rng, list(DIAGNOSES))
    study = case_of(rng, diagnosis)

    def shown() -> Markup:
        cells = pd.DataFrame(study.simulate().measures()).query("estimator != 'tmle'")
        names = ("bias", "empirical_sd", "model_se", "coverage")
        plug_in, aipw = zip(*(markup.measure(cells, name) for name in names), strict=True)
        columns = {"Measure": [markup.MEASURE_NAMES[name] for name in names], "Plug-in": plug_in, "AIPW": aipw}
        note = f"95% intervals, from {DATASETS} datasets of {study.n[0]} rows. ± is one Monte Carlo standard error."
        return markup.table(columns, "Your simulation", "paper", note)

    return Question(
        "A simulation fitted both nuisance models with a learner. Which account fits its results best?",
        Pick(list(DIAGNOSES), diagnosis),
        f"{DIAGNOSES[diagnosis][2]} The bandwidth was {study.bandwidth[0]:g}, "
        f"{'with' if study.cross_fit[0] else 'without'} cross-fitting.",
        shown,
    )


def held_out_residual(rng: Generator) -> Question:
    while True:
        x, y = (
            np.sort(rng.choice(np.arange(1, 60), 2 * PER_FOLD, replace=False)),
            rng.integers(10, 90, 2 * PER_FOLD) / 10,
        )
        fold, arm = np.divmod(rng.permutation(2 * PER_FOLD) % 4, 2)
        row = int(rng.integers(len(x)))
        distance, other, alike = np.abs(x - x[row]), fold != fold[row], arm == arm[row]
        used, *misused = (np.flatnonzero(pool)[np.argsort(distance[pool])] for pool in (other & alike, alike, other))
        answer, seen, mixed = (y[row] - y[rows[:NEAREST]].mean() for rows in (used, *misused))
        tied = len(set(distance)) < len(distance)
        if not tied and apart(answer, seen, APART) and apart(answer, mixed, APART) and apart(answer, 0, APART):
            break
    used = np.sort(used[:NEAREST])
    slips = [
        (seen, "That lets the learner see the row's own fold, and the row itself. Use only the other fold."),
        (mixed, "The outcome model is fitted within each arm. Use only rows with the same A."),
        (-answer, "A residual is Y less the prediction."),
    ]
    columns = {"Row": range(1, len(x) + 1), "Fold": fold + 1, "A": arm, "X": x, "Y": [f"{each:.1f}" for each in y]}
    return Question(
        f"A learner predicts Y as the mean of the {NEAREST} training rows that have the same A and the nearest X. "
        f"With cross-fitting on these two folds, what is the residual of row {row + 1}? Give two decimals.",
        Number([answer], BY_HAND, slips),
        f"Row {row + 1} is in fold {fold[row] + 1}, so the learner sees only fold {2 - fold[row]}. There the nearest "
        f"rows with A = {arm[row]} are {listed(str(each + 1) for each in used)}, whose mean Y is "
        f"{short(y[used].mean())}. The residual is {short(y[row])} − {short(y[used].mean())} = {short(answer)}. "
        "In sample the row would have been "
        f"its own nearest neighbour, and its residual {short(seen)}.",
        lambda: markup.table(columns, "Your data", "paper"),
    )


def shrinking_errors(rng: Generator) -> Question:
    bias, outcome = int(rng.integers(12, 80)) * 12, one_of(rng, (2, 3, 4))
    propensity = one_of(rng, [each for each in (1.5, 2, 3, 4) if each != outcome and each + outcome != each * outcome])
    answer = bias / (outcome * propensity)
    slips = [
        (bias / outcome, "That is what the plug-in's bias would do. AIPW's depends on the propensity error too."),
        (bias / propensity, "AIPW's bias depends on the outcome error too."),
        (bias / (outcome + propensity), "The two errors multiply, and so do the factors by which they shrink."),
    ]
    return Question(
        f"In a large study AIPW is off by {bias} grams, because both learners are too stiff. At every X, better ones "
        f"divide the outcome model's errors by {outcome}, and the propensity's error by {propensity:g}. Take the "
        "weights as unchanged. What is AIPW's bias now, in grams? Give one decimal.",
        Number([answer], 0.051, slips),
        f"AIPW's bias is the mean of one error times the other, so it is divided by {outcome} × {propensity:g}, to "
        f"{short(round(answer, 1))}. The plug-in's bias would be divided only by {outcome}.",
    )


def too_narrow(rng: Generator) -> Question:
    option, sd, z = one_of(rng, list(COVERAGES)), int(rng.integers(80, 400)) / 1000, float(ndtri(0.975))
    se = round(sd * ndtri((1 + COVERAGES[option]) / 2) / z * rng.uniform(0.98, 1.02), 3)
    reach = z * se / sd
    return Question(
        f"With a learner and no cross-fitting, AIPW is unbiased, and its estimates are normal with an SD of {sd:.3f}. "
        f"The standard error that it reports is about {se:.3f}. How often will its 95% interval contain the truth?",
        Pick(list(COVERAGES), option),
        f"The interval reaches 1.96 × {se:.3f} each way, which is {reach:.2f} of the true SD. A normal error is that "
        f"small {percent(2 * ndtr(reach) - 1)} of the time.",
    )


EXERCISES = (
    Exercise("What went wrong?", diagnose),
    Exercise("Cross-fit one row", held_out_residual),
    Exercise("Two errors, multiplied", shrinking_errors),
    Exercise("Predict the coverage", too_narrow),
)
