"""Simulation studies of why causal estimates fail. docs/reference.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Each name is loaded on first use, so that the command line starts without the libraries it does not need.
_MODULES = {
    "estimators.own_data": ["estimate_effect"],
    "exact.run": ["run_stan"],
    "graphs.model": ["Arrow", "Node", "StructuralModel"],
    "graphs.reader": ["read_graph"],
    "graphs.writer": ["write_graph"],
    "inputs": ["InputError"],
    "performance": ["summarise"],
    "studies.double_robust": ["DoubleRobust"],
    "studies.own_graph": ["OwnGraph"],
    "studies.regression": ["Regression"],
    "studies.table2": ["Table2"],
}
__all__ = [name for names in _MODULES.values() for name in names]

if TYPE_CHECKING:
    from simcore.estimators.own_data import estimate_effect as estimate_effect
    from simcore.exact.run import run_stan as run_stan
    from simcore.graphs.model import Arrow as Arrow
    from simcore.graphs.model import Node as Node
    from simcore.graphs.model import StructuralModel as StructuralModel
    from simcore.graphs.reader import read_graph as read_graph
    from simcore.graphs.writer import write_graph as write_graph
    from simcore.inputs import InputError as InputError
    from simcore.performance import summarise as summarise
    from simcore.studies.double_robust import DoubleRobust as DoubleRobust
    from simcore.studies.own_graph import OwnGraph as OwnGraph
    from simcore.studies.regression import Regression as Regression
    from simcore.studies.table2 import Table2 as Table2


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"simcore.{module}"), name)
    raise AttributeError(f"module 'simcore' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
