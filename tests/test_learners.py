"""scikit-learn estimators as nuisance models."""

import numpy as np
import pytest
from scipy.special import expit

from simcore.core.inputs import InputError
from simcore.estimators import learners
from simcore.estimators.average_effect import aipw, bounded_tmle, ipw, regression
from simcore.sampling.cells import Cells


def dataset(n=300, binary=False):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, 3))
    a = (rng.random(n) < expit(2 * x[:, 0])).astype(float)
    y = a + x[:, 0] + x[:, 1] ** 2 + rng.normal(size=n)
    return x, a, (y > 1).astype(float) if binary else y


def test_folds_are_balanced_and_leave_both_arms_in_every_training_set():
    rng = np.random.default_rng(1)
    for _ in range(200):
        n = rng.integers(4, 40)
        a, count = rng.permutation(np.arange(n) < rng.integers(2, n - 1)).astype(float), rng.integers(2, n + 1)
        folds = learners.balanced_folds(a, count, rng)
        for rows in (folds, folds[a == 1], folds[a == 0]):
            assert np.ptp(np.bincount(rows, minlength=count)) <= 1
        assert all(set(a[training]) == {0, 1} for training, _ in learners.splits(n, folds))


def test_folds_follow_the_seed():
    first, again, other = (learners.balanced_folds(dataset()[1], 5, np.random.default_rng(s)) for s in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize(
    "treated, count, cause", [([1, 0, 0, 0], 2, "2 treated"), ([1, 1, 0], 2, "2 untreated"), ([1, 1, 0, 0], 5, "folds")]
)
def test_data_that_cannot_be_split_are_refused(treated, count, cause):
    with pytest.raises(InputError, match=cause):
        learners.balanced_folds(np.array(treated), count, np.random.default_rng(0))


def test_the_plug_in_and_ipw_have_an_estimate_and_no_standard_error():
    x, a, y = dataset()
    cells, e = Cells.of_rows(a[None], y[None]), np.round(expit(2 * x[:, 0]), 1)  # with some of exactly 0 and 1
    propensity, outcome = learners.learned_propensity(cells, e, 0.05), learners.learned_outcome(cells, y + 3, y)
    assert propensity.clipped.sum() == np.isin(e, [0, 1]).sum() > 0
    assert regression(cells, outcome).estimate == pytest.approx(3)
    assert np.isnan(regression(cells, outcome).se) and np.isnan(ipw(cells, propensity).se)
    assert np.isfinite(ipw(cells, propensity).estimate) and np.isfinite(bounded_tmle(cells, propensity, outcome)).all()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning:doubleml")
@pytest.mark.parametrize("binary", [False, True])
def test_cross_fitted_aipw_equals_doubleml(binary):
    from doubleml import DoubleMLData, DoubleMLIRM
    from doubleml.utils import PSProcessorConfig
    from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier

    (x, a, y), rng, bound = dataset(binary=binary), np.random.default_rng(2), 0.05
    for_e = learners.seeded(RandomForestClassifier(10), rng)
    for_m = for_e if binary else learners.seeded(GradientBoostingRegressor(n_estimators=10, subsample=0.5), rng)
    folds, cells = learners.balanced_folds(a, 5, rng), Cells.of_rows(a[None], y[None])
    propensity = learners.learned_propensity(cells, learners.predict_propensity(for_e, x, a, folds), bound)
    outcome = learners.learned_outcome(cells, *learners.predict_outcomes(for_m, x, a, y, folds))
    ours = aipw(cells, propensity, outcome)

    clipping = PSProcessorConfig(clipping_threshold=bound)
    theirs = DoubleMLIRM(DoubleMLData.from_arrays(x, y, a), for_m, for_e, ps_processor_config=clipping)
    theirs.set_sample_splitting([(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(5)]).fit()
    assert propensity.clipped.any()
    assert ours.estimate == pytest.approx(theirs.coef, abs=1e-8)
    assert ours.se * np.sqrt(1 - 1 / len(y)) == pytest.approx(theirs.se, abs=1e-8)  # its variance divides by n


@pytest.mark.slow
def test_a_learner_that_memorises_is_perfect_only_in_sample():
    from sklearn.tree import DecisionTreeRegressor

    x, a, y = dataset()
    for folds, perfect in ((None, True), (learners.balanced_folds(a, 5, np.random.default_rng(0)), False)):
        predicted = np.where(a == 1, *learners.predict_outcomes(DecisionTreeRegressor(), x, a, y, folds))
        assert (np.isclose(predicted, y) == perfect).all()


@pytest.mark.slow
def test_a_classifier_needs_a_binary_outcome_and_probabilities_but_not_events_in_each_arm():
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    x, a, y = dataset()
    if_treated, if_untreated = learners.predict_outcomes(LogisticRegression(), x, a, a * (y > 2), None)
    assert (if_untreated == 0).all() and ((if_treated > 0) & (if_treated < 1)).all()
    with pytest.raises(InputError, match="0 or 1"):
        learners.predict_outcomes(LogisticRegression(), x, a, y, None)
    with pytest.raises(InputError, match="predict_proba"):
        learners.predict_propensity(LinearSVC(), x, a, None)
