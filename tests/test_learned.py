import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore import InputError, Learned
from simcore.lessons.learned import process, product, tuning
from tests.slow_learner import slow_estimates, slow_predictions, slow_rows
from tests.support import REFERENCE, assert_within_mcse, run_command

KEYS = list(Learned.KEYS)
bandwidths = st.floats(0.002, 10) | st.sampled_from([0.002, 0.005, 0.05])


def columns(rows):
    return [rows[name].to_numpy() for name in ("X", "A", "Y", "fold")]


@pytest.mark.slow
def test_every_cell_agrees_with_the_long_run():
    reference = pd.read_csv(REFERENCE / "learned_long_run.csv")
    studies = (Learned(n=n, bandwidth=cells.bandwidth.unique(), replicates=8000) for n, cells in reference.groupby("n"))
    table = pd.concat(study.summary() for study in studies).merge(reference, on=KEYS, suffixes=("", "_reference"))
    assert len(table) == len(reference)
    for measure in ("bias", "empirical_sd", "model_se", "coverage"):
        assert table[measure].isna().equals(table[f"{measure}_reference"].isna())
        cells = table.dropna(subset=measure)
        mcse = cells[f"{measure}_mcse"] * np.sqrt(1 + cells.replicates / cells.replicates_reference)
        assert_within_mcse(cells[measure] - cells[f"{measure}_reference"], mcse, rounding=5e-5)


@given(st.integers(10, 3000), bandwidths, st.integers(1, 70), st.integers(0, 2**32 - 1))
def test_cells_give_what_the_same_datasets_rows_give(n, bandwidth, replicate, seed):
    study = Learned(n=n, bandwidth=bandwidth, replicates=replicate, seed=seed)
    rows, found = study.dataset(n, replicate), study.simulate()
    assert np.ptp(rows.fold.value_counts()) <= 1
    assert (len(rows), rows.fold.nunique()) == (n, 5)
    for cross_fit in (False, True):
        values = found.where(cross_fit=cross_fit).values
        ours = np.array([values["estimate"][:, -1], values["se"][:, -1]]).T
        if rows.groupby("A").fold.nunique().reindex([0, 1], fill_value=0).min() < 1 + cross_fit:
            assert np.isnan(ours).all()
        else:
            np.testing.assert_allclose(ours, slow_estimates(*columns(rows), bandwidth, cross_fit), rtol=1e-8, atol=1e-9)


@pytest.mark.slow
def test_tmle_which_the_long_run_lacks_agrees_with_rows_drawn_plainly():
    rng = np.random.default_rng(1)
    slow = np.array([slow_estimates(*slow_rows(200, rng), 0.02, True)[2] for _ in range(2000)])
    cell = Learned(n=200, bandwidth=0.02, cross_fit=True, replicates=2000).summary().iloc[2]
    theirs = slow[:, 0].mean() - 2, slow[:, 0].std(), np.sqrt((slow[:, 1] ** 2).mean())
    names = ["bias", "empirical_sd", "model_se"]
    assert_within_mcse(cell[names] - np.array(theirs), np.sqrt(2) * cell[[f"{name}_mcse" for name in names]])


def test_a_cell_does_not_depend_on_what_else_is_asked_for():
    alone = Learned(bandwidth=0.05, cross_fit=True, replicates=5).simulate().values["estimate"]
    among = Learned(n=[60, 500], replicates=70).simulate().where(n=500, bandwidth=0.05, cross_fit=True)
    np.testing.assert_allclose(among.values["estimate"][:, :5], alone, rtol=1e-12)


def test_a_huge_sample_settles_at_the_limit_which_for_aipw_is_the_mean_product_of_the_errors():
    study = Learned(n=10**9, replicates=40)
    cells = study.summary()
    assert_within_mcse(cells.bias - cells.limit_bias, cells.bias_mcse)
    limits = cells.query("estimator == 'aipw' and cross_fit").set_index("bandwidth").limit_bias
    products = product.errors(study.bandwidth).groupby("bandwidth")["product"].mean()
    assert products.to_dict() == pytest.approx(limits.to_dict(), abs=1e-12)
    assert np.diff(process.MEANS).mean() == pytest.approx(process.EFFECT)


def test_tiny_samples_count_their_failures_and_the_plug_in_never_has_an_interval():
    cells = Learned(n=10, bandwidth=0.002, replicates=300).summary().set_index(["cross_fit", "estimator"])
    assert (cells.replicates + cells.failed == 300).all()
    assert cells.failed[True].nunique() == 1
    assert cells.failed[True, "aipw"] > cells.failed[False, "aipw"]
    assert cells.coverage.isna().tolist() == cells.model_se.isna().tolist() == [True, False, False] * 2
    assert np.isfinite(cells.bias).all()


@pytest.mark.slow
def test_cross_validation_picks_what_held_out_rows_pick():
    study = Learned(n=80, bandwidth=[0.3, 0.1, 0.05, 0.02], replicates=70)
    picks = []
    for replicate in range(1, 71):
        x, a, y, fold = rows = columns(study.dataset(80, replicate))
        fits = [slow_predictions(*rows, bandwidth, True) for bandwidth in study.bandwidth]
        losses = {"Y": [y - np.where(a, m1, m0) for _, m1, m0 in fits], "A": [a - e for e, _, _ in fits]}
        for target, errors in losses.items():
            best = study.bandwidth[np.square(errors).sum(axis=1).argmin()]
            picks += [(target, best, on, slow_estimates(x, a, y, fold, best, on)[1][0] - 2) for on in (False, True)]
    picks, found = pd.DataFrame(picks, columns=["target", "bandwidth", "cross_fit", "error"]), tuning.tuned(study)
    shares = found.chosen.query("share > 0").set_index(["target", "bandwidth"]).share
    assert shares.to_dict() == pytest.approx(picks.groupby("target").bandwidth.value_counts(normalize=True).to_dict())
    biases = found.summary.set_index(["target", "cross_fit"]).bias
    assert biases.to_dict() == pytest.approx(picks.groupby(["target", "cross_fit"]).error.mean().to_dict())


def test_the_command_prints_the_study(capsys):
    status, out, _ = run_command(capsys, "learned", "--bandwidth", "0.05,0.01", "--replicates", 20, "--format", "csv")
    printed, expected = pd.read_csv(io.StringIO(out)), Learned(bandwidth=[0.05, 0.01], replicates=20).summary()
    assert (status, list(printed)[:4]) == (0, KEYS)
    pd.testing.assert_frame_equal(printed, expected, check_dtype=False)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"bandwidth": 0}, "from 0.002 to 10"),
        ({"bandwidth": "0,05"}, "from 0.002 to 10"),
        ({"n": 9}, "five folds"),
        ({"n": [500, 600], "replicates": 1_000_000}, "limit is 5,000,000"),
    ],
)
def test_what_cannot_run_is_refused_with_its_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        replace(Learned(), **settings)
