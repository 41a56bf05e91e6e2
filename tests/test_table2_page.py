import json
import re

import altair as alt
import pytest

from simcore import Table2
from simcore.lessons.live import REPLICATES
from simcore.lessons.table2 import conclude
from simcore.lessons.table2_details import why
from simcore.lessons.wording import percent
from tests.support import open_page, words

TABS = ["dataset", "why", "error", "published", "numbers", "exercises", "take"]
EXTREMES = [
    {"n": 50, "replicates": 1, "level": 0.001, "outcome_sd": 0, "strength": 10, "confounded": "true", "seed": 3},
    {"n": 10**6, "replicates": 2, "level": 0.999999, "outcome_sd": 1000, "strength": -10, "controls": "none"},
    {"n": 777, "replicates": 20, "worlds": "fixed", "strength": 0, "confounded": "true", "controls": "J", "term": "J"},
]


def conclusion(**settings):
    study = Table2(**settings)
    return " ".join(conclude(list(study.summary().itertuples()), study.level))


@pytest.mark.parametrize("tab", TABS)
@pytest.mark.parametrize("query", EXTREMES)
def test_every_tab_reads_cleanly_at_the_extremes(tab, query):
    text = words(open_page("table2", tab=tab, reveal="true", **query))
    assert "Dropped" not in text
    assert not re.search(r"\b(nan|inf)\b", text)


def test_the_charts_are_valid_vega_lite():
    charts = open_page("table2", tab="error").get("vega_lite_chart")
    assert len(charts) == 7
    for chart in charts[:3]:
        alt.LayerChart.validate(json.loads(chart.proto.spec))


def test_the_page_shows_the_numbers_that_python_gives():
    text = words(open_page("table2", n=5000, confounded="true", seed=9, tab="numbers"))
    for cell in Table2(n=5000, confounded=True, seed=9, replicates=REPLICATES).summary().itertuples():
        assert f"<td>{100 * cell.coverage:.1f}% ± {100 * cell.coverage_mcse:.1f}</td>" in text


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"confounded": True}, r"Trust only the row for X\..* Z, L, J and W are biased, with"),
        ({"confounded": False}, r"rows for X and Z\..* L, J and W are biased, with"),
        ({"confounded": True, "strength": 0}, "rows for X and Z"),
        ({"confounded": True, "strength": 5, "worlds": "fixed"}, "rows for X and W"),
        ({"confounded": True, "controls": "none"}, r"Trust no row\. X is biased"),
        ({"confounded": True, "outcome_sd": 1000, "replicates": 5}, "biased.*does not show yet"),
        ({"confounded": True, "n": 50}, r"Left out: \d+ that could not be fitted"),
    ],
)
def test_the_conclusion_follows_the_result(settings, said):
    assert re.search(said, conclusion(**{"n": 2500} | settings))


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
    assert dict(page.query_params) == {"confounded": "false", "n": "100", "seed": "5"}


def test_the_truth_appears_only_when_revealed_and_another_dataset_differs():
    page = open_page("table2")
    first = words(page)
    assert "missed" not in first
    assert words(next(button for button in page.button if button.label == "Draw another").click().run()) != first
    assert re.search("inside|missed", words(page.toggle[0].set_value(True).run()))
