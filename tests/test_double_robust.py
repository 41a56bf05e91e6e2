import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore import DoubleRobust
from simcore.lessons.double_robust import theory
from simcore.studies.performance import Usable
from tests.support import REFERENCE, assert_within_mcse, run_command

KEYS = ["n", "propensity", "outcome", "estimator"]
R = 30_000
interactions = st.floats(-3, 3)


def beside(name, study):
    reference = pd.read_csv(REFERENCE / name)
    table = study.summary().merge(reference, on=KEYS, suffixes=("", "_reference"))
    assert len(table) == len(reference)
    return table


def cells(**settings):
    return DoubleRobust(**settings).summary().set_index(KEYS[1:]).sort_index()


@pytest.mark.parametrize("measure", ["bias", "empirical_sd", "model_se", "rmse", "coverage"])
def test_the_four_pattern_design_agrees_with_the_long_run(measure):
    table = beside("double_robust_long_run.csv", DoubleRobust(n=[500, 5000], replicates=R))
    mcse = table[f"{measure}_mcse"] * np.sqrt(1 + R / 600_000)
    assert_within_mcse(table[measure] - table[f"{measure}_reference"], mcse, rounding=5e-5)
    assert table.limit_bias.round(4).tolist() == table.limit_bias_reference.tolist()


def test_kang_schafer_agrees_with_the_long_run():
    table = beside("kang_schafer_long_run.csv", DoubleRobust(design="kang-schafer", replicates=5000))
    for measure in ("median_error", "median_abs_error"):
        assert_within_mcse(table[measure] - table[f"{measure}_reference"], table[f"{measure}_mcse"] * 1.5**0.5, 5e-4)


def test_each_design_lists_and_runs_the_estimators_that_it_allows():
    assert DoubleRobust().estimators == ("aipw", "tmle", "regression", "ipw")
    study = DoubleRobust(design="Kang-Schafer", n=100, replicates=2)
    assert study.estimators == ("aipw", "tmle", "bounded_tmle", "regression", "ipw")
    assert tuple(study.summary().estimator) == study.estimators * 4


def test_a_name_with_no_estimator_is_an_error():
    (batch,) = DoubleRobust().patterns.draw(100, 1, seed=1)
    with pytest.raises(KeyError, match="matching"):
        batch.estimate(0, ["matching"])


def test_a_medians_error_matches_its_spread():
    values = np.random.default_rng(1).standard_cauchy((2000, 401))
    median, mcse = Usable(values > -20).median(values)
    assert median.tolist() == np.nanmedian(np.where(values > -20, values, np.nan), axis=1).tolist()
    assert_within_mcse(mcse.mean() / median.std() - 1, 1 / np.sqrt(2 * 2000))


def test_two_wrongs_can_be_worse_than_one():
    limits = cells(replicates=1).limit_bias["wrong", "wrong"].round(3)
    assert (limits["regression"], limits["ipw"]) == (-0.044, -0.152)


def test_intervals_can_be_too_narrow_when_only_the_propensity_is_wrong():
    cell = cells(n=5000, replicates=R, propensity_interaction=-2).loc["wrong", "right", "aipw"]
    assert_within_mcse([cell.bias, cell.coverage - 0.87], [cell.bias_mcse, cell.coverage_mcse], np.array([0, 0.005]))


@pytest.mark.parametrize(
    "settings", [{}, {"propensity_interaction": -2}, {"steepness": 3, "bound": 0.1}, {"confounding": 0.1}]
)
def test_large_sample_theory_matches_a_large_sample(settings):
    table = cells(n=200_000, replicates=10_000, **settings)
    assert_within_mcse(table.bias - table.limit_bias, table.bias_mcse)
    assert_within_mcse(table.model_se / table.empirical_sd / table.limit_se_ratio - 1, 1 / np.sqrt(2 * 10_000))
    mcse = np.sqrt(table.expected_coverage * (1 - table.expected_coverage) / 10_000)
    assert_within_mcse(table.coverage - table.expected_coverage, mcse, rounding=1e-4)


@given(interactions, interactions, st.floats(0, 6), st.sampled_from([0, 0.1]), st.sampled_from([0, 1]))
def test_the_patterns_products_add_up_to_the_limit(first, second, steepness, bound, confounding):
    settings = {"propensity_interaction": first, "outcome_interaction": second, "steepness": steepness}
    study = DoubleRobust(**settings, bound=bound, confounding=confounding)
    limits = study.theory()["limit_bias"].reshape(2, 2, 4)[..., 0]
    for (i, j), limit in np.ndenumerate(limits):
        patterns = theory.bias_by_pattern(study.patterns, ("right", "wrong")[i], ("right", "wrong")[j], bound)
        assert patterns.bias.sum() == pytest.approx(limit, abs=1e-7)
    assert confounding or (limits[:, 0] == 0).all()
    assert confounding or bound or (limits[0] == 0).all()


def test_the_map_is_zero_along_both_axes_and_only_there():
    table = theory.bias_map(DoubleRobust().patterns, 0, np.array([-2, -0.4, 0, 0.6, 2]))
    assert (table.bias == 0).equals(table.propensity_interaction * table.outcome_interaction == 0)
    assert table.set_index(["propensity_interaction", "outcome_interaction"]).bias[-0.4, 0.6].round(4) == -0.1385


def test_a_model_that_drops_a_zero_interaction_contains_the_truth():
    checks = theory.model_checks(DoubleRobust(outcome_interaction=0).patterns).set_index(["model", "version"])
    assert checks.index[checks.error > 0].tolist() == [("propensity", "wrong")]


def test_the_saturated_propensity_fails_exactly_when_a_pattern_lacks_an_arm():
    study = DoubleRobust(n=30, replicates=2000)
    (batch,) = study.patterns.draw(30, 2000, study.seed)
    fitted = study.simulate().where(propensity="right", estimator="ipw").fitted[0]
    assert fitted.tolist() == (batch.cells.count > 0).all(axis=1).tolist()
    assert 0 < fitted.mean() < 1


def test_one_in_twenty_is_neither_extreme_nor_clipped():
    study = DoubleRobust(n=80, replicates=2000, steepness=2, bound=0.05)
    (batch,) = study.patterns.draw(80, 2000, study.seed)
    arms = batch.cells.count.reshape(-1, 4, 2)
    rarer, rows = arms.min(axis=2), arms.sum(axis=2)
    fitted = rarer.all(axis=1)
    assert (20 * rarer == rows)[fitted].any()
    found = study.simulate().where(propensity="right", estimator="ipw").values
    for name in ("extreme_share", "clipped_share"):
        np.testing.assert_allclose(found[name][0, fitted], (rows * (20 * rarer < rows)).sum(axis=1)[fitted] / 80)


@pytest.mark.parametrize(
    "settings",
    [{"n": 10}, {"n": 20}, {"n": 20, "steepness": 6}, {"n": 300, "steepness": 6, "propensity_interaction": 3}]
    + [{"n": n, "design": "kang-schafer"} for n in (10, 20)],
)
def test_tiny_samples_and_poor_overlap_give_counts_and_never_a_silent_nan(settings):
    study = DoubleRobust(**settings)
    summary, estimates = study.summary(), study.estimates()
    assert (summary.replicates + summary.failed == 1000).all()
    assert summary.failed.max() > 0
    for measure in ("bias", "model_se", "rmse", "coverage", "median_abs_error"):
        assert np.isfinite(summary[measure]).equals(summary.replicates > 0)
    assert estimates[["estimate", "se", "lower", "upper"]].isna().nunique(axis=1).max() == 1


def test_the_command_gives_pythons_numbers_under_the_documented_names(capsys):
    status, out, _ = run_command(capsys, "double-robust", "--n", "300,2000", "--replicates", 50, "--format", "csv")
    table = pd.read_csv(io.StringIO(out)).query("n == 2000").reset_index(drop=True)
    assert status == 0
    assert {*KEYS, "limit_bias", "median_abs_error", "se_method"} <= set(table)
    pd.testing.assert_frame_equal(table, DoubleRobust(n=2000, replicates=50).summary(), check_dtype=False)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--n 9", "from 10"),
        ("--design other", "workshop, kang-schafer"),
        ("--design kang-schafer --n 1000000", "100,000"),
        ("--design kang-schafer --n 100000 --replicates 100000", "rows"),
        ("--design kang-schafer --steepness 2", "workshop design"),
        ("--bound 0.5", "0 to 0.4"),
        ("--estimators aipw,bounded_tmle", "bounded_tmle needs every row"),
    ],
)
def test_requests_past_the_limits_are_refused(capsys, arguments, said):
    status, _, err = run_command(capsys, "double-robust", *arguments.split())
    assert status == 2
    assert said in err
