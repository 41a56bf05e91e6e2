import json
import re

import altair as alt

from simcore import Table2
from simcore.lessons.table2.tabs import why
from simcore.teaching.lesson import REPLICATES
from simcore.teaching.wording import percent
from tests.support import assert_is_coverage, open_page, table_rows, words


def test_the_charts_are_valid_vega_lite():
    charts = open_page("table2", tab="error").get("vega_lite_chart")
    assert len(charts) == 7
    for chart in charts[:3]:
        alt.LayerChart.validate(json.loads(chart.proto.spec))


def test_the_page_shows_the_numbers_that_python_gives():
    text = words(open_page("table2", n=5000, confounded="true", seed=9, tab="numbers"))
    cells = Table2(n=5000, confounded=True, seed=9, replicates=REPLICATES).summary().itertuples()
    for row, cell in zip(table_rows(text), cells, strict=True):
        assert_is_coverage(row["Coverage"], cell)


def test_dropped_controls_are_dropped_from_the_whole_page_and_from_what_is_taken_away():
    page = open_page("table2", controls="L,W", tab="take")
    assert set(re.findall('data-name="(.)"', words(page))) == {"X", "L", "W"}
    assert "controls=['L', 'W']" in page.code[0].value
    assert "--controls L,W" in page.code[1].value
    assert [row["Variable"] for row in table_rows(words(open_page("table2", controls="L,W")))] == ["X", "L", "W"]
    (reset,) = (button for button in page.button if button.label == "Reset")
    assert "controls" not in reset.click().run().query_params


def test_why_names_the_path_or_the_reason_there_is_none():
    assert "Z ← U → Y is open" in why(Table2(), True, "Z")
    assert "not its total effect" in why(Table2(), False, "Z")
    assert "identifies X" in why(Table2(), True, "X")
    assert "still identified" in why(Table2(controls="L,J,W"), False, "X")
    assert "cancel exactly" in why(Table2(worlds="fixed", strength=5), True, "W")


def test_a_percentage_is_all_or_nothing_only_when_it_is_so():
    assert [percent(share) for share in (0, 0.001, 0.006, 0.996, 1)] == ["0%", "<1%", "1%", ">99%", "100%"]


def test_a_mangled_link_keeps_what_it_can_and_names_what_it_drops():
    page = open_page("table2", n="<b>9</b>", seed=5, level=7, colour="red")
    text = words(page)
    assert all(part in text for part in ("Dropped n", "&lt;b&gt;9", "Dropped level", "colour"))
    assert dict(page.query_params) == {"confounded": "false", "n": "100", "seed": "5", "_page": "table2"}


def test_the_bare_address_has_a_long_run_and_a_link_or_a_new_seed_the_usual_thousand():
    def datasets(page):
        return set(re.findall(r"At n = 1,000,000 .*?here in ([\d,]+) datasets", words(page)))

    bare = open_page("table2")
    assert (datasets(bare), bare.query_params["replicates"]) == ({"20,000"}, "auto")
    assert datasets(open_page("table2", **bare.query_params)) == {"20,000"}
    assert datasets(open_page("table2", lecture="true")) == {"20,000"}
    assert datasets(open_page("table2", n=100)) == datasets(open_page("table2", replicates="auto", seed=2)) == {"1,000"}


def test_every_setting_that_is_not_at_its_default_is_named_and_reset_spares_the_seed():
    page = open_page("table2", seed=5, replicates=200, level=0.8, worlds="fixed")
    assert "Changed: 200 replicates; seed 5; 80% intervals; one fixed world." in [text.value for text in page.text]
    assert dict(page.button(key="reset-page").click().run().query_params) == {
        "_page": "table2",
        "confounded": "false",
        "n": "100",
        "replicates": "auto",
        "seed": "5",
    }


def test_the_dataset_is_named_and_the_student_can_go_back_to_one():
    def press(label):
        return words(next(button for button in page.button if button.label == label).click().run())

    page = open_page("table2", n=100, dataset=2)
    second = words(page)
    assert press("Draw another") != second
    assert "Dataset 3" in [text.value for text in page.text]
    assert press("← Previous") == second


def test_a_sound_interval_that_misses_is_put_down_to_chance():
    text = words(open_page("table2", step="dataset", shown="true", dataset=2))
    assert "missed" in table_rows(text)[0]["True direct effect"]
    assert "For X that is chance: a sound interval misses 10% of the time." in text


def test_the_truth_appears_only_when_revealed_and_another_dataset_differs():
    page = open_page("table2")
    first = words(page)
    assert "missed" not in first
    assert words(next(button for button in page.button if button.label == "Draw another").click().run()) != first
    assert re.search("inside|missed", words(page.toggle[0].set_value(True).run()))
