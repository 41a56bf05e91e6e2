import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from simcore import Table2, summarise
from simcore.studies.table2_published import miss_rates
from tests.support import assert_within_mcse


@given(st.integers(0, 10_000), st.integers(3, 60), st.integers(0, 5))
def test_measures_equal_their_formulas_and_leave_out_failures(seed, r, failed):
    rng = np.random.default_rng(seed)
    d, s = rng.normal(0.5, 1, r), rng.uniform(0.5, 2, r)
    table = pd.DataFrame({"truth": 2.0, "estimate": 2 + d, "se": s, "lower": 2 + d - s, "upper": 2 + d + s})
    table = table.reindex(range(r + failed)).assign(cell="a")
    row = summarise(pd.concat([table, table.head(2).assign(cell="b")]), by=["cell"]).iloc[0]
    p, model_se, rmse = np.mean(np.abs(d) <= s), np.sqrt(np.mean(s**2)), np.sqrt(np.mean(d**2))
    expected = {
        "replicates": r,
        "failed": failed,
        "bias": d.mean(),
        "bias_mcse": d.std(ddof=1) / np.sqrt(r),
        "empirical_sd": d.std(ddof=1),
        "empirical_sd_mcse": d.std(ddof=1) / np.sqrt(2 * (r - 1)),
        "model_se": model_se,
        "model_se_mcse": np.sqrt(np.var(s**2, ddof=1) / (4 * r * model_se**2)),
        "rmse": rmse,
        "rmse_mcse": np.std(d**2, ddof=1) / (2 * rmse * np.sqrt(r)),
        "coverage": p,
        "coverage_mcse": np.sqrt(p * (1 - p) / r),
        "miss_mean_abs_error": pd.Series(np.abs(d))[np.abs(d) > s].mean(),
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected, nan_ok=True)
    assert (row.coverage_low, row.coverage_high) == pytest.approx(proportion_confint(p * r, r, method="wilson"))


def test_a_cell_with_no_usable_replicate_has_counts_and_no_figures():
    table = pd.DataFrame({"cell": [1, 1], "truth": 0.0} | dict.fromkeys(["estimate", "se", "lower", "upper"], np.nan))
    row = summarise(table, by="cell").iloc[0]
    assert (row.replicates, row.failed) == (0, 2)
    assert row.drop(["cell", "replicates", "failed"]).isna().all()


def test_the_summary_is_that_of_the_tidy_table():
    study = Table2(n=[20, 3000], replicates=200)
    tidy = summarise(study.estimates(), by=["confounded", "n", "term"])
    assert tidy.failed.max() > 0
    pd.testing.assert_frame_equal(tidy, study.summary()[tidy.columns])


def test_monte_carlo_errors_match_the_spread_over_seeds_even_when_pooled():
    runs = [Table2(confounded=True, seed=seed).simulate() for seed in range(300)]
    cells = pd.concat(pd.DataFrame(run.measures()).query("n == 2500 and term in ['L', 'J', 'W']") for run in runs)
    pooled = pd.concat(miss_rates(run).query("term != 'Z'") for run in runs)
    checks = [(cells, name) for name in ("coverage", "debiased_coverage", "bias", "rmse", "miss_mean_abs_error")]
    checks += [(pooled, "miss_rate"), (pooled, "miss_mean_abs_error")]
    ratios = [
        table.groupby("term")[name].std() / table.groupby("term")[f"{name}_mcse"].mean() for table, name in checks
    ]
    assert_within_mcse(np.array(ratios) - 1, 1 / np.sqrt(2 * 299))
