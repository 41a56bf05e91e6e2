import re

import pyarrow as pa
import pytest

from simcore import DoubleRobust
from simcore.lessons import takeaways
from simcore.lessons.double_robust import words as double_robust
from simcore.lessons.double_robust.charts import zip_data
from simcore.lessons.double_robust.one_dataset import steps
from simcore.lessons.double_robust.screen import first_screen
from simcore.lessons.double_robust.tabs import comparison
from simcore.teaching.wording import number
from simcore.ui import downloads
from tests.support import assert_reads_as, open_page, table_rows, words


def test_the_paired_difference_is_named_for_what_it_is():
    verdicts = re.findall(r"identical|within Monte|beyond Monte", comparison(DoubleRobust(n=5000)).html)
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
    study = DoubleRobust(n=[20, 500], confounding=1, replicates=40)
    assert (
        "unmeasured confounder U" in takeaways.of_double_robust(study, first_screen(study), 500, False, False).process
    )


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
    taken = takeaways.of_hard_case(study)
    assert {"Linear TMLE", "Bounded TMLE"} <= {row["Method"] for row in table_rows(taken.results)}
    rmse = study.summary().query("propensity == outcome == 'wrong'").rmse.head(3)
    for figure, value in zip(re.findall(r"([\d,.]+) for (?:AIPW|this|the)", taken.results), rmse, strict=True):
        assert_reads_as(figure, value)
    cell = study.simulate().where(propensity="wrong", outcome="wrong", estimator="aipw")
    for name in ("lower", "estimate"):
        cell.values[name][0, 0] = -1e6
    drawn = pa.ipc.open_stream(zip_data(cell)).read_pandas()
    assert (drawn.upper - drawn.lower).median() > 0.05 * (drawn.upper.max() - drawn.lower.min())
    assert 1 <= drawn.cut.sum() < 10


@pytest.mark.parametrize(("replicates", "offered"), [(6000, True), (7000, False)])
@pytest.mark.parametrize(("tab", "label"), [("results", "each replicate"), ("take", "Every replicate")])
def test_a_student_cannot_download_past_the_limit_on_rows(monkeypatch, tab, label, replicates, offered):
    monkeypatch.setattr(downloads, "is_host", lambda: False)
    monkeypatch.setattr(double_robust, "SIZES", (20,))
    page = open_page("double_robust", replicates=replicates, tab=tab)
    assert any(label in button.proto.label for button in page.get("download_button")) == offered
    assert ("112,000 rows" in words(page)) != offered


def test_two_scenarios_with_the_same_right_model_are_named_apart():
    assert re.search("propensity clipped.*propensity wrong", comparison(DoubleRobust(bound=0.3)).widths)


@pytest.mark.parametrize(("bound", "blamed"), [(0, True), (0.1, False)])
def test_wild_datasets_are_blamed_only_where_there_are_some(bound, blamed):
    taken = takeaways.of_hard_case(DoubleRobust(design="kang-schafer", bound=bound, replicates=300))
    assert ("such datasets dominate" in taken.results) == blamed


def test_the_room_says_what_a_round_will_take_from_the_lessons_page():
    lesson = open_page("double_robust", confounding=1, tab="exercises")
    room = open_page("room")
    room.session_state["view.double-robust"] = lesson.session_state["view.double-robust"]
    room.selectbox(key="room.lesson").set_value("Double robustness").run()
    assert "hidden confounder U of strength 1" in room.text[0].value
