import re

import pytest

from simcore import DoubleRobust
from simcore.lessons.double_robust import conclude
from simcore.lessons.double_robust_details import comparison
from simcore.lessons.double_robust_steps import steps
from simcore.lessons.wording import number
from tests.support import open_page, words

EXTREMES = [
    {"n": 20, "replicates": 1, "steepness": 6, "propensity_interaction": 3, "confounding": 2, "hard_n": 200},
    {"n": 10**6, "replicates": 2, "bound": 0.4, "level": 0.999, "outcome_sd": 1000, "outcome_wrong": "true"},
    {"n": 30, "replicates": 40, "outcome_interaction": 0, "steepness": 0, "propensity_wrong": "true", "all_methods": 1},
]


@pytest.mark.parametrize("tab", ["results", "why", "steps", "diagnostics", "hard", "limits", "exercises", "take"])
@pytest.mark.parametrize("query", EXTREMES)
def test_every_tab_reads_cleanly_at_the_extremes(tab, query):
    text = words(open_page("double_robust", tab=tab, **query))
    assert "Dropped" not in text
    assert not re.search(r"\b(nan|inf)\b", text)


@pytest.mark.parametrize(
    ("propensity", "outcome", "settings", "said"),
    [
        ("right", "right", {}, "both are on target.*the right width"),
        ("right", "wrong", {}, r"One right model is enough.*\d% too wide"),
        ("wrong", "right", {"propensity_interaction": -2}, r"One right model is enough.*\d% too narrow"),
        ("wrong", "wrong", {}, "both fail.*−0.139 and −0.134"),
        ("wrong", "wrong", {"outcome_interaction": 0}, "One right model.*“wrong” outcome model is now right"),
        ("right", "wrong", {"bound": 0.3}, "The bound broke the right model.*clips"),
        ("right", "right", {"confounding": 1}, "unmeasured confounder"),
        ("right", "right", {"n": 20, "steepness": 6}, "No dataset could be fitted"),
        ("right", "right", {"n": 30}, r"too small.*Left out: \d+"),
    ],
)
def test_the_conclusion_follows_the_result(propensity, outcome, settings, said):
    study = DoubleRobust(**{"n": 5000} | settings)
    cells = study.summary().query("propensity == @propensity and outcome == @outcome").head(2)
    assert re.search(said, " ".join(conclude(list(cells.itertuples()), study)))


def test_one_unlucky_dataset_is_not_blamed_on_a_large_sample():
    studies = (DoubleRobust(n=10**6, replicates=1, seed=seed) for seed in range(200))
    study = next(study for study in studies if study.summary().coverage[0] == 0)
    assert "too small" not in conclude(list(study.summary().head(2).itertuples()), study)[1]


def test_the_paired_difference_is_named_for_what_it_is():
    verdicts = re.findall(r"identical|within Monte|beyond Monte", comparison(DoubleRobust(n=5000)).html)
    assert verdicts == ["identical", "identical", "within Monte", "beyond Monte"]


def test_the_worked_dataset_ends_at_that_replicates_estimates():
    study = DoubleRobust(replicates=3)
    text = steps(study, 500, 3, "wrong", "wrong").text
    for estimate in study.simulate().where(propensity="wrong", outcome="wrong").values["estimate"][:3, 2]:
        assert number(estimate, 4) in text
