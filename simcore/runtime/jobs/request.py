"""What a kind of job supplies: its settings, its numbered fits, and the shape of their results."""

import hashlib
import json
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from functools import cache, cached_property, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self

import simcore.lessons
from simcore.core.inputs import InputError
from simcore.core.matrices import Array
from simcore.runtime.folders import home

MOST_FITS = 60_000


@dataclass(frozen=True)
class Fit:
    """What one dataset gave."""

    number: int
    condition: int
    n: int
    replicate: int
    results: Array  # of the request's `shape`
    draws: Array | None = None  # from a sampler: (rows of the results, chains, draws)


@dataclass(frozen=True)
class Request(ABC):
    """A lesson's requests.py has a subclass, and maps each `kind` to it in `KINDS`."""

    STUDY: ClassVar[type]
    FITTER: ClassVar[str]  # the module with `fit(request, number) -> Fit`, which only a job's own processes load

    kind: str
    study: Any

    def __post_init__(self) -> None:
        if self.total > MOST_FITS:
            raise InputError(f"That is {self.total:,} fits, and the limit is {MOST_FITS:,}. Ask for fewer replicates.")

    def to_json(self) -> str:
        return json.dumps({"kind": self.kind, **asdict(self.study)}, sort_keys=True)

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.canonical().to_json().encode()).hexdigest()[:12]

    @property
    def total(self) -> int:
        return self.study.datasets

    @abstractmethod
    def canonical(self) -> Self:
        """One request that stands for all those with the same fits."""

    @abstractmethod
    def key(self, number: int) -> tuple[int, int, int]:
        """A fit's condition, n and replicate. The cells take turns, so a part-finished job covers them evenly."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """Of one fit's results."""

    @property
    @abstractmethod
    def rows_per_fit(self) -> int:
        """In the table of every fit."""

    @property
    @abstractmethod
    def seconds_per_fit(self) -> float:
        """On one core of the machine in docs/benchmarks.md."""

    @property
    @abstractmethod
    def description(self) -> str:
        """One line that tells it from other requests."""

    @classmethod
    def obstacle(cls) -> str:
        """What must be done before this computer can run such a job, if anything."""
        return ""

    def environment(self) -> dict[str, str]:
        """Variables for the job's processes, which start in another folder."""
        return {"NUISANCE_LAB_HOME": str(home())}

    def keeps_draws(self, fit: Fit) -> bool:
        return False


@cache
def _kinds() -> dict[str, type[Request]]:
    folders = [path.parent.name for place in simcore.lessons.__path__ for path in Path(place).glob("*/requests.py")]
    modules = [import_module(f"{simcore.lessons.__name__}.{folder}.requests") for folder in folders]
    return {name: kind for module in modules for name, kind in getattr(module, "KINDS", {}).items()}


@lru_cache(maxsize=256)  # every stored job is read for every viewer
def from_json(text: str) -> Request:
    settings = json.loads(text)
    name = settings.pop("kind")
    kind = _kinds()[name]
    return kind(name, kind.STUDY(**settings))
