"""`estimate_effect` with scikit-learn estimators in place of terms."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from simcore import InputError, estimate_effect

RNG = np.random.default_rng(1)
X, Z = RNG.normal(size=(2, 400))
SITE = RNG.choice(["north", "south", "west"], 400)
A = 1 * (RNG.random(400) < expit(X + (SITE == "west") - 0.5))
DATA = pd.DataFrame({"x": X, "z": Z, "site": SITE, "A": A, "Y": RNG.normal(A + X + Z**2 + (SITE == "north"))})
BINARY = DATA.assign(Y=1 * (DATA.Y > 1.5))
FOLDS = np.arange(400) % 4
FOREST = {"n_estimators": 8, "min_samples_leaf": 10}


def estimate(data=DATA, **options):
    usual = {
        "propensity_learner": LogisticRegression(),
        "outcome_learner": LinearRegression(),
        "covariates": ["x", "z"],
    }
    return estimate_effect(data, treatment="A", outcome="Y", **usual | options).set_index("estimator")


@pytest.mark.slow
@pytest.mark.parametrize(("data", "kind"), [(DATA, RandomForestRegressor), (BINARY, RandomForestClassifier)])
def test_cross_fitted_aipw_equals_doublemls(data, kind):
    from doubleml import DoubleMLData, DoubleMLIRM
    from doubleml.utils import PSProcessorConfig

    outcome, propensity = kind(**FOREST, random_state=1), RandomForestClassifier(**FOREST, random_state=2)
    theirs = DoubleMLIRM(
        DoubleMLData(data.drop(columns="site"), "Y", "A", ["x", "z"]),
        outcome,
        propensity,
        ps_processor_config=PSProcessorConfig(clipping_threshold=0.15),
        draw_sample_splitting=False,
    )
    theirs.set_sample_splitting([(np.flatnonzero(k != FOLDS), np.flatnonzero(k == FOLDS)) for k in range(4)]).fit()
    ours = estimate(data, outcome_learner=outcome, propensity_learner=propensity, folds=FOLDS, bound=0.15).loc["aipw"]
    assert ours.clipped_share > 0
    assert [ours.estimate, ours.se * np.sqrt(399 / 400)] == pytest.approx([theirs.coef[0], theirs.se[0]], abs=1e-8)


@pytest.mark.parametrize("learned", [["propensity"], ["outcome"], ["propensity", "outcome"]])
def test_in_sample_linear_learners_equal_terms_and_only_rows_that_rest_on_one_lose_their_interval(learned):
    terms = {"propensity_terms": "x + site", "outcome_terms": "A * (x + site)"}
    learners = {
        "propensity": LogisticRegression(C=1e8, solver="newton-cholesky", tol=1e-12),
        "outcome": LinearRegression(),
    }
    options = terms | {f"{model}_terms": None for model in learned}
    options |= {f"{model}_learner": learners[model] if model in learned else None for model in learners}
    table = estimate(**options, covariates=["x", "site"], cross_fit=False)
    expected = estimate_effect(DATA, treatment="A", outcome="Y", **terms).set_index("estimator")
    bare = table.index.isin([{"propensity": "ipw", "outcome": "regression"}[model] for model in learned])
    np.testing.assert_allclose(table.estimate, expected.estimate, rtol=1e-6)
    for name in ("se", "lower", "upper"):
        np.testing.assert_allclose(table[name], expected[name].mask(bare), rtol=1e-6)
    assert (table.se_method == "none").tolist() == table.note.str.contains("no valid interval").tolist() == list(bare)
    assert table.note.str.contains("Without cross-fitting").tolist() == [True, True, False, False]


@pytest.mark.slow
def test_the_seed_decides_folds_and_forests_and_nothing_of_the_users_is_changed():
    forests = {
        "propensity_learner": RandomForestClassifier(**FOREST),
        "outcome_learner": RandomForestRegressor(**FOREST),
    }
    before, data = pickle.dumps(forests), DATA.copy()
    first = estimate(data, **forests)
    pd.testing.assert_frame_equal(first, estimate(**forests, cross_fit=True, folds=5, seed=1))
    assert first.estimate.aipw != estimate(**forests, seed=2).estimate.aipw
    assert pickle.dumps(forests) == before
    pd.testing.assert_frame_equal(data, DATA)


@pytest.mark.slow
def test_folds_may_be_any_labels_or_a_column():
    data = DATA.assign(fold=np.array(list("wxyz"))[FOLDS]).set_axis(range(400, 0, -1))
    expected = estimate(folds=FOLDS)
    for folds in ("fold", data.fold, list(data.fold)):
        pd.testing.assert_frame_equal(estimate(data, folds=folds), expected)


@pytest.mark.slow
def test_text_categories_and_dates_are_coded_unless_the_learner_codes_them_itself():
    untidy = DATA.assign(
        site=pd.Categorical(SITE, ["east", "north", "south", "west"]),
        x=pd.Timestamp(2020, 1, 1) + pd.to_timedelta(X, "D"),
    )
    coded = pd.get_dummies(DATA.assign(x=X - X.min()), dtype=float)
    expected = estimate(coded, covariates=coded.columns.drop(["A", "Y", "z"]))
    pd.testing.assert_frame_equal(estimate(untidy, covariates=["x", "site"]), expected, rtol=1e-5)
    coder = make_column_transformer((OneHotEncoder(), ["site"]), (StandardScaler(), ["x"]))
    own = estimate(covariates=["x", "site"], outcome_learner=make_pipeline(coder, LinearRegression()))
    assert own.estimate.regression == pytest.approx(expected.estimate.regression)


@pytest.mark.filterwarnings("error")
def test_a_learner_that_does_not_converge_gets_a_note_and_no_warning():
    table = estimate(propensity_learner=LogisticRegression(max_iter=1))
    assert table.note.str.contains("propensity learner did not converge").tolist() == [True, True, False, True]


def test_a_learner_that_overfits_is_not_mistaken_for_poor_overlap_in_silence():
    assert "overfits" in estimate(propensity_learner=DecisionTreeClassifier()).note.aipw


class Blank(LinearRegression):
    def predict(self, x):
        return np.full(len(x), np.nan)


NO_LEARNERS = {"propensity_learner": None, "outcome_learner": None, "propensity_terms": "x", "outcome_terms": "A"}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"interval": "sandwich"}, "not justified for learners"),
        ({"interval": "bootstrap", "outcome_learner": None, "outcome_terms": "A"}, "not justified for learners"),
        ({"propensity_learner": SVC()}, "SVC has no predict_proba"),
        ({"propensity_learner": LinearRegression()}, "must be a classifier"),
        ({"outcome_learner": LogisticRegression()}, "must be a regressor"),
        ({"outcome_learner": LinearRegression}, r"Write LinearRegression\(\)"),
        ({"outcome_learner": "forest"}, "classifier or regressor, not 'forest'"),
        ({"outcome_learner": StandardScaler()}, "classifier or regressor"),
        ({"outcome_learner": RandomForestRegressor(n_estimators=-1)}, "outcome learner failed.*n_estimators"),
        ({"outcome_learner": Blank()}, "predictions are missing"),
        ({"propensity_learner": DecisionTreeClassifier(), "bound": 0}, "exactly 0 or 1"),
        ({"outcome_terms": "A"}, "but not both"),
        ({"outcome_terms": LinearRegression(), "outcome_learner": None}, "goes in outcome_learner"),
        ({"outcome_model": "linear"}, "is for outcome_terms"),
        (NO_LEARNERS, "covariates is for learners"),
        (NO_LEARNERS | {"covariates": None, "cross_fit": True}, "cross_fit is for learners"),
        ({"covariates": None}, "names of its columns"),
        ({"covariates": ["x", "Y"]}, "cannot include 'Y'"),
        ({"covariates": "age"}, "no column called 'age'"),
        ({"data": DATA.assign(x=DATA.x.mask(DATA.index == 3))}, "'x' is missing"),
        ({"data": DATA.assign(x=DATA.x.astype(str))}, "'x'.*400 categories"),
        ({"data": DATA.assign(A=1 * (DATA.index < 3))}, "5 folds needs.*only 3"),
        ({"folds": 1}, "cross_fit=False"),
        ({"folds": 3, "cross_fit": False}, "turns off"),
        ({"folds": [0, 1]}, "each of the 400 rows"),
        ({"folds": [0] * 400}, "from 2 to 100 different labels"),
        ({"folds": np.where(FOLDS, FOLDS, np.nan)}, "'folds' is missing"),
        ({"folds": pd.Series(FOLDS, range(1, 401))}, "own index"),
        ({"folds": np.where(A, FOLDS % 2, FOLDS)}, "fold [23] has no treated row"),
    ],
)
def test_what_cannot_be_learned_is_refused_by_name(options, said):
    with pytest.raises(InputError, match=said):
        estimate(**options)


def test_missing_covariates_reach_a_learner_that_takes_them_with_a_note():
    gappy, z = DATA.assign(z=DATA.z.mask(DATA.index < 40)), DATA.z.mask(DATA.index < 40, 0)
    fill = SimpleImputer(strategy="constant", fill_value=0)
    learners = {"propensity_learner": LogisticRegression(), "outcome_learner": LinearRegression()}
    found = estimate(gappy, **{name: make_pipeline(fill, learner) for name, learner in learners.items()})
    assert found.estimate.tolist() == pytest.approx(estimate(DATA.assign(z=z)).estimate.tolist())
    assert found.note.str.contains("missing values of 'z'").all()
    with pytest.raises(InputError, match="'site' is missing"):
        estimate(DATA.assign(site=DATA.site.mask(DATA.index == 3)), covariates=["x", "site"])


@pytest.mark.slow
def test_a_learner_can_name_its_categorical_columns_or_number_them_among_the_covariates():
    data = DATA.assign(code=pd.factorize(SITE)[0])
    by_name, by_place = (
        estimate(
            data,
            covariates=["code", "x"],
            outcome_learner=HistGradientBoostingRegressor(max_iter=5, categorical_features=[which]),
        )
        for which in ("code", 0)
    )
    assert by_name.estimate.tolist() == by_place.estimate.tolist()


def test_a_classifier_that_rebalances_the_arms_is_called_out_in_the_rows_that_use_it():
    rare = DATA[(A == 0) | (DATA.index % 3 == 0)]
    for weights, expected in (("balanced", [True, True, False, True]), (None, [False] * 4)):
        notes = estimate(rare, propensity_learner=LogisticRegression(class_weight=weights)).note
        assert notes.str.contains("class_weight").tolist() == expected


def test_a_diverged_outcome_learner_and_an_arm_without_events_are_called_out_in_tmles_row_too():
    diverged = estimate(DATA.assign(x=1e4 * DATA.x), outcome_learner=SGDRegressor())
    assert "far outside the outcome's range" in diverged.note["tmle"]
    no_events = estimate(BINARY.assign(Y=BINARY.Y * A), outcome_learner=LogisticRegression())
    assert "same in every untreated row" in no_events.note["tmle"]
    assert estimate().note["tmle"] == ""
