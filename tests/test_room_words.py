"""What the room says, checked against the draws beside it."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcore import DoubleRobust, Table2
from simcore.lessons.table2.study import OUTCOME, TERMS
from simcore.room import words
from simcore.room.store import Draw, Round
from simcore.sampling.worlds import even_worlds
from simcore.studies.effects import effects
from tests.stated import assert_states, between, rows_of, whole
from tests.support import plan_of

MODEL = st.sampled_from(["right", "wrong"])
COMMON = {"n": st.sampled_from([20, 100, 10_000]), "level": st.sampled_from([0.9, 0.5, 0.999])}
TABLE2 = st.builds(
    Table2,
    **COMMON,
    confounded=st.booleans(),
    outcome_sd=st.sampled_from([0.2, 0, 1000]),
    strength=st.sampled_from([1, 0, -10]),
    worlds=st.sampled_from(["random", "fixed"]),
)
DOUBLE_ROBUST = st.builds(
    DoubleRobust,
    **COMMON,
    estimators=st.just("aipw,tmle"),
    steepness=st.sampled_from([1, 6]),
    confounding=st.sampled_from([0, 2]),
    bound=st.sampled_from([0, 0.3]),
    outcome_interaction=st.sampled_from([0.6, 0]),
)


@st.composite
def rounds(draw):
    if draw(st.booleans()):
        plan = plan_of(draw(TABLE2), draw(st.sampled_from(TERMS)))
    else:
        focus = draw(st.sampled_from(["aipw", "tmle"]))
        plan = plan_of(draw(DOUBLE_ROBUST), focus, propensity=draw(MODEL), outcome=draw(MODEL))
    plan = replace(plan, settings=plan.settings | {"seed": draw(st.integers(0, 1000))})
    students, optimists = draw(st.sampled_from([1, 3, 45])), draw(st.integers(0, 45))
    return Round(1, plan, 0, True), [Draw(i, "", i <= optimists, plan.result(i)) for i in range(1, students + 1)]


@settings(max_examples=40)
@given(rounds())
def test_every_claim_about_a_revealed_round_is_true_of_its_draws(played):
    round_, draws = played
    plan, fitted = round_.plan, [draw for draw in draws if draw.result]
    hits = {
        name: [draw.result[name][2] <= truth <= draw.result[name][3] for draw in fitted]
        for name, truth in plan.truth.items()
    }
    said, came = [draw.expects_hit for draw in fitted], hits[plan.focus]

    for row, name in zip(rows_of(words.coverage(round_, draws)), plan.truth, strict=True):
        assert (row[plan.taught.panel.capitalize()], whole(row["Failed"])) == (
            words.label(plan, name),
            len(draws) - len(fitted),
        )
        assert_states(row["Coverage"], hits[name])
    (row,) = rows_of(words.comparison([played]))
    assert_states(row["Coverage"], came)
    assert_states(row["Predicted a hit"], said)
    crossed = [whole(row[title]) for row in rows_of(words.predictions(round_, draws)) for title in ("Hit", "Missed")]
    assert crossed == [list(zip(said, came, strict=True)).count((a, b)) for a in (True, False) for b in (True, False)]

    tally = words.tally(round_, draws)
    assert tally.startswith(f"**{len(fitted)} interval")
    assert ("could not be fitted" in tally) == (len(fitted) < len(draws))
    if fitted:
        assert_states(between("and **", " contained", tally), came)
        assert_states(re.search(r"\d+ of [^.]*(?= predicted)", tally)[0], said)
        assert float(between("The truth is ", ", and", tally).replace("−", "-")) == plan.truth[plan.focus]
        expected = float(between("expects ", "%", tally).lstrip("<>"))
        assert expected == pytest.approx(100 * plan.expected_coverage[plan.focus], abs=1)
    for i, draw in enumerate(fitted[:3]):
        assert ("**right**" if said[i] == came[i] else "**wrong**") in words.own_verdict(round_, draw)
        marks = ["inside" in row["Truth"] for row in rows_of(words.own_table(round_, draw))]
        assert marks == [hits[name][i] for name in plan.truth]


@settings(max_examples=20)
@given(TABLE2)
def test_each_row_is_judged_against_its_direct_effect_which_for_x_is_the_total(study):
    plan, model = plan_of(study, "Z"), study.regression(study.confounded[0]).model
    assert "direct effect" in words.the_truth(plan)
    assert plan.truth == {
        arrow.source: arrow.coefficient for arrow in model.arrows if arrow.target == OUTCOME and arrow.source in TERMS
    }
    assert effects(model, even_worlds(model), ("X",), OUTCOME, held=()) == pytest.approx(plan.truth["X"])


@pytest.mark.parametrize(
    ("changed", "outcome", "world"),
    [
        ({}, "wrong", "propensity right, outcome wrong"),
        (
            {"confounding": 1},
            "right",
            "propensity right but for U, outcome right but for U, hidden confounder U of strength 1",
        ),
        ({"outcome_interaction": 0}, "wrong", "propensity right, outcome “wrong” but right, outcome interaction 0"),
        ({"bound": 0.3}, "right", "propensity clipped, outcome right, propensities bounded at 0.3"),
    ],
)
def test_a_round_is_described_as_its_world_really_is(changed, outcome, world):
    study = DoubleRobust(estimators="aipw,tmle", **changed)
    plan = plan_of(study, "aipw", propensity="right", outcome=outcome)
    assert words.describe(plan) == f"Double robustness, n = 500, {world}"


def test_rounds_that_are_listed_together_all_name_a_setting_in_which_any_differs():
    usual, noisy = (plan_of(Table2(n=100, confounded=True, outcome_sd=sd), "Z") for sd in (0.2, 1))
    other = plan_of(DoubleRobust(estimators="aipw,tmle"), "aipw", propensity="right", outcome="right")
    rounds = [(Round(i, plan, 0, True), []) for i, plan in enumerate((usual, noisy, other), 1)]
    assert [row["Round"] for row in rows_of(words.comparison(rounds))] == [
        "1. Table 2, n = 100, U → Z on, outcome SD 0.2",
        "2. Table 2, n = 100, U → Z on, outcome SD 1",
        "3. Double robustness, n = 500, propensity right, outcome right",
    ]
