"""The terms that the lessons use, and their sources."""

import re
from urllib.parse import quote

TERMS = {
    "adjustment set": (
        "Variables that, put in the regression with a term, make its coefficient its total effect. A minimal set has "
        "none to spare."
    ),
    "AIPW": (
        "Augmented inverse-probability weighting. It starts from the outcome model's estimate, and adds the "
        "residuals weighted by the propensity model."
    ),
    "bias": "The mean of estimate − truth over many datasets.",
    "calibration": (
        "A check of a Bayesian computation. Draw true values from the prior and data from the model: the truth's "
        "rank among the posterior draws should then be uniform. It can reveal an error but not rule one out, and as "
        "it needs the truth, it cannot find confounding in real data."
    ),
    "clever covariate": "H = A/e − (1 − A)/(1 − e), where A is the treatment and e the propensity.",
    "collider": (
        "A variable where two arrowheads on a path meet. It blocks the path until you adjust for it, or for one of "
        "its effects."
    ),
    "confounder": (
        "A cause of a variable that also affects the outcome by a path that avoids that variable. Left out, it lends "
        "the variable an association that is not its effect."
    ),
    "coverage": "The share of intervals that contain the truth, over many datasets. A 90% interval promises 90%.",
    "direct effect": (
        "A variable's effect with the regression's other terms held fixed. It still includes any path through a "
        "mediator that is not in the regression."
    ),
    "divergence": "A step at which HMC lost track of the posterior. Even a few cast doubt on a fit.",
    "double robustness": (
        "Being on target in large samples if either the propensity model or the outcome model is right. A "
        "confounder that is missing from both makes both wrong."
    ),
    "effective sample size": "The number of independent draws that a sampler's correlated draws are worth.",
    "empirical SD": "The standard deviation of estimate − truth over many datasets.",
    "HMC": "Hamiltonian Monte Carlo, the method by which Stan draws from a posterior.",
    "IPW": (
        "Inverse-probability weighting. It compares the arms after weighting each person by one over the chance of "
        "the treatment that they got."
    ),
    "limit": "The value that an estimate settles on as the sample grows without end.",
    "mediator": (
        "A variable on a causal path. Adjusting for it leaves out the effect that passes through it, which can shrink "
        "a coefficient, enlarge it or change its sign."
    ),
    "model SE": "The standard error that a method reports, as a root mean square over many datasets.",
    "Monte Carlo standard error": (
        "How far a simulated figure would typically move with another seed. It follows ± on these pages."
    ),
    "open path": (
        "A path that carries association: every collider on it is adjusted for (or has an effect that is), and "
        "nothing else on it is."
    ),
    "outcome model": "A model for the outcome's mean, given the treatment and the covariates.",
    "overlap": "Having both treated and untreated people at every value of the covariates.",
    "propensity model": "A model for the chance of being treated, given the covariates. That chance is the propensity.",
    "R-hat": "A comparison of a sampler's chains with each other. Above 1.01, they have not agreed.",
    "replicate": "One simulated dataset, with its analysis.",
    "RMSE": "The root mean squared error, which combines bias and spread.",
    "seed": "The number from which all of a simulation's random numbers follow.",
    "Table 2 fallacy": (
        "Reading every coefficient of one regression as a causal effect, when the controls were chosen for only one "
        "of them."
    ),
    "TMLE": (
        "Targeted maximum likelihood estimation. It moves the outcome model until the weighted residuals sum to "
        "zero. The lesson's linear update is easy to follow, but can go far astray with poor overlap. The bounded "
        "update, used in practice, keeps every prediction within the outcome's range."
    ),
    "total effect": "A variable's effect through all of its causal paths.",
    "world": "One set of coefficients for a graph's arrows.",
}
REFERENCES = (
    "Cinelli, C., Forney, A. and Pearl, J. (2022). A crash course in good and bad controls. *Sociological Methods & "
    "Research*.",
    "Kang, J. and Schafer, J. (2007). Demystifying double robustness. *Statistical Science*, 22(4).",
    "Morris, T., White, I. and Crowther, M. (2019). Using simulation studies to evaluate statistical methods. "
    "*Statistics in Medicine*. doi:10.1002/sim.8086",
    "Nafa, A. J. (2022). [These Are Not the Effects You Are Looking For]"
    "(https://www.ajordannafa.com/blog/2022/statistical-adjustment-interpretation/). The source of the Table 2 study. "
    "Its published figures are used under CC BY-SA 4.0.",
    "Textor, J. and others. [dagitty](https://www.dagitty.net), whose text format the graph page reads and writes.",
    "Westreich, D. and Greenland, S. (2013). The Table 2 fallacy. *American Journal of Epidemiology*. "
    "doi:10.1093/aje/kws412",
)
_BY_LOWER_CASE = {term.lower(): term for term in TERMS}


def address(term: str) -> str:
    return f"glossary?term={quote(_BY_LOWER_CASE[term.lower()])}"


def linked(markdown: str) -> str:
    """Each [[term]] becomes a link to its entry. A term that has none is a KeyError, which the tests would meet."""
    return re.sub(r"\[\[(.+?)\]\]", lambda match: f"[{match[1]}]({address(match[1])})", markdown)
