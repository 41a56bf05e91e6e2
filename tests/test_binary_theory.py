"""Theory for graphs with binary nodes, against quadrature and against drawing rows."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from simcore import Arrow, Node, OwnGraph, StructuralModel
from simcore.studies.effects import effects, population_covariance
from tests.support import assert_within_mcse

STROKE = """HIV [exposure, binary]; Stroke [outcome, binary]; Age [adjusted]; Smoking [adjusted]
Age -> {Smoking HIV Stroke} [beta=0.5]; Smoking -> {HIV Stroke} [beta=0.4]; HIV -> Stroke [beta=0.3]"""


def test_with_two_binary_nodes_the_limits_and_the_effect_are_those_of_quadrature():
    points, weights = np.polynomial.hermite_e.hermegauss(40)
    rows, chances, effect = [], [], 0
    for (age, first), (noise, second), hiv in product(*[list(zip(points, weights, strict=True))] * 2, (0, 1)):
        smoking = 0.5 * age + noise
        index = 0.5 * age + 0.4 * smoking
        rows.append([1, hiv, age, smoking, expit(index + 0.3 * hiv)])
        chances.append(first * second / (2 * np.pi) * expit(index if hiv else -index))
        effect += chances[-1] * (expit(index + 0.3) - expit(index))
    weighted = np.array(rows) * np.sqrt(chances)[:, None]
    limits = np.linalg.lstsq(weighted[:, :-1], weighted[:, -1])[0][1:]
    found = OwnGraph(STROKE).rows
    assert [row.limit for row in found] == pytest.approx(limits, abs=5e-5)
    assert found[0].total_effect == pytest.approx(effect, abs=5e-5)


@pytest.mark.parametrize(
    ("graph", "n", "replicates"),
    [
        (STROKE, 100_000, 150),
        ("X [e]; Y [o, binary]; X -> Y [beta=5]", 1000, 3000),  # unbiased, but its residual variance is uneven
        ("X [e, binary]; Y [o, binary]; C [a]; C -> {X Y} [beta=3]; X -> Y [beta=-0.3]", 1000, 2000),
    ],
    ids=["stroke", "uneven variance", "wrong sign"],
)
def test_expected_coverage_with_binary_nodes_is_what_the_simulation_finds(graph, n, replicates):
    table = OwnGraph(graph, n=n, replicates=replicates).summary()
    expected = table.expected_coverage
    assert_within_mcse(table.coverage - expected, np.sqrt(expected * (1 - expected) / replicates))


def test_an_even_residual_variance_leaves_an_unbiased_row_at_its_level():
    table = OwnGraph("X [e, binary]; C [a, binary]; Y [o]; C -> X -> Y <- C", replicates=2).summary()
    assert table.expected_coverage[0] == 0.95


def intervene(model, noise, thresholds, fixed):
    values = {}
    for node, own, threshold in zip(model.nodes, noise, thresholds, strict=True):
        value = node.intercept + node.noise_sd * own
        value = value + sum(a.coefficient * values[a.source] for a in model.arrows if a.target == node.name)
        values[node.name] = fixed.get(node.name, 1.0 * (value > threshold) if node.binary else value)
    return values


@settings(max_examples=12)
@given(st.integers(0, 10**9))
def test_covariances_and_effects_in_random_graphs_are_those_of_drawn_rows(seed):
    rng, names, rows = np.random.default_rng(seed), list("abcdef"), 200_000
    nodes = [Node(name, rng.normal(), rng.random(), binary=rng.random() < 0.5) for name in names]
    nodes[1], nodes[3] = replace(nodes[1], binary=True), replace(nodes[3], binary=True)
    arrows = [Arrow(a, b, rng.normal(0, 1.5)) for a, b in product(names, names) if a < b and rng.random() < 0.7]
    model, world = StructuralModel(nodes, arrows), np.array([[arrow.coefficient] for arrow in arrows])
    draws = rng.standard_normal((6, rows)), rng.logistic(size=(6, rows))
    natural, held = intervene(model, *draws, {}), [name for name in "cde" if rng.random() < 0.3]

    centred = np.array([value - value.mean() for value in natural.values()])
    on, off = (intervene(model, *draws, {name: natural[name] for name in held} | {"b": b})["f"] for b in (1, 0))
    samples = np.vstack([(centred[:, None] * centred).reshape(36, -1), np.broadcast_to(on - off, rows)])
    ours = np.append(population_covariance(model, names, world), effects(model, world, ["b"], "f", held))
    # Twelve graphs share the allowance, and a count of rare rows is not normal below a few rows in all.
    errors = np.tile(ours - samples.mean(axis=1), 12), np.tile(samples.std(axis=1) / np.sqrt(rows), 12)
    assert_within_mcse(*errors, rounding=5 / rows)
