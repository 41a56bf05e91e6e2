"""A large graph through `nuisance-lab dag`, against the published Table 2 grid."""

import itertools
import random

from benchmarks.timing import command_seconds, report
from simcore.runtime.folders import home


def random_graph(seed: int, nodes: int, arrows: int, terms: int) -> str:
    rng = random.Random(seed)
    edges = rng.sample(list(itertools.combinations(range(nodes), 2)), arrows)
    exposure, *adjusted = rng.sample(range(nodes - 1), terms)
    lines = [f"v{exposure} [exposure]", f"v{nodes - 1} [outcome]", *(f"v{i} [adjusted]" for i in adjusted)]
    return "\n".join([*lines, *(f"v{i}" for i in range(nodes)), *(f"v{a} -> v{b}" for a, b in edges)])


def graph_seconds(text: str, repeats: int) -> float:
    (path := home() / "graph.txt").write_text(text, "utf-8")
    return command_seconds("dag", str(path), repeats=repeats)


def main() -> None:
    grid = command_seconds("table2")
    worst = max(graph_seconds(random_graph(seed, 40, 80, 10), 5) for seed in range(20))
    report(
        "40 nodes, 80 arrows, 10 terms: the worst of 20, over the grid",
        worst / grid,
        "×",
        f"{1000 * worst:.0f} ms",
        most=10,
    )
    for nodes, arrows, terms in ((100, 300, 30), (100, 4950, 10), (150, 600, 149)):
        report(
            f"{nodes} nodes, {arrows} arrows, {terms} terms",
            graph_seconds(random_graph(1, nodes, arrows, terms), 1),
            " s",
        )
