"""Whatever the settings, each sentence of the Table 2 lesson is true of the numbers beside it."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from simcore import OwnGraph, Table2
from simcore.lessons.table2 import screen as table2
from simcore.lessons.table2.lesson import LESSON
from simcore.lessons.table2.study import CONTROLS, ON_OUTCOME
from simcore.teaching import screen as screens
from simcore.teaching.lesson import SIZES
from tests.support import assert_is_coverage, assert_reads_as, open_page, plain, table_rows, words

STUDIES = st.builds(
    Table2,
    n=st.sampled_from(SIZES),
    replicates=st.sampled_from([400, 400, 100, 40, 3, 1]),
    seed=st.integers(0, 2**32 - 1),
    level=st.sampled_from([0.9, 0.95, 0.5, 0.001, 0.999999]),
    confounded=st.booleans(),
    outcome_sd=st.sampled_from([0.2, 0, 1, 10, 1000]),
    strength=st.sampled_from([1, 0, 5, -10, 10, 0.01]),
    worlds=st.sampled_from(["random", "fixed"]),
    controls=st.just(CONTROLS) | st.lists(st.sampled_from(CONTROLS), unique=True),
)


def first_screen(study):
    screen, at = screens.first_screen(LESSON, study), {"n": study.n[0], "confounded": study.confounded[0]}
    return plain(screen.conclusion.at(at)), screen.scores.at(at)


def named(pattern, text):
    """The terms in the list that a sentence starts or ends with."""
    found = re.search(pattern.replace("TERMS", "((?:[XZLJW](?:, | and )?)+)"), text)
    return set(re.findall("[XZLJW]", found[1])) if found else set()


@settings(max_examples=150)
@given(STUDIES)
@example(Table2(n=100, confounded=False, replicates=1000))
@example(Table2(n=100, confounded=False, replicates=1000, outcome_sd=1000))
@example(Table2(n=2500, confounded=True, worlds="fixed", strength=5))
def test_the_conclusion_and_the_scores_are_true_of_the_summary(study):
    (text, scores), cells = first_screen(study), study.summary().set_index("term")
    fitted = cells.replicates.X
    assert fitted + cells.failed.X == study.replicates
    assert f"contain the row's direct effect, here in {fitted:,} dataset" in text
    assert ("No dataset" in text) == (fitted == 0)
    if not fitted:
        return

    diagram = table2.diagram(study, study.confounded[0])
    dag = OwnGraph(type(diagram)(diagram.variables, tuple(link for link in diagram.links if link.beta != 0))).dag
    kinds = {term: dag.verdict(term, "Y", study.terms).kind for term in study.terms}
    total = named("Only TERMS's row gives a total effect", text)
    direct = named("TERMS's row gives only a direct effect", text)
    failing, hidden = named("TERMS (?:is|are) biased:", text), named("TERMS (?:is|are) biased[,.]", text)
    cancelled = named("For TERMS, open paths happen to cancel", text)
    for kind, terms in (("total", total), ("direct", direct), ("biased", failing | hidden | cancelled)):
        assert terms == {term for term in kinds if kinds[term] == kind}
    assert failing | hidden == set(cells.index[cells.limit_abs_error > 0])
    assert failing == set(re.findall('failing" data-name="(.)"', scores))
    for term in failing:
        assert cells.coverage_high[term] < study.level
        assert study.level - cells.expected_coverage[term] > 2 * (study.level * (1 - study.level) / fitted) ** 0.5
    assert fitted >= 30 or "lost in the noise" not in text
    for term in hidden if fitted >= 100 else ():
        assert not max(cells.coverage[term], cells.expected_coverage[term]) < 0.7 * study.level - 0.01
    for term in named("For TERMS, the gap from", text):
        assert cells.limit_abs_error[term] == 0 < abs(cells.coverage[term] - study.level)

    quoted = re.findall(r"(\S+%) for ([XZLJW])'s row", text)
    assert {term for _, term in quoted} == (total | direct if fitted >= 30 else set())
    assert ("too few" in text) == (fitted < 30)
    for figure, term in quoted:
        assert_reads_as(figure, cells.coverage[term])
    for figure, cell in zip(re.findall("<strong>(.*?)</strong>", scores), cells.itertuples(), strict=True):
        if fitted < 30:
            assert figure == f"{round(cell.coverage * fitted)}/{fitted}"
        else:
            assert_reads_as(plain(figure), cell.coverage)
    assert "±0.0" not in scores


def test_the_opening_screen_trusts_no_control_and_wide_intervals_are_not_called_failures():
    assert first_screen(Table2(n=100, confounded=False))[0].startswith("Only X's row gives a total effect. Z's row")
    assert "failing" not in first_screen(Table2(n=100, confounded=False, replicates=1000, outcome_sd=1000))[1]


@pytest.mark.parametrize("tab", ["dataset", "why", "error", "published", "numbers", "exercises", "take"])
@settings(max_examples=4)
@given(study=STUDIES)
def test_every_tab_gives_the_figures_of_the_pages_one_study(tab, study):
    (n,), (confounded,) = study.n, study.confounded
    query = {name: getattr(study, name) for name in Table2.settings()} | {"n": n, "confounded": confounded}
    text = words(open_page("table2", tab=tab, reveal=True, **query | {"controls": ",".join(study.controls) or "none"}))
    cells, rows = study.summary().set_index("term"), table_rows(text)
    assert not re.search(r"\b(nan|inf|Dropped)\b", text)
    assert first_screen(study)[0] in plain(text)
    assert cells.coverage.notna().all() or study.replicates == cells.failed.X
    if tab == "numbers":
        for row, cell in zip(rows, cells.itertuples(), strict=True):
            assert_is_coverage(row["Coverage"], cell)
            assert_reads_as(row["Coverage in theory"], cell.expected_coverage)
    elif tab == "error":
        assert ("goes on to 0" in text) == (cells.limit_abs_error.X == 0)
        assert_reads_as(text.partition("the error settles at")[2], cells.limit_abs_error.max())
    elif tab == "dataset":
        for row in rows:
            lower, upper = map(float, row[next(filter(re.compile(".*interval").match, row))].translate(PLAIN).split())
            truth, missed = ON_OUTCOME[row["Variable"]], "missed" in row["True direct effect"]
            assert missed != (lower <= truth <= upper) or min(abs(truth - lower), abs(truth - upper)) < 0.001
            is_sound = not table2.open_path(study, confounded, row["Variable"])
            assert (missed and is_sound) == (row["Variable"] in named("For TERMS that is chance", text))
            assert missed == (row["Variable"] in named("outside the interval for TERMS", text))


PLAIN = str.maketrans("−", "-", "[],")
