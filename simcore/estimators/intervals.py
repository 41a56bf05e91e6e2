"""The three standard errors that a Wald interval can use."""

from typing import Literal, get_args

from simcore.core.inputs import Choice
from simcore.estimators import sandwich
from simcore.estimators.average_effect import ESTIMATORS, Estimator, Method

Interval = Literal["influence", "sandwich", "bootstrap"]
INTERVALS: tuple[Interval, ...] = get_args(Interval)
INTERVAL = Choice("interval", INTERVALS)

_STACKED = {"aipw": sandwich.aipw, "tmle": sandwich.tmle, "bounded_tmle": sandwich.bounded_tmle}

# Regression and IPW have stacked sandwiches to begin with. The bootstrap's caller replaces each standard error.
METHODS: dict[Interval, dict[Estimator, Method]] = {
    "influence": ESTIMATORS,
    "sandwich": {
        name: method._replace(effect=_STACKED.get(name, method.effect), se_method="sandwich")
        for name, method in ESTIMATORS.items()
    },
    "bootstrap": {name: method._replace(se_method="bootstrap") for name, method in ESTIMATORS.items()},
}
