"""Simulation studies of why causal estimates fail. docs/reference.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simcore.estimators.own_data import estimate_effect
    from simcore.exact.run import run_stan
    from simcore.graphs.model import Arrow, Node, StructuralModel
    from simcore.inputs import InputError
    from simcore.performance import summarise
    from simcore.studies.double_robust import DoubleRobust
    from simcore.studies.regression import Regression
    from simcore.studies.table2 import Table2

__all__ = [
    "Arrow",
    "DoubleRobust",
    "InputError",
    "Node",
    "Regression",
    "StructuralModel",
    "Table2",
    "estimate_effect",
    "run_stan",
    "summarise",
]

# Loaded on first use, so that the command line starts without the libraries it does not need.
_MODULES = {
    "Arrow": "graphs.model",
    "DoubleRobust": "studies.double_robust",
    "InputError": "inputs",
    "Node": "graphs.model",
    "Regression": "studies.regression",
    "StructuralModel": "graphs.model",
    "Table2": "studies.table2",
    "estimate_effect": "estimators.own_data",
    "run_stan": "exact.run",
    "summarise": "performance",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'simcore' has no attribute {name!r}")
    return getattr(import_module(f"simcore.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
