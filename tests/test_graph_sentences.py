"""Whatever the graph, each sentence about it is true of the numbers beside it."""

import math
import re
from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.dag import random_graph
from simcore import OwnGraph, read_graph
from simcore.graphs import edits
from simcore.lessons.your_graph import board as own_graph
from simcore.teaching import verdicts
from tests.support import assert_is_coverage, assert_reads_as, open_page, plain, table_rows, words

WRONG_SIGN = "v0 [e, binary]; v1 [o, binary]; v2 [a]; v2 -> v0 [beta=3]; v2 -> v1 [beta=3]; v0 -> v1 [beta=-0.3]"
CONFOUNDED_MEDIATOR = "v0 [e]; v1 [o]; v2 [a]; v0 -> v2 -> v1; v0 -> v1; v3 -> {v2 v1}; v4 -> v1"
NO_BIAS_IN_THE_DIRECT_EFFECT = "v0 [e]; v1 [o]; v2 [a]; v0 -> v2 -> v1; v0 <- v3 [beta=0]; v3 -> v1"


def graph_from(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 7)
    roles = rng.permutation(["e", "o", *rng.choice(["a", "a", "l", ""], count - 2)])
    flags = [[role, "binary" if rng.random() < 0.2 else ""] for role in roles]
    lines = [f"v{i} [{','.join(filter(None, each))}]" for i, each in enumerate(flags)]
    for a, b in combinations(range(count), 2):
        if rng.random() < 0.6:
            lines.append(f"v{a} -> v{b} {rng.choice(['', '', '[beta=0]', '[beta=1]', '[beta=-1]', '[beta=3]'])}")
    return "\n".join(lines)


GRAPHS = st.integers(0, 10**9).map(graph_from)


@settings(max_examples=150)
@given(GRAPHS)
@example(WRONG_SIGN)
@example(CONFOUNDED_MEDIATOR)
@example("v0 [e]; v1 [o]; v2 -> {v0 v3}; v0 -> v3 -> v1")
@example(NO_BIAS_IN_THE_DIRECT_EFFECT)
def test_each_card_is_true_of_its_figures_and_its_remedy_works(text):
    study = OwnGraph(text)
    for row in study.rows:
        effects = {"total": row.total_effect, "direct": row.direct_effect}
        title, meaning = verdicts.title(row), verdicts.meaning(row, study)
        if claim := re.search("(roughly )?its (total|direct) effect$", title):
            assert row.limit == pytest.approx(effects[claim[2]], rel=0.1 if claim[1] else 1e-9, abs=1e-12)
        equal = re.search("happens to equal its (.*?) effect", meaning)
        for name, effect in effects.items() if row.verdict.path else ():
            assert bool(equal and name in equal[1]) == math.isclose(row.limit, effect, abs_tol=1e-12)
        assert ("wrong sign" in meaning) == (not row.verdict.path and row.limit * row.direct_effect < 0)

        causal = study.dag.on_causal_paths(row.term, study.regression.outcome)
        blamed = re.search("is open: (.*?) (?:is|are) not in the regression", meaning)
        assert not (blamed and causal & set(re.findall(r"v\d", blamed[1])))
        if needed := verdicts.additions_for_direct_effect(row, study):
            others = {*study.regression.terms, *needed} - {row.term}
            mended = OwnGraph(edits.regress(read_graph(text), row.term, others)).rows[0]
            assert mended.verdict.kind == "direct"
            assert mended.direct_effect == pytest.approx(row.direct_effect, abs=0.01) or mended.approximate

        remedy = verdicts.remedy(row, study)
        add, remove = (re.search(f"{verb} (.*?)(?:, and remove| to identify)", remedy) for verb in ("Add", "emove"))
        add, remove = (set(re.findall(r"v\d", found[1])) if found else set() for found in (add, remove))
        assert bool(add or remove) == (row.verdict.kind != "total" and "No adjustment" not in remedy)
        if add or remove:
            mended = edits.regress(read_graph(text), row.term, {*study.regression.terms, *add} - remove - {row.term})
            assert OwnGraph(mended).rows[0].verdict.kind == "total"


def test_a_coefficient_of_the_wrong_sign_is_not_called_roughly_the_effect():
    cards = plain(own_graph.board(WRONG_SIGN, "", 0, 10, 0.95, "total").cards)
    assert re.search("v0 : biased by the straight-line fit.*has the wrong sign", cards)
    assert "a straight line misses it" in " ".join(verdicts.graph_notes(OwnGraph(WRONG_SIGN)))


def test_a_mediators_harm_is_not_blamed_on_the_straight_line_alone():
    (row, _) = OwnGraph("X [e, binary]; Y [o, binary]; M [a]; X -> M -> Y [beta=2]; X -> Y [beta=1]").rows
    assert verdicts.title(row).startswith("at best its direct effect")


def test_against_the_direct_effect_the_remedy_is_for_the_direct_effect():
    study = OwnGraph(CONFOUNDED_MEDIATOR, against="direct")
    assert "For its direct effect, adjust for v3 too." in verdicts.remedy(study.rows[0], study)


def test_a_direct_effect_that_runs_through_an_unadjusted_mediator_says_so():
    study = OwnGraph("X [e]; Y [o]; A [a]; X -> {A M} -> Y")
    assert "includes the paths through M" in verdicts.meaning(study.rows[0], study)
    alone = OwnGraph("X [e]; Y [o]; X -> M -> Y", against="direct")
    assert "includes the paths through M" in verdicts.meaning(alone.rows[0], alone)
    assert "Direct effect" not in verdicts.figures(alone.rows[0], alone)


@settings(max_examples=25)
@given(
    GRAPHS,
    st.sampled_from([50, 1000, 5000]),
    st.sampled_from([100, 40, 3]),
    st.sampled_from([0.95, 0.01, 0.999]),
    st.sampled_from(["total", "direct"]),
)
@example(random_graph(1, 70, 200, 40), 50, 40, 0.95, "total")
@example('X [e, pos="1,1"]; Y [o, pos="1,1"]; X <-> Y; X -> Y', 10**6, 40, 0.95, "direct")
def test_the_page_gives_the_studys_figures_and_concludes_what_they_show(text, n, replicates, level, against):
    asked = {"n": n, "replicates": replicates, "level": level, "against": against}
    said, cells = words(open_page("your_graph", graph=text, **asked)), OwnGraph(text, **asked).summary()
    assert not re.search(r"\b(nan|inf)\b", said)
    assert cells.coverage.notna().all()
    for row, cell in zip(table_rows(said), cells.itertuples(), strict=True):
        assert_is_coverage(row["Coverage"], cell)
        assert_reads_as(row["Bias"], cell.bias)
    on_target = np.isclose(cells.limit, cells[f"{against}_effect"], rtol=0, atol=1e-8).sum()
    count = {0: "No row", len(cells): "Every row"}.get(on_target, f"{on_target} of {len(cells)} rows")
    assert re.search(f"{count} settles? on (its|the) {against} effect", said)
    assert f"against its {against} effect</span>" in said
    if worst := re.search(rf"At n = {n:,} coverage for (\w+) is (\S+%)(, and tends to 0)?", plain(said)):
        cell = cells.set_index("term").loc[worst[1]]
        assert_reads_as(worst[2], cell.coverage)
        assert cell.limit_abs_error > 0
        assert not worst[3] or cell.coverage_high < level
