"""The exercises. Each draws its answer first, and then a process and models that have it."""

from dataclasses import replace
from functools import cache
from itertools import product
from math import sqrt

import numpy as np
from markupsafe import Markup
from numpy.random import Generator

from simcore.core.matrices import Array
from simcore.estimators.average_effect import Estimator, wald
from simcore.lessons.double_robust.analyses import ANALYSES, METHODS, OMISSIONS, PROCESSES, TERMS, Analysis, models_of
from simcore.lessons.double_robust.models import NAMES
from simcore.lessons.double_robust.patterns import POPULATION, Patterns
from simcore.lessons.double_robust.theory import large_sample
from simcore.render.html import PARTS
from simcore.teaching import markup
from simcore.teaching.homework.dealing import apart
from simcore.teaching.homework.figures import printed, side_by_side
from simcore.teaching.homework.number_questions import APART, AS_PRINTED, BY_HAND, factor, short
from simcore.teaching.homework.question import Exercise, Number, Pick, Question, one_of
from simcore.teaching.wording import listed, number, percent, plus_minus, share_of

ROWS, DATASETS = 5000, 200
CLEAR_BIAS = 0.05  # over ten Monte Carlo errors of such datasets
# By whether the propensity model and the outcome model are right.
UNBIASED = {
    (True, True): "All three",
    (False, True): "Only AIPW and regression",
    (True, False): "Only AIPW and IPW",
    (False, False): "None of them",
}
FAULTS = {
    (True, True): "Both models were right",
    (False, True): "Only the propensity model was wrong",
    (True, False): "Only the outcome model was wrong",
    (False, False): "Both models were wrong",
}
COVERAGES = {"Over 90%": 0.93, "About 75%": 0.75, "About 40%": 0.4, "Under 5%": 0.01}
SE_PER_NOISE = 2.1  # roughly AIPW's standard error, times √n, over the outcome's noise
RULE = "Regression needs the outcome model to be right, IPW the propensity model, and AIPW either."


def _name(method: Estimator) -> str:
    """Inside a sentence."""
    return method if method == "regression" else NAMES[method]


def _is_clear(analysis: Analysis, method: Estimator, least: float) -> bool:
    return analysis.should_work(method) or abs(analysis.bias(method)) >= least


@cache
def _having(right: tuple[bool, bool], hidden: bool = False) -> list[Analysis]:
    """Those in which these models are right, apart from U, and no bias is small by luck."""
    return [
        analysis
        for analysis in ANALYSES
        if tuple(map(analysis.is_right, TERMS)) == right
        and bool(analysis.process.confounding) == hidden
        and all(_is_clear(analysis, method, CLEAR_BIAS) for method in METHODS)
    ]


def _plus(coefficient: float | Array, term: str) -> str:
    return f" {'−' if coefficient < 0 else '+'} {abs(coefficient):g}·{term}" if coefficient else ""


def _state(analysis: Analysis, model: str) -> str:
    omitted = analysis.omitted(model)
    if not analysis.is_right(model):
        return f"the {model} model is wrong: it omits {omitted}"
    return f"the {model} model is right" + (f": there is no {omitted} to miss" if omitted else "")


def _biases(analysis: Analysis) -> str:
    biases = (f"{short(round(analysis.bias(method), 3))} for {_name(method)}" for method in METHODS)
    return f"With endless data the bias is {listed(biases)}."


def which_are_unbiased(rng: Generator) -> Question:
    right = one_of(rng, list(UNBIASED))
    hidden = not any(right) and rng.random() < 0.5
    analysis = one_of(rng, _having(one_of(rng, list(UNBIASED)[:3]) if hidden else right, hidden))
    process = analysis.process
    u = _plus(process.confounding, "U")
    states = f"Here {_state(analysis, 'propensity')}; and {_state(analysis, 'outcome')}."
    if hidden:
        states = "Here U causes both A and Y and is in neither model, so both are wrong, whatever else they hold."
    lines = {
        "True log-odds of A:": f"−0.2{_plus(0.7 * process.steepness, 'X1')}{_plus(-0.5 * process.steepness, 'X2')}"
        f"{_plus(process.propensity_interaction, 'X1·X2')}{u}",
        "True mean of Y:": f"1 + 0.5·X1 − 0.25·X2 + 2·A{_plus(process.outcome_interaction, 'A·X1·X2')}{u}",
        "Your propensity model:": f"logistic regression of A on {listed(analysis.kept('propensity'))}",
        "Your outcome model:": f"linear regression of Y on {listed(analysis.kept('outcome'))}",
    }
    return Question(
        f"{'X1, X2 and an unmeasured U' if hidden else 'X1 and X2'} are independent, and each is −1 or +1 with equal "
        "chance. You estimate the average effect of A on Y by regression, by IPW and by AIPW, with these models. "
        "Which of them are unbiased in large samples?",
        Pick(list(UNBIASED.values()), UNBIASED[right]),
        f"{RULE} {states} {_biases(analysis)}",
        lambda: Markup().join(PARTS.paragraph(text, lead) for lead, text in lines.items()),
    )


def _standard_error(process: Patterns, n: int) -> float:
    """AIPW's in large samples, with neither interaction in the models."""
    se = Analysis(process, "interaction", "interaction").estimate(process.population(), "aipw").se[0]
    return float(se * sqrt(POPULATION / n))


def coverage_world(rng: Generator) -> tuple[Patterns, int]:
    """A process and an n. The noise is set to put the bias near one of the options' numbers of standard errors."""
    errors, n = one_of(rng, (0.4, 1.28, 2.2, 4.2)), 400 * int(rng.integers(5, 26))
    process = Patterns(1.0, one_of(rng, (-0.8, -0.5, 0.6)), one_of(rng, (-1.5, 0.9, 1.2)), 0.6, 0)
    bias = Analysis(process, "interaction", "interaction").bias("aipw")
    return replace(process, outcome_sd=abs(bias) * sqrt(n) / errors / SE_PER_NOISE), n


def predict_coverage(rng: Generator) -> Question:
    process, n = coverage_world(rng)
    theory = large_sample(process, 0, ["aipw"], [n], 0.95, "influence")
    bias, coverage = theory["limit_bias"][-1], theory["expected_coverage"][-1]
    root, se = one_of(rng, (2, 4)), _standard_error(process, n)
    return Question(
        f"Both of your models omit an interaction. In a simulation with n = {n // root**2:,}, AIPW has a bias of "
        f"{number(bias)}, and its standard error is {number(se * root)} and about right. How often will its 95% "
        f"interval contain the truth with n = {n:,}?",
        Pick(list(COVERAGES), min(COVERAGES, key=lambda option: abs(COVERAGES[option] - coverage))),
        f"More rows leave the bias as it is. With {root**2} times the rows, the standard error is divided by {root}, "
        f"to {number(se)}. The bias is then {abs(bias) / se:.1f} standard errors, and an interval reaches 1.96 of them "
        "each way. A bias of 2 standard errors would make it miss half the time, and one of 4 nearly always. Here "
        f"the coverage is {percent(coverage)}.",
    )


def which_was_wrong(rng: Generator) -> Question:
    right = one_of(rng, list(FAULTS))
    analysis, seed = one_of(rng, _having(right)), int(rng.integers(2**63))

    def shown() -> Markup:
        (batch,) = analysis.process.draw(ROWS, DATASETS, seed)
        effects = np.array([analysis.estimate(batch.cells, method) for method in METHODS])
        errors, truth = effects[:, 0] - analysis.process.effect, analysis.process.effect
        ends = wald(effects[:, 0], effects[:, 1], 0.95)
        covered = ((ends["lower"] <= truth) & (truth <= ends["upper"])).mean(axis=1)
        columns = {
            "Method": [NAMES[method] for method in METHODS],
            "Bias": map(plus_minus, errors.mean(axis=1), errors.std(axis=1, ddof=1) / sqrt(DATASETS)),
            "Coverage": [share_of(share, sqrt(share * (1 - share) / DATASETS), DATASETS) for share in covered],
        }
        note = f"95% intervals, from {DATASETS} datasets of {ROWS:,} rows. ± is one Monte Carlo standard error."
        return markup.table(columns, "Your simulation", "paper", note)

    return Question(
        "A simulation estimated an average effect in three ways, from one propensity model and one outcome model. "
        "There was no hidden confounder. Which account fits its results best?",
        Pick(list(FAULTS.values()), FAULTS[right]),
        f"{RULE} So regression shows up the outcome model, and IPW the propensity model. A bias of two or three Monte "
        f"Carlo errors can be chance. Here {_state(analysis, 'propensity')}; and {_state(analysis, 'outcome')}. "
        + _biases(analysis),
        shown,
    )


@cache
def _choices(process: Patterns, method: Estimator, working: bool) -> list[Analysis]:
    """Analyses that are clearly biased, or else those that work. For AIPW, that is on one right model."""
    analyses = (Analysis(process, *omissions) for omissions in product(OMISSIONS, repeat=2))
    if not working:
        return [analysis for analysis in analyses if abs(analysis.bias(method)) >= 2 * APART]
    return [a for a in analyses if a.should_work(method) and (method != "aipw" or not all(map(a.is_right, TERMS)))]


def _true_terms(process: Patterns, model: str) -> str:
    return listed(TERMS[model] if getattr(process, f"{model}_interaction") else TERMS[model][:-1])


def which_to_report(rng: Generator) -> Question:
    best, in_the_middle = one_of(rng, METHODS), rng.random() < 1 / 3
    shift, sign = rng.uniform(-1.5, 3), one_of(rng, (-1, 1))  # to hide the lesson's effect, and which way a bias goes
    while True:
        process = one_of(rng, [each for each in PROCESSES if not each.confounding])
        analyses = {method: one_of(rng, _choices(process, method, method == best)) for method in METHODS}
        first, second = (analyses[method].bias(method) for method in METHODS if method != best)
        if (first * second < 0) != in_the_middle:
            continue
        cells = process.one(ROWS, int(rng.integers(2**63)), 0)
        effects = {method: analysis.estimate(cells, method) for method, analysis in analyses.items()}
        values = {method: round(sign * float(effect.estimate[0] + shift), 3) for method, effect in effects.items()}
        if all(apart(values[method], values[best], APART) for method in METHODS if method != best):
            break
    reasons = {
        method: f"For {_name(method)}, {'; and '.join(_state(analysis, model) for model in models_of(method))}."
        for method, analysis in analyses.items()
    }

    def shown() -> Markup:
        columns = {"Method": [NAMES[method] for method in METHODS], "Estimate": map(printed, values.values())}
        se = np.mean([effect.se for effect in effects.values()])  # singly, the smallest would mark the right model
        table = markup.table(columns, "Your estimates", "paper", f"n = {ROWS:,}. Standard errors are about {se:.2f}.")
        models = (
            PARTS.paragraph(
                " ".join(f"{model.title()} model: {', '.join(analysis.kept(model))}." for model in models_of(method)),
                f"{NAMES[method]}.",
            )
            for method, analysis in analyses.items()
        )
        return side_by_side(table, Markup().join(models))

    return Question(
        f"The true log-odds of treatment A are linear in {_true_terms(process, 'propensity')}. The true mean of Y is "
        f"linear in {_true_terms(process, 'outcome')}. Nothing is hidden. Three analysts of one dataset each chose "
        "their own models. Which estimate of the average effect would you report? Type the number.",
        Number([values[best]], AS_PRINTED, [(values[m], reasons[m]) for m in METHODS if m != best]),
        f"{RULE} {' '.join(reasons.values())} So report {printed(values[best])}. The true effect is "
        f"{printed(sign * (process.effect + shift))}.",
        shown,
    )


def one_contribution(rng: Generator) -> Question:
    treated, e = bool(rng.integers(2)), one_of(rng, (0.2, 0.25, 0.4, 0.6, 0.75, 0.8))
    m0, effect = int(rng.integers(20, 60)) / 10, int(rng.integers(5, 30)) / 10
    m1, residual = m0 + effect, int(rng.integers(3, 16)) / one_of(rng, (-10, 10))
    predicted, chance, sign = (m1, e, 1) if treated else (m0, 1 - e, -1)
    y, corrected = predicted + residual, predicted + residual / chance
    answer = effect + sign * residual / chance
    slips = [
        (effect, "That is the outcome model's prediction alone. AIPW corrects it with the weighted residual."),
        (effect + sign * residual / (1 - chance), "Divide by the chance of the treatment that this person got."),
        (effect - sign * residual / chance, "The correction is added for the treated, and subtracted for the others."),
        (effect + sign * residual * chance, "The weight is 1 over the chance, so divide by the chance."),
    ]
    return Question(
        "AIPW averages one number for each person: their predicted outcome if treated, less that if untreated, after "
        "the prediction for the treatment that they got is corrected by their inverse-probability-weighted residual. "
        f"One person was {'treated' if treated else 'not treated'}, and has Y = {short(y)}. Their fitted probability "
        f"of treatment is {e}. The outcome model predicts {short(m1)} if treated, and {short(m0)} if not. What is "
        "their number? Give two decimals.",
        Number([answer], BY_HAND, slips),
        f"The treatment that they got had a chance of {short(chance)}. Their residual is "
        f"{short(y)} − {short(predicted)} = {short(residual)}, so that prediction becomes {short(predicted)} + "
        f"{factor(residual)}/{short(chance)} = {short(corrected)}. Treated less "
        f"untreated is {short(corrected if treated else m1)} − {factor(m0 if treated else corrected)} = "
        f"{short(answer)}. If the outcome model is right, such corrections average to 0, whatever the weights.",
    )


EXERCISES = (
    Exercise("Which methods are unbiased?", which_are_unbiased),
    Exercise("Which model was wrong?", which_was_wrong),
    Exercise("Which estimate would you report?", which_to_report),
    Exercise("Predict the coverage", predict_coverage),
    Exercise("One person's part in AIPW", one_contribution),
)
