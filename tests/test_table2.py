from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from simcore import Arrow, Node, Regression, StructuralModel, Table2
from simcore.lessons.table2.published import KEYS, PUBLISHED_REPLICATES, beside_published, miss_rates
from simcore.lessons.table2.study import CONTROLS
from simcore.lessons.table2.tabs import open_path
from simcore.sampling.worlds import LATTICE_POINTS
from tests.support import REFERENCE, assert_within_mcse

R = 40_000


@pytest.fixture
def long_run():
    reference = pd.read_csv(REFERENCE / "table2_long_run.csv")
    table = Table2(replicates=R).summary().merge(reference, on=KEYS, suffixes=("", "_reference"))
    assert len(table) == 30
    return table


@pytest.mark.parametrize("measure", ["coverage", "bias", "miss_mean_abs_error"])
def test_all_cells_agree_with_the_long_run(long_run, measure):
    mcse = long_run[f"{measure}_mcse"] * np.sqrt(1 + R / 1e6)
    assert_within_mcse(long_run[measure] - long_run[f"{measure}_reference"], mcse, rounding=5e-5)


def test_all_cells_agree_with_the_published_table(long_run):
    table = beside_published(long_run)
    assert len(table) == 30
    assert_within_mcse(table.gap, 1)
    mcse = table.miss_mean_abs_error_mcse * np.sqrt(1 + R / PUBLISHED_REPLICATES)
    assert_within_mcse(table.miss_mean_abs_error - table.published_miss_mean_abs_error, mcse)


def test_the_outcome_noise_in_the_posts_prose_does_not_give_its_table():
    assert beside_published(Table2(outcome_sd=0.5, replicates=5000).summary()).gap.abs().max() > 5


def test_the_published_miss_rates_are_those_of_the_post():
    table = miss_rates(Table2(replicates=5000).simulate())
    assert table.published_miss_rate.round(3).tolist() == [0.996, 0.885, 0.916, 0.784]
    assert_within_mcse(table.miss_rate - table.published_miss_rate, table.miss_rate_mcse * np.sqrt(11))


def test_theory_is_within_three_tenths_of_a_point_of_the_long_run(long_run):
    assert (long_run.expected_coverage - long_run.coverage_reference).abs().max() < 0.003
    assert_within_mcse(long_run.limit_bias - long_run.bias_reference, long_run.empirical_sd / np.sqrt(LATTICE_POINTS))


@pytest.mark.parametrize("worlds", ["random", "fixed"])
def test_theory_follows_the_simulation_at_every_n(worlds):
    table = Table2(n=[20, 50, 201, 1000, 10**6], replicates=5000, worlds=worlds, level=0.8).summary()
    mcse = np.sqrt(table.expected_coverage * (1 - table.expected_coverage) / table.replicates)
    assert_within_mcse(table.coverage - table.expected_coverage, mcse, rounding=0.003)


def test_intervals_cover_once_each_datasets_own_bias_is_removed():
    table = Table2(n=[7, 50, 2500, 10**9], replicates=5000).summary()
    assert_within_mcse(table.debiased_coverage - 0.9, table.debiased_coverage_mcse)


def test_the_fixed_world_has_the_known_biases():
    biases = Table2(n=100, worlds="fixed").summary().limit_bias
    assert biases.tolist() == pytest.approx([0, 0.260, 0.234, 0.417, 0.208, 0, 0, 0.426, 0.405, 0.372], abs=5e-4)


def test_datasets_with_one_arm_are_counted_and_left_out():
    table = Table2(n=[60, 2500], confounded=True, replicates=R).summary().query("term == 'X'")
    assert (table.replicates + table.failed == R).all()
    expected = np.array([0.036, 0.0004])
    assert_within_mcse(table.failed / R - expected, np.sqrt(expected / R), rounding=np.array([5e-4, 5e-5]))
    assert_within_mcse(table.bias, table.bias_mcse)


def test_dropping_all_controls_lets_bias_reach_x():
    row = Table2(n=2500, confounded=True, controls="none", replicates=R).summary().iloc[0]
    assert_within_mcse(np.array([row.coverage, row.expected_coverage]) - 0.41, row.coverage_mcse, rounding=0.005)


@pytest.mark.parametrize("confounded", [True, False])
def test_a_term_has_an_open_path_exactly_when_the_algebra_finds_bias(confounded):
    for controls in (subset for size in range(5) for subset in combinations(CONTROLS, size)):
        study = Table2(n=100, confounded=confounded, controls=controls)
        paths = [open_path(study, confounded, term) is not None for term in study.terms]
        assert paths == (study.theory()["limit_abs_error"] > 0).tolist(), controls


def test_a_graph_with_two_binary_nodes_runs_by_rows_and_meets_its_theory():
    nodes = [Node("U", hidden=True), Node("A", 0, 0, binary=True), Node("B", -1, 0, binary=True), Node("Y")]
    arrows = [Arrow(*arrow) for arrow in [("U", "A", 1), ("A", "B", 2), ("U", "Y", 1), ("A", "Y", 1), ("B", "Y", 3)]]
    regression = Regression(StructuralModel(nodes, arrows), "Y", ("A", "B"))
    estimates = regression.simulate([2000], 1000, seed=1, level=0.95)
    measures, limits = estimates.measures(), (estimates.values["limit"] - estimates.values["truth"])[:, 0]
    assert regression.route == "rows"
    assert limits[0] > 0.5
    assert_within_mcse(measures["bias"] - limits, measures["bias_mcse"])
