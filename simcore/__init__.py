"""Simulation studies of why causal estimates fail. docs/reference.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Each name is loaded on first use, so that the command line starts without the libraries it does not need.
_MODULES = {
    "estimators.own_data": ["estimate_effect"],
    "lessons.exact_study.run": ["run_stan"],
    "lessons.real_learners.run": ["run_learners"],
    "lessons.real_learners.study": ["RealLearners"],
    "publishing.files": ["publish"],
    "core.settings": ["setting"],
    "studies.rows": ["row_study"],
    "graphs.model": ["Arrow", "Node", "StructuralModel"],
    "graphs.reader": ["read_graph"],
    "graphs.writer": ["write_graph"],
    "core.inputs": ["InputError"],
    "studies.performance": ["summarise"],
    "lessons.double_robust.study": ["DoubleRobust"],
    "lessons.learned.study": ["Learned"],
    "studies.own_graph": ["OwnGraph"],
    "studies.regression": ["Regression"],
    "lessons.table2.study": ["Table2"],
    "lessons.table2.weighting": ["Table2Weighting"],
}
__all__ = [name for names in _MODULES.values() for name in names]

if TYPE_CHECKING:
    from simcore.core.inputs import InputError as InputError
    from simcore.core.settings import setting as setting
    from simcore.estimators.own_data import estimate_effect as estimate_effect
    from simcore.graphs.model import Arrow as Arrow
    from simcore.graphs.model import Node as Node
    from simcore.graphs.model import StructuralModel as StructuralModel
    from simcore.graphs.reader import read_graph as read_graph
    from simcore.graphs.writer import write_graph as write_graph
    from simcore.lessons.double_robust.study import DoubleRobust as DoubleRobust
    from simcore.lessons.exact_study.run import run_stan as run_stan
    from simcore.lessons.learned.study import Learned as Learned
    from simcore.lessons.real_learners.run import run_learners as run_learners
    from simcore.lessons.real_learners.study import RealLearners as RealLearners
    from simcore.lessons.table2.study import Table2 as Table2
    from simcore.lessons.table2.weighting import Table2Weighting as Table2Weighting
    from simcore.publishing.files import publish as publish
    from simcore.studies.own_graph import OwnGraph as OwnGraph
    from simcore.studies.performance import summarise as summarise
    from simcore.studies.regression import Regression as Regression
    from simcore.studies.rows import row_study as row_study


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"simcore.{module}"), name)
    raise AttributeError(f"module 'simcore' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
