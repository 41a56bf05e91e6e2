"""Whatever the settings, each sentence of the double-robustness lesson is true of the numbers beside it."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

from simcore import DoubleRobust
from simcore.estimators.intervals import INTERVALS
from simcore.lessons.double_robust import intervals
from simcore.lessons.double_robust.lesson import LESSON
from simcore.lessons.double_robust.models import NAMES, ROBUST
from simcore.lessons.double_robust.study import INTERVAL_NAMES, PATTERNS_ONLY
from simcore.teaching.screen import first_screen
from tests.support import assert_is_coverage, assert_reads_as, open_page, plain, table_rows, words

BROKEN = ("propensity_wrong", "outcome_wrong")
STUDIES = st.builds(
    DoubleRobust,
    n=st.sampled_from(LESSON.slider.stops),
    replicates=st.sampled_from([400, 400, 100, 40, 3, 1]),
    seed=st.integers(0, 2**32 - 1),
    level=st.sampled_from([0.95, 0.95, 0.5, 0.999]),
    outcome_sd=st.sampled_from([1, 1, 0.001, 1000]),
    bound=st.sampled_from([0, 0, 0.05, 0.25, 0.4]),
    propensity_interaction=st.sampled_from([-0.4, 0, -2, 3]),
    outcome_interaction=st.sampled_from([0.6, 0, -3]),
    steepness=st.sampled_from([1, 1, 0, 3, 5, 6]),
    confounding=st.sampled_from([0, 0, 0, 0.1, 2]),
    interval=st.sampled_from(["influence", "sandwich"]),
)


def conclusions(study):
    """Each scenario's text, with its cells of AIPW and TMLE."""
    screen = first_screen(LESSON, replace(study, estimators=ROBUST))
    summary = study.summary().query("estimator in ('aipw', 'tmle')")
    for pair, cells in summary.groupby(["propensity", "outcome"]):
        at = {"n": study.n[0], **{name: model == "wrong" for name, model in zip(BROKEN, pair, strict=True)}}
        yield pair, plain(screen.conclusion.at(at)), cells.set_index(cells.estimator.map(NAMES))


def right_models(study, propensity, outcome):
    """How many, worked out from the equations."""
    if study.confounding:
        return 0
    unclipped = np.abs(study.patterns.propensity - 0.5).max() <= 0.5 - study.bound
    propensity_right = unclipped and (propensity == "right" or study.propensity_interaction == 0)
    return int(propensity_right) + int(outcome == "right" or study.outcome_interaction == 0)


def named(pattern, text):
    found = re.search(pattern.replace("NAMES", "(AIPW and TMLE|AIPW|TMLE)"), text)
    return found[1].split(" and ") if found else []


@settings(max_examples=120)
@given(STUDIES)
@example(DoubleRobust(n=500, steepness=5))
@example(DoubleRobust(n=10**6, steepness=6))
@example(DoubleRobust(n=20, steepness=2))
def test_every_scenarios_conclusion_is_true_of_both_estimators_at_this_n(study):
    for pair, text, cells in conclusions(study):
        fitted, right, level = cells.replicates.AIPW, right_models(study, *pair), study.level
        assert (cells.replicates + cells.failed == study.replicates).all()
        assert f"here in {fitted:,} dataset" in text
        assert ("No dataset" in text) == (fitted == 0)
        if not fitted:
            continue
        assert cells.coverage.notna().all()
        assert ("too few fitted" in text) == (fitted < 30)
        assert fitted >= 30 or "lost in the noise" not in text
        for name in cells.index if fitted >= 30 else ():
            assert_reads_as(re.search(rf"(\S+%) for {name}", text)[1], cells.coverage[name])
            assert (f"in the {fitted:,} datasets that could" in text) == (fitted < 0.9 * study.replicates)

        assert ("unmeasured confounder" in text) == (study.confounding > 0 and cells.limit_bias.any())
        for claim, count in (
            ("both models right|Two right", 2),
            ("One right model", 1),
            ("oth models (are )?wrong", 0),
        ):
            assert not re.search(claim, text) or right == count
        assert ("both are unbiased" in text) == (not cells.limit_bias.any())
        assert not right or "both are unbiased" in text
        if settle := re.search(r"settle (\S+) and (\S+) from", text):
            for figure, bias in zip(settle.groups(), cells.limit_bias, strict=True):
                assert_reads_as(figure, bias)
        if re.search("both fail|defeats both", text):
            assert (cells.coverage_high < level).all()
        for name in named("sample is too small for NAMES", text):
            assert cells.coverage_high[name] < level
            assert cells.coverage[name] < cells.expected_coverage[name]

        hits = (cells.coverage * fitted).round()
        plainly_short = (stats.binom.cdf(hits, fitted, level) < 1e-8) & (cells.coverage < 0.9 * level) & (fitted >= 30)
        if plainly_short.any():
            assert not re.search(r"is enough\.|on target", text)
        assert not set(named("For NAMES that is still lost", text)) & set(cells.index[plainly_short])
        if widths := re.findall(r"the right width|\S+% too \w+", text):
            for width, ratio in zip(widths * (3 - len(widths)), cells.limit_se_ratio, strict=True):
                assert ("wide" in width, "narrow" in width) == (ratio >= 1.01, ratio <= 0.99)


@pytest.mark.parametrize(
    ("scenario", "world", "said"),
    [
        (("right", "right"), {}, "both are on target.*the right width"),
        (("right", "wrong"), {}, r"One right model is enough\..*\d% too wide"),
        (("wrong", "right"), {"propensity_interaction": -2}, r"not for its interval.*\d% too narrow"),
        (("wrong", "right"), {"propensity_interaction": -2, "interval": "sandwich"}, r"is enough\..*the right width"),
        (("wrong", "right"), {"n": 500, "steepness": 5}, "not enough at this n.*overlap this poor.*for TMLE"),
        (("wrong", "wrong"), {}, "both fail.*−0.139 and −0.134"),
        (("wrong", "wrong"), {"n": 100}, "both fail.*91% for AIPW and 90% for TMLE"),
        (("wrong", "wrong"), {"n": 10**6, "steepness": 6}, "both are biased.*lost in the noise"),
        (("wrong", "wrong"), {"outcome_interaction": 0}, "One right model.*“wrong” outcome model is now right"),
        (("right", "wrong"), {"bound": 0.3}, "both models wrong.*The bound clips"),
        (("right", "right"), {"confounding": 1}, "unmeasured confounder defeats both"),
        (("right", "right"), {"n": 20, "steepness": 6}, "No dataset could be fitted"),
        (("right", "right"), {"n": 30}, r"too small.*Left out: \d+"),
    ],
)
def test_each_kind_of_result_is_told_apart(scenario, world, said):
    (text,) = (text for pair, text, _ in conclusions(DoubleRobust(**{"n": 5000} | world)) if pair == scenario)
    assert re.search(said, text)


@pytest.mark.parametrize(
    "tab", ["results", "zip", "why", "steps", "diagnostics", "hard", "limits", "exercises", "take"]
)
@settings(max_examples=4)
@given(study=STUDIES, broken=st.tuples(st.booleans(), st.booleans()))
def test_every_tab_gives_the_figures_of_the_pages_one_study(tab, study, broken):
    query = {
        name: getattr(study, name) for name in ("replicates", "seed", "level", "outcome_sd", "bound", *PATTERNS_ONLY)
    }
    query["interval"] = study.interval
    query |= {"n": study.n[0], "hard_n": 200, "all_methods": True, **dict(zip(BROKEN, broken, strict=True))}
    text, summary = words(open_page("double_robust", tab=tab, **query)), study.summary()
    assert not re.search(r"\b(nan|inf|Dropped)\b", text)
    assert all(conclusion in plain(text) for _, conclusion, _ in conclusions(study))
    assert (summary.coverage.notna() == (summary.failed < study.replicates)).all()
    rows, aipw = table_rows(text), summary.iloc[8 * broken[0] + 4 * broken[1]]
    if tab == "results":
        for row, cell in zip(rows[:16], summary.itertuples(), strict=True):
            assert_is_coverage(row["Coverage"], cell)
            assert row.get("Failed", "0") == f"{cell.failed:,}"
            called_right = sum(row[name] in ("right", "“wrong” but right") for name in ("Propensity", "Outcome"))
            assert called_right == right_models(study, cell.propensity, cell.outcome)
    elif tab == "why":
        assert_reads_as(text.partition("add up to")[2], aipw.limit_bias)
    elif tab in ("diagnostics", "limits"):
        contains = [row["Contains the truth?"] == "yes" for row in rows[-4:]]
        assert contains[broken[0]] + contains[2 + broken[1]] == right_models(study, aipw.propensity, aipw.outcome)
        if tab == "limits" and study.confounding:
            assert_reads_as(text.partition("AIPW settles")[2], summary.limit_bias[0])


def side_by_side(study):
    """Each scenario's sentence and table in the tab on the interval, with its cells."""
    study = replace(study, estimators=ROBUST)
    summary = intervals.summaries(study, INTERVALS if study.n[0] <= 5000 else INTERVALS[:2])
    for pair, cells in summary.groupby(["propensity", "outcome"]):
        shown = intervals.compared(study, summary, *pair)
        yield pair, plain(shown.conclusion), table_rows(shown.table), cells


@settings(max_examples=25)
@given(STUDIES)
def test_the_three_intervals_are_described_as_they_are(study):
    study = replace(study, replicates=min(study.replicates, 100))
    for pair, text, rows, cells in side_by_side(study):
        assert not re.search(r"\b(nan|inf)\b", f"{text} {rows}")
        for row, cell in zip(rows, cells.itertuples(), strict=True):
            assert (row["Interval"], row["Method"]) == (INTERVAL_NAMES[cell.interval], NAMES[cell.estimator])
            assert_is_coverage(row["Coverage"], cell)
        aipw = cells[cells.estimator == "aipw"].set_index("interval")
        assert ("Too few" in text) == (aipw.replicates.min() < 30)
        if "Too few" in text:
            continue
        for name, share in aipw.coverage.items():
            assert_reads_as(re.search(rf"(\S+%) with the {name}", text)[1], share)
        assert ("bootstrap" in text) == (study.n[0] <= 5000)
        assert ("around the wrong value" in text) == aipw.limit_bias.any()
        assert not right_models(study, *pair) or "wrong value" not in text
        np.testing.assert_allclose(aipw.limit_se_ratio[1:], 1, atol=0.005)  # as every sentence says
        if not aipw.limit_bias.any():
            ratio = aipw.limit_se_ratio.influence
            assert ("too wide" in text, "too narrow" in text) == (ratio >= 1.01, ratio <= 0.99)
        if "too small for" in text:
            assert (cells.coverage_high[cells.interval != "influence"] < study.level).any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "world", "said"),
    [
        (("right", "right"), {}, "needs no repair"),
        (("wrong", "right"), {}, "too small to see"),
        (("wrong", "right"), {"propensity_interaction": -2}, "repairs the width.*22% too narrow"),
        (("wrong", "wrong"), {}, "repairs a bias.*right width around the wrong value.*−0.139"),
        (("right", "wrong"), {"bound": 0.3}, "repairs a bias.*The bound clips"),
        (("wrong", "right"), {"steepness": 5}, "not enough at this n.*overlap this poor"),
        (("right", "right"), {"n": 25}, r"resamples, \d+\.\d% could not be fitted"),
    ],
)
def test_each_trap_of_the_intervals_is_said_where_it_applies(scenario, world, said):
    (text,) = (text for pair, text, *_ in side_by_side(DoubleRobust(replicates=200, **world)) if pair == scenario)
    assert re.search(said, text)
