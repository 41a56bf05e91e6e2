import re

import numpy as np
import pyarrow as pa
import pytest

from simcore import DoubleRobust
from simcore.lessons.double_robust import diagnostics, hard_case
from simcore.lessons.double_robust.charts import zip_data
from simcore.lessons.double_robust.lesson import LESSON
from simcore.lessons.double_robust.models import NAMES, ROBUST, methods
from simcore.lessons.double_robust.one_dataset import steps
from simcore.lessons.double_robust.patterns import Patterns
from simcore.lessons.double_robust.results import comparison
from simcore.teaching import handout, markup
from simcore.teaching.screen import first_screen
from simcore.teaching.wording import number
from simcore.ui import downloads
from tests.support import assert_is_coverage, assert_reads_as, open_page, plain, table_rows, words


def taken_away(**settings):
    study = LESSON.study_for({"replicates": 40, **settings})
    return handout.of_screen(LESSON, study, first_screen(LESSON, study), {n: LESSON.defaults[n] for n in LESSON.live})


def test_the_paired_difference_is_named_for_what_it_is():
    verdicts = re.findall(r"identical|within Monte|beyond Monte", comparison(DoubleRobust(n=5000)).differences_table)
    assert verdicts == ["identical", "identical", "within Monte", "beyond Monte"]


@pytest.mark.parametrize("world", [{}, {"confounding": 1, "bound": 0.35}])
def test_the_worked_dataset_ends_at_that_replicates_estimates(world):
    study = DoubleRobust(replicates=3, **world)
    text = steps(study, 500, 3, "wrong", "wrong").text
    for estimate in study.simulate().where(propensity="wrong", outcome="wrong").values["estimate"][:3, 2]:
        assert number(estimate, 4) in text


def test_the_confounder_reaches_the_first_screen_the_tabs_and_what_is_taken_away():
    page = open_page("double_robust", confounding=1, tab="take")
    assert "both are on target" not in words(page)
    assert "confounding=1.0" in page.code[0].value
    assert "unmeasured confounder U" in taken_away(confounding=1).process


def test_the_handout_describes_and_reproduces_the_methods_whose_numbers_it_prints():
    taken = taken_away(bound=0.3)
    rows = table_rows(taken.table)
    assert set(re.findall(r"(\w+), with", taken.methods)) == {row["Method"] for row in rows}
    assert "bounded at 0.3" in taken.methods
    for row, cell in zip(rows, taken.study.summary().itertuples(), strict=True):
        assert row["Method"] == NAMES[cell.estimator]
        assert_is_coverage(row["Coverage"], cell)


def test_a_study_of_aipw_and_tmle_is_not_said_to_run_the_others():
    assert not re.search(r"(?i)regression|\bIPW|bounded TMLE|sandwich", methods(DoubleRobust(estimators=ROBUST)))


@pytest.mark.parametrize("world", [{}, {"n": 60, "steepness": 3, "bound": 0.1}, {"n": 40, "confounding": 1}])
def test_the_overlap_tab_draws_its_datasets_once_and_agrees_with_the_summary(monkeypatch, world):
    study, draws, draw = DoubleRobust(**world, seed=5), [], Patterns.draw
    with monkeypatch.context() as patch:
        patch.setattr(Patterns, "draw", lambda *arguments: draws.append(arguments) or draw(*arguments))
        rows = table_rows(diagnostics.overlap(study).tables[1])
    assert len(draws) == 1
    cells = study.summary().query("estimator == 'ipw' and outcome == 'right'")
    names = ["extreme_share", "clipped_share", "median_largest_weight", "max_largest_weight"]
    for title, column in markup.measures(cells, names).items():
        assert [row[title] for row in rows] == column


@pytest.mark.parametrize(("bound", "state", "contains"), [(0.1, "right", "yes"), (0.3, "clipped", "no")])
def test_every_tab_agrees_on_whether_the_bound_breaks_the_propensity_model(bound, state, contains):
    said = {
        tab: words(open_page("double_robust", bound=bound, tab=tab, replicates=40))
        for tab in ("results", "why", "steps", "diagnostics")
    }
    for text in said.values():
        assert set(re.findall("Propensity (?:<b>)?(right|clipped)", text)) == {state}
    assert table_rows(said["results"])[0]["Propensity"] == state
    assert table_rows(said["diagnostics"])[-4]["Contains the truth?"] == contains
    assert f"within [{bound:g}, " in said["steps"]


def test_the_ties_are_explained_only_where_there_are_ties():
    assert "special to this example" in comparison(DoubleRobust()).ties
    assert comparison(DoubleRobust(bound=0.3)).ties == ""


def test_the_hard_case_shows_both_tmles_and_no_outlier_flattens_its_figure():
    study = DoubleRobust(design="kang-schafer", n=1000, replicates=100)
    taken = hard_case.takeaway(study)
    assert {"Linear TMLE", "Bounded TMLE"} <= {row["Method"] for row in table_rows(taken.table)}
    rmse = study.summary().query("propensity == outcome == 'wrong'").rmse.head(3)
    for figure, value in zip(re.findall(r"([\d,.]+) for (?:AIPW|this|the)", plain(taken.table)), rmse, strict=True):
        assert_reads_as(figure, value)
    cell = study.simulate().where(propensity="wrong", outcome="wrong", estimator="aipw")
    for name in ("lower", "estimate"):
        cell.values[name][0, 0] = -1e6
    drawn = pa.ipc.open_stream(zip_data(cell)).read_pandas()
    assert (drawn.upper - drawn.lower).median() > 0.05 * (drawn.upper.max() - drawn.lower.min())
    assert 1 <= drawn.cut.sum() < 10


def test_the_hard_case_leads_with_each_scenarios_errors_and_folds_its_table_away():
    page = open_page("double_robust", tab="hard", hard_n=200, replicates=60)
    (folded,) = (box for box in page.expander if box.label == "All the numbers")
    assert len(table_rows(folded.get("html")[0].proto.body)) == len(table_rows(words(page))) == 20

    study = DoubleRobust(design="kang-schafer", n=200, replicates=60)
    taken = hard_case.takeaway(study)
    assert taken.conclusion in words(page)
    drawn = pa.ipc.open_stream(taken.figures[0].datasets["spread"]).read_pandas().set_index(["scenario", "series"])
    rows = study.estimates().query("propensity == 'right' and outcome == 'wrong' and estimator == 'bounded_tmle'")
    expected = np.quantile(rows.estimate - 10, [0.05, 0.5, 0.95])
    np.testing.assert_allclose(drawn.loc["Outcome wrong", "Bounded TMLE"], expected, rtol=1e-5)
    assert re.search("Propensity wrong.*Linear TMLE.*Errors in the hard case", plain(taken.handout()))


@pytest.mark.parametrize(("replicates", "offered"), [(6000, True), (7000, False)])
@pytest.mark.parametrize(("tab", "label"), [("results", "each replicate"), ("take", "Every replicate")])
def test_a_student_cannot_download_past_the_limit_on_rows(monkeypatch, tab, label, replicates, offered):
    monkeypatch.setattr(downloads, "is_host", lambda: False)
    monkeypatch.setattr(type(LESSON.slider), "having", lambda slider, n: (20, n))  # fewer sizes, for speed
    page = open_page("double_robust", replicates=replicates, tab=tab)
    assert any(label in button.proto.label for button in page.get("download_button")) == offered
    assert ("112,000 rows" in words(page)) != offered


def test_two_scenarios_with_the_same_right_model_are_named_apart():
    assert re.search("propensity clipped.*propensity wrong", comparison(DoubleRobust(bound=0.3)).widths)


@pytest.mark.parametrize(("bound", "blamed"), [(0, True), (0.1, False)])
def test_wild_datasets_are_blamed_only_where_there_are_some(bound, blamed):
    taken = hard_case.takeaway(DoubleRobust(design="kang-schafer", bound=bound, replicates=300))
    assert ("such datasets dominate" in taken.table) == blamed


def test_the_room_says_what_a_round_will_take_from_the_lessons_page():
    lesson = open_page("double_robust", confounding=1, tab="exercises")
    room = open_page("room")
    room.session_state["view.double-robust"] = lesson.session_state["view.double-robust"]
    room.selectbox(key="room.lesson").set_value("Double robustness").run()
    assert "hidden confounder U of strength 1" in room.text[0].value


@pytest.mark.slow
def test_the_sandwich_reaches_every_tab_and_what_is_taken_away():
    taken = taken_away(interval="sandwich")
    assert "influence" not in taken.methods
    assert "--interval sandwich" in taken.command()
    assert "stacked sandwich" in taken.script()
    assert hard_case.study_like(taken.study, 200).interval == "sandwich"
    study = DoubleRobust(replicates=1, propensity_interaction=-2, interval="sandwich")
    first = study.simulate().where(propensity="wrong", outcome="right", estimator="aipw").table().iloc[0]
    assert markup.interval(first.lower, first.upper) in steps(study, 500, 1, "wrong", "right").text
    assert "influence function]" not in words(open_page("double_robust", interval="sandwich", replicates=40))


@pytest.mark.slow
@pytest.mark.parametrize(("n", "shown"), [(5000, 6), (10_000, 4)])
def test_a_link_to_the_bootstrap_opens_its_tab_which_stops_at_its_limit(n, shown):
    page = open_page("double_robust", interval="bootstrap", n=n, replicates=40)
    assert "Dropped" not in words(page)
    assert "The first screen uses the sandwich" in page.toast[0].value
    assert len(table_rows(words(page))) == shown
    assert ("stops at n = 5,000" in words(page)) == (n > 5000)
    assert any("--interval bootstrap" in code.value for code in page.code) == (n <= 5000)
