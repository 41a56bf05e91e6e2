import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from simcore import InputError, Table2, summarise
from simcore.lessons.table2.published import miss_rates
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


def tidy(**columns):
    estimate = np.array([0.1, -0.2, 0.4, 1.5, 0.3])
    usual = {"cell": "a", "truth": 0.0, "estimate": estimate, "se": 0.5, "lower": estimate - 1, "upper": estimate + 1}
    return pd.DataFrame(usual | columns)


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA, "", "NA"])
@pytest.mark.parametrize("name", ["truth", "lower", "upper"])
def test_a_missing_limit_or_truth_is_not_a_miss(name, gap):
    table = tidy().astype({name: object})
    table.loc[0, name] = gap
    row, whole, rest = (summarise(part, "cell").iloc[0] for part in (table, tidy(), tidy()[1:]))
    judged = ["coverage", "coverage_mcse", "coverage_low", "coverage_high", "miss_mean_abs_error"]
    assert row[judged].tolist() == rest[judged].tolist()
    assert (row.replicates, row.failed, row.coverage_replicates) == (5, 0, 4)
    assert row.bias == pytest.approx(rest.bias if name == "truth" else whole.bias)
    assert row.mean_half_width == pytest.approx(1)


@pytest.mark.parametrize("table", [tidy(se=np.nan), tidy(se=None), tidy().drop(columns="se")])
def test_intervals_need_no_standard_error(table):
    pd.testing.assert_frame_equal(
        summarise(table, "cell"), summarise(tidy(), "cell").assign(model_se=np.nan, model_se_mcse=np.nan)
    )


def test_a_bare_estimate_has_failed_only_where_its_method_gives_more():
    bare = tidy(se=np.nan, lower=np.nan, upper=np.nan)
    summary = summarise(pd.concat([tidy(), bare[:1], bare.assign(cell="plug-in")]), "cell")
    assert (summary.failed.tolist(), summary.bias.tolist()) == ([1, 0], pytest.approx([0.42, 0.42]))
    assert np.isnan(summary.coverage[1])


def test_a_one_sided_interval_is_judged():
    row = summarise(tidy(upper=np.inf, se=np.nan), "cell").iloc[0]
    assert (row.coverage, row.mean_half_width) == (0.8, np.inf)


@pytest.mark.parametrize("kind", [str, "string", "Float64", "double[pyarrow]", object, "category"])
def test_numbers_are_read_in_any_dtype_and_from_text(kind):
    table = tidy().astype(dict.fromkeys(["truth", "estimate", "se", "lower", "upper"], kind))
    pd.testing.assert_frame_equal(summarise(table, "cell"), summarise(tidy(), "cell"))


@given(st.lists(st.sampled_from(["c", "a", "b", None]), min_size=5, max_size=5), st.sampled_from(["str", "category"]))
def test_each_summary_row_belongs_to_its_key(keys, kind):
    table = tidy(cell=pd.Series(keys, dtype=kind))
    found = summarise(table, "cell").astype({"cell": object}).fillna({"cell": "none"}).set_index("cell").bias
    assert found.to_dict() == pytest.approx(table.estimate.groupby(pd.Series(keys).fillna("none")).mean().to_dict())


@pytest.mark.parametrize(
    ("table", "by", "said"),
    [
        (
            tidy(estimate=["0.1", "failed", "1", "1", "1"]),
            "cell",
            "'estimate' must hold numbers, but has 'failed' at 1",
        ),
        (tidy(se="0,5"), "cell", "'se' must hold numbers"),
        (tidy(truth=pd.Timestamp("2020-01-01")), "cell", "'truth' must hold numbers"),
        (tidy(se=-1), "cell", "se is negative in 5"),
        (tidy(lower=2), "cell", "lower is above upper in 4 of the rows, first at 0"),
        (tidy(replicates=100), "replicates", "own column called 'replicates'"),
        (pd.concat([tidy(), tidy().se], axis=1), "cell", "more than one column called 'se'"),
        (tidy(), [0], "no column called 0"),
        (tidy().to_dict(), "cell", "must be a pandas DataFrame"),
    ],
)
def test_a_table_that_cannot_be_summarised_is_refused_by_name(table, by, said):
    with pytest.raises(InputError, match=said):
        summarise(table, by)
