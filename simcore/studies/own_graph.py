"""Any graph: what each row of its regression means, and how fast each interval fails."""

from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass, replace
from functools import cached_property, lru_cache
from typing import ClassVar, get_args

import numpy as np
import pandas as pd

from simcore.core import inputs
from simcore.core.matrices import Array, cholesky
from simcore.core.settings import setting
from simcore.graphs.diagram import Diagram
from simcore.graphs.reader import read_graph
from simcore.graphs.verdicts import Dag, Verdict, reachable
from simcore.sampling.worlds import even_worlds
from simcore.studies.binary_population import ACCURACY
from simcore.studies.effects import population_covariance, spread_over_se
from simcore.studies.performance import Estimates
from simcore.studies.regression import Regression, Target, sample_size_rule
from simcore.studies.study import Columns, Progress, Study, grid, no_progress, portion, sizes
from simcore.studies.theory import Theory

MOST_SECONDS = 600  # of estimated work
MOST_BINARY = 50
LONGEST_SETS = 1000  # characters in one cell of a page's download
PRECISION = 1e-9  # a variable must keep this share of its variance, given the others, for its figures to be trusted


def _graph(value: object) -> Diagram:
    if not isinstance(value, str | Diagram):
        raise inputs.refusal("graph", "dagitty text, or what read_graph returned", value)
    return read_graph(value) if isinstance(value, str) else value


@dataclass(frozen=True)
class Row:
    """All that can be said about one term without simulating."""

    term: str
    verdict: Verdict
    limit: float
    total_effect: float
    direct_effect: float
    approximate: bool  # binary nodes make its figures, or the match that the verdict promises, inexact
    minimal_sets: list[list[str]]
    more_sets: bool
    mediates: bool  # it lies on a causal path of the exposure
    half_coverage_n: float  # NaN if its coverage never falls below a half


@dataclass(frozen=True)
class OwnGraph(Study):
    """The regression of a graph's outcome on its exposure and adjusted variables."""

    graph: Diagram | str = setting(MISSING, _graph)
    n: Sequence[int] = sizes((1000,), sample_size_rule(1))
    replicates: int = 1000
    seed: int = 1
    level: float = 0.95
    against: Target = setting(
        "total",
        inputs.Choice("against", get_args(Target)),
        "Judge each row against its",
        "The effect that counts as the truth. The direct effect holds the regression's other terms fixed.",
        phrase="{} effect".format,
    )

    KEYS: ClassVar = ("n", "term")

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.regression.model.binary_nodes) > MOST_BINARY:
            raise inputs.InputError(f"The regression depends on more than {MOST_BINARY} binary variables, the limit.")
        for n in self.n:
            self.regression.size_rule()(n)
        if self.seconds > MOST_SECONDS:
            raise inputs.InputError(
                f"That would take about {self.seconds / 60:,.0f} minutes, and the limit is {MOST_SECONDS // 60}. "
                "Ask for fewer replicates, sizes or terms."
            )

    @property
    def diagram(self) -> Diagram:
        return _graph(self.graph)

    @cached_property
    def dag(self) -> Dag:
        return Dag((arrow.source, arrow.target) for arrow in self.diagram.model.arrows)

    @cached_property
    def regression(self) -> Regression:
        """Only the causes of its variables are simulated."""
        terms, outcome, model = self.diagram.terms, self.diagram.the("outcome"), self.diagram.model
        needed = reachable(self.dag.parents, [*terms, outcome])
        nodes = tuple(node for node in model.nodes if node.name in needed)
        arrows = tuple(arrow for arrow in model.arrows if arrow.target in needed)
        return Regression(replace(model, nodes=nodes, arrows=arrows), outcome, terms, self.against)

    @property
    def datasets(self) -> int:
        return len(self.n) * self.replicates

    @property
    def panels(self) -> Sequence[str]:
        return self.regression.terms

    @property
    def seconds(self) -> float:
        """A rough cost, for limits and progress bars."""
        model, m = self.regression.model, len(self.regression.variables)
        seconds = self.datasets * (2e-9 * m**3 + 1e-8 * m**2)
        if self.regression.route == "rows":
            steps = 8 * len(model.nodes) + len(model.arrows)
            seconds += self.datasets * (6e-5 + 1e-6 * steps) + 1.5e-9 * steps * sum(self.n) * self.replicates
        return seconds

    @property
    def slow(self) -> bool:
        return self.seconds > 0.5 or self.regression.route == "rows"

    @cached_property
    def _explained(self) -> tuple[list[Row], Theory]:
        """Shared by the studies that differ only in their sizes, replicates and seed."""
        return explanation(replace(self, n=[len(self.regression.terms) + 2], replicates=1, seed=0))

    def covariance(self) -> Array:
        """Of the regression's variables in the population, unless they leave nothing to fit."""
        regression, worlds = self.regression, even_worlds(self.regression.model)
        with np.errstate(all="ignore"):
            covariance = population_covariance(regression.model, regression.variables, worlds)
            kept = np.diagonal(cholesky(covariance))[0] ** 2 / np.diagonal(covariance)[0]
        if not (sound := (kept > PRECISION) & (np.diagonal(covariance)[0] < 1e100)).all():
            raise inputs.InputError(
                f"{inputs.quote(regression.variables[sound.argmin()])} is too large, constant, or almost exactly "
                "determined by the other variables. Use smaller coefficients, or more noise (eps)."
            )
        return covariance

    def _explain(self) -> tuple[list[Row], Theory]:
        regression, outcome, covariance = self.regression, self.regression.outcome, self.covariance()
        worlds, exact = even_worlds(regression.model), regression.route == "direct"
        total, direct = (replace(regression, target=target).truth(worlds) for target in ("total", "direct"))
        verdicts = [self.dag.verdict(term, outcome, regression.terms) for term in regression.terms]

        # Where the graph promises an effect, a gap within the arithmetic's own error is no gap.
        raw = Theory.of(covariance, direct)
        promised = np.array([[verdict.kind != "biased"] for verdict in verdicts])
        matches = promised & (np.abs(raw.bias) < (1e-6 if exact else ACCURACY) * raw.unit_se)
        limit, truth = direct + np.where(matches, 0, raw.bias), total if self.against == "total" else direct
        theory = Theory.rounded(truth, limit - truth, raw.unit_se)
        if regression.model.binary_nodes:
            theory = replace(theory, spread=spread_over_se(regression.model, regression.variables, worlds[:, 0]))

        observed = [node.name for node in self.diagram.model.nodes if not node.hidden]
        mediators = self.dag.on_causal_paths(regression.terms[0], outcome)
        approximate, half = (promised & ~matches)[:, 0] | (not exact), theory.half_coverage_n(self.level)
        rows = [
            Row(
                term,
                verdicts[i],
                float(limit[i, 0]),
                float(total[i, 0]),
                float(direct[i, 0]),
                bool(approximate[i]),
                *self.dag.minimal_sets(term, outcome, observed),
                term in mediators,
                float(half[i]),
            )
            for i, term in enumerate(regression.terms)
        ]
        return rows, theory

    @property
    def rows(self) -> list[Row]:
        return self._explained[0]

    def parts(self, progress: Progress = no_progress) -> Iterator[Estimates]:
        _ = self.rows  # refuses a graph that cannot be fitted before any work is done
        groups = self.size_groups()
        for done, group in enumerate(groups):
            within = portion(progress, done / len(groups), 1 / len(groups))
            yield self.regression.simulate(group, self.replicates, self.seed, self.level, progress=within)

    def theory(self) -> Columns:
        rows, theory = self._explained
        rows = rows * len(self.n)
        names = ("limit", "total_effect", "direct_effect", "approximate", "half_coverage_n", "more_sets")
        return {
            **grid(n=self.n, term=self.regression.terms),
            "verdict": np.array([row.verdict.kind for row in rows]),
            **theory.columns(self.n, self.level),
            **{name: np.array([getattr(row, name) for row in rows]) for name in names},
            "minimal_sets": np.fromiter((row.minimal_sets for row in rows), object),
            "open_path": np.array([str(row.verdict.path or "") for row in rows]),
        }

    @property
    def main_columns(self) -> list[str]:
        theory = ["verdict", "limit", "total_effect", "direct_effect"]
        simulated = ["replicates", "failed", "bias", "coverage"]
        return [*self.KEYS, *theory, *simulated, "expected_coverage", "half_coverage_n", "minimal_sets"]

    def abridged(self, summary: Columns) -> Columns:
        """Each term's minimal sets are repeated at every n, so a page keeps only the smallest of a long list."""
        kept, more = {}, {}
        for row in self.rows:
            lengths = np.cumsum([len(str(names)) for names in row.minimal_sets])
            kept[row.term] = row.minimal_sets[: max(1, int(np.sum(lengths <= LONGEST_SETS)))]
            more[row.term] = row.more_sets or len(kept[row.term]) < len(row.minimal_sets)
        sets, flags = (map(each.get, summary["term"]) for each in (kept, more))
        return summary | {"minimal_sets": np.fromiter(sets, object), "more_sets": np.fromiter(flags, bool)}

    def summary(self, progress: Progress = no_progress) -> pd.DataFrame:
        table = super().summary(progress)
        return table.assign(minimal_sets=[list(map(list, sets)) for sets in table.minimal_sets])

    def dataset(self, n: int, replicate: int = 1) -> pd.DataFrame:
        """Real rows of the regression's variables and their observed causes."""
        return self.regression.dataset(n, self.seed, inputs.REPLICATE(replicate))


explanation = lru_cache(maxsize=16)(OwnGraph._explain)
