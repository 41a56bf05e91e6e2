"""Simulation studies of why causal estimates fail. docs/reference.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simcore.graphs.model import Arrow, Node, StructuralModel
    from simcore.inputs import InputError
    from simcore.performance import summarise
    from simcore.studies.regression import Regression
    from simcore.studies.table2 import Table2

__all__ = ["Arrow", "InputError", "Node", "Regression", "StructuralModel", "Table2", "summarise"]

# Loaded on first use, so that the command line starts without the libraries it does not need.
_MODULES = {
    "Arrow": "graphs.model",
    "InputError": "inputs",
    "Node": "graphs.model",
    "Regression": "studies.regression",
    "StructuralModel": "graphs.model",
    "Table2": "studies.table2",
    "summarise": "performance",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'simcore' has no attribute {name!r}")
    return getattr(import_module(f"simcore.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
