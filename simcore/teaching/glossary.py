"""The terms that the lessons use, and their sources."""

import re
from urllib.parse import quote

TERMS = {
    "adjustment set": (
        "Variables that, put in a regression of the right form with a term, make its coefficient its total effect. A "
        "minimal set has none to spare."
    ),
    "AIPW": (
        "Augmented inverse-probability weighting. Estimate the average effect from the outcome model, then correct it "
        "by adding the mean of that model's residuals, each multiplied by the person's clever covariate."
    ),
    "average effect": "The mean outcome if everyone were treated, minus the mean if no one were.",
    "back door": (
        "A path from the exposure to the outcome that starts with an arrow into the exposure, as X ← Z → Y does. "
        "While it is open, it mixes into the exposure's coefficient an association that is not its effect."
    ),
    "balance": (
        "How alike the treated and the untreated are in a covariate: the gap between their means, in SDs. Weighting "
        "should close it. It says nothing of a variable that was not measured."
    ),
    "bandwidth": (
        "How far a local average reaches. A row that is one bandwidth away gets about a third of the weight, so a "
        "smaller bandwidth makes a more flexible curve."
    ),
    "bias": "The mean of estimate − truth over many datasets.",
    "bootstrap": (
        "Resample the rows with replacement, refit every model, and repeat. The SD of those estimates is a standard "
        "error. It measures spread, and does nothing about bias."
    ),
    "calibration": (
        "A check of a Bayesian computation. Draw true values from the prior and data from the model: every rank of "
        "the truth among the posterior draws should then be equally likely. It can reveal an error but not rule one "
        "out, and as it needs the truth, it cannot find confounding in real data."
    ),
    "clever covariate": "A person's IPW weight, negated if untreated: 1/e or −1/(1 − e), where e is the propensity.",
    "collider": (
        "A variable where two arrowheads on a path meet, as C in X → C ← Y. It blocks the path until you adjust for "
        "it (put it in the regression), or for something that it causes."
    ),
    "confounder": (
        "A cause of a variable that also affects the outcome by a path that avoids that variable. Left out, it lends "
        "the variable an association that is not its effect."
    ),
    "coverage": "The share of intervals that contain the truth, over many datasets. A 90% interval promises 90%.",
    "cross-fitting": (
        "Split the rows into folds, and predict each fold from models fitted to the others. No row is then judged by "
        "a model that has seen it."
    ),
    "cross-validation": (
        "Choosing a learner by how well it predicts rows that it was not fitted to. It aims at prediction, and not at "
        "an effect or its interval."
    ),
    "direct effect": (
        "A variable's effect with the regression's other terms held fixed. It still includes any path through a "
        "mediator that is not in the regression."
    ),
    "divergence": "A step at which HMC lost track of the posterior. Even a few cast doubt on a fit.",
    "double robustness": (
        "An estimate's being on target in large samples if either the propensity model or the outcome model is right. "
        "It promises nothing of the interval. A confounder that is missing from both models makes both wrong."
    ),
    "effective sample size": "The number of independent draws that HMC's correlated draws are worth.",
    "empirical SD": "The standard deviation of estimate − truth over many datasets.",
    "exposure": "The variable whose effect a study sets out to estimate. It is also called the treatment.",
    "HMC": "Hamiltonian Monte Carlo, by which Stan draws from a posterior. Each draw starts from the last, in a chain.",
    "identify": (
        "A regression identifies an effect if, with endless data, its coefficient would equal that effect. That "
        "depends on what causes what and on the terms in the regression. More rows cannot bring it about."
    ),
    "influence function": (
        "A number for each row that says how hard it pulls on the estimate. The SD of these, over √n, is a standard "
        "error. AIPW's and TMLE's treat both fitted models as known, so can be too large or small if one is wrong."
    ),
    "IPW": (
        "Inverse-probability weighting. It compares the mean outcomes of the treated and the untreated, after "
        "weighting each person by one over the chance of the treatment that they got."
    ),
    "learner": "A method that finds a curve's shape from the data, with no formula given, as a random forest does.",
    "limit": "The value that an estimate settles on as the sample grows without end.",
    "log-odds": (
        "A chance p written as ln(p/(1 − p)), the scale on which a logistic regression is linear. Log-odds of −2, 0 "
        "and 2 are chances of 12%, 50% and 88%."
    ),
    "mediator": (
        "A variable that passes an effect on, as M in X → M → Y. Adjusting for it leaves out that part of the effect, "
        "which can shrink a coefficient, enlarge it or change its sign."
    ),
    "model SE": "The standard error that a method reports, as a root mean square over many datasets.",
    "Monte Carlo standard error": (
        "How far a simulated figure is typically off, because only so many datasets were drawn. Tables give it after ±."
    ),
    "open path": (
        "A chain of arrows, pointing either way, that carries association: every collider on it is adjusted for (or "
        "causes something that is), and nothing else on it is."
    ),
    "outcome model": "A model for the outcome's mean, given the treatment and the covariates (the other predictors).",
    "overlap": "Having a fair chance of being treated, and of not being treated, at every value of the covariates.",
    "plug-in": (
        "Predict everyone's outcome with treatment and without, and average the differences. It inherits the outcome "
        "model's bias whole. Tables call it regression."
    ),
    "posterior": (
        "How plausible each value of a coefficient is after seeing the data: the prior, reweighted by how well each "
        "value explains them. It takes the model on trust, so a confounder that the model omits misleads it too."
    ),
    "prior": "In a Bayesian analysis, a distribution for how plausible each value of a coefficient is before any data.",
    "propensity model": "A model for the chance of being treated, given the covariates. That chance is the propensity.",
    "R-hat": "A comparison of HMC's separate chains of draws with each other. Above 1.01, they have not agreed.",
    "replicate": "One simulated dataset, with its analysis.",
    "RMSE": "Root mean squared error: the square root of the mean of (estimate − truth)². It combines bias and spread.",
    "sandwich": (
        "A standard error built from each row's own residual, with no assumption that all rows are equally noisy. In "
        "large samples it gives the estimate's spread even if the model is wrong, but it does nothing about bias."
    ),
    "seed": "The number from which all of a simulation's random numbers follow.",
    "stacked sandwich": (
        "A sandwich standard error for the estimate and both fitted models together, so that it allows for their "
        "having been fitted. It is for models with a formula, and not for flexible learners."
    ),
    "Table 2 fallacy": (
        "Reading every coefficient of one regression as a causal effect, when the controls were chosen for only one "
        "of them."
    ),
    "TMLE": (
        "Targeted maximum likelihood estimation. Use the outcome model to predict everyone's outcome with treatment "
        "and without. Then repair those predictions: regress the model's residuals on the clever covariate, with no "
        "intercept, and add what that second regression predicts. The estimate is the mean difference between the two "
        "repaired predictions. With poor overlap this linear repair can go far astray, so in practice it is a "
        "logistic one, which keeps every prediction within the outcome's range: the bounded TMLE."
    ),
    "total effect": "A variable's effect through all of its causal paths.",
    "world": "One set of coefficients for a graph's arrows.",
}
REFERENCES = (
    "Chernozhukov, V. and others (2018). Double/debiased machine learning for treatment and structural parameters. "
    "*The Econometrics Journal*, 21(1).",
    "Cinelli, C., Forney, A. and Pearl, J. (2022). A crash course in good and bad controls. *Sociological Methods & "
    "Research*.",
    "Kang, J. and Schafer, J. (2007). Demystifying double robustness. *Statistical Science*, 22(4).",
    "Liao, S. and Zigler, C. (2020). Uncertainty in the design stage of two-stage Bayesian propensity score analysis. "
    "*Statistics in Medicine*, 39(17).",
    "Morris, T., White, I. and Crowther, M. (2019). Using simulation studies to evaluate statistical methods. "
    "*Statistics in Medicine*. doi:10.1002/sim.8086",
    "Nafa, A. J. (2022). [These Are Not the Effects You Are Looking For]"
    "(https://www.ajordannafa.com/blog/2022/statistical-adjustment-interpretation/). The source of the Table 2 study. "
    "Its published figures are used under CC BY-SA 4.0.",
    "Naimi, A., Mishler, A. and Kennedy, E. (2023). Challenges in obtaining valid causal effect estimates with machine "
    "learning algorithms. *American Journal of Epidemiology*, 192(9).",
    "Textor, J. and others. [dagitty](https://www.dagitty.net), whose text format the graph page reads and writes.",
    "Westreich, D. and Greenland, S. (2013). The Table 2 fallacy. *American Journal of Epidemiology*. "
    "doi:10.1093/aje/kws412",
    "Zivich, P. and Breskin, A. (2021). Machine learning for causal inference: on the use of cross-fit estimators. "
    "*Epidemiology*, 32(3).",
)
ADDRESS = "glossary?term="
_BY_LOWER_CASE = {term.lower(): term for term in TERMS}


def address(term: str) -> str:
    return ADDRESS + quote(_BY_LOWER_CASE[term.lower()])


def linked(markdown: str) -> str:
    """Each [[term]] becomes a link to its entry. A term that has none is a KeyError, which the tests would meet."""
    return re.sub(r"\[\[(.+?)\]\]", lambda match: f"[{match[1]}]({address(match[1])})", markdown)
