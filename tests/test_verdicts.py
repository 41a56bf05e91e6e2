import json
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from simcore import InputError, OwnGraph, Table2, write_graph
from simcore.graphs.verdicts import MOST_SETS, Dag
from simcore.lessons.table2.screen import diagram
from simcore.lessons.your_graph.gallery import GALLERY
from tests.support import REFERENCE, assert_within_mcse, run_command

CONTROLS = pd.read_csv(REFERENCE / "good_and_bad_controls.csv", keep_default_na=False)


def rows(text, **settings):
    return {row.term: row for row in OwnGraph(text, **settings).rows}


@pytest.mark.parametrize("case", json.loads((REFERENCE / "random_dags.json").read_text()))
def test_random_graphs_get_the_reference_verdicts_effects_and_sets(case):
    table = OwnGraph(case["dag"], replicates=2).summary().set_index("term")
    assert set(table.index) == set(case["terms"])
    for term, expected in case["terms"].items():
        assert (table.verdict[term], sorted(table.minimal_sets[term])) == (
            expected["verdict"],
            sorted(expected["minimal_sets"]),
        )
        for name in ("limit", "total_effect", "direct_effect"):
            assert table[name][term] == pytest.approx(expected[name], abs=1e-6)


@pytest.mark.parametrize("case", list(CONTROLS.itertuples()), ids=CONTROLS.model)
def test_the_gallery_has_each_good_and_bad_control_with_its_verdict(case):
    (text,) = [e.text for e in GALLERY.values() if f"(model {case.model.replace('v', ', varied')})" in e.title]
    graph = OwnGraph(text).diagram
    assert {f"{link.source}->{link.target}" for link in graph.links} == set(case.edges.split())
    assert graph.having("latent") == tuple(case.latent.split())
    for variant, valid in ((text, case.z_valid), (text.replace("adjusted,", ""), case.empty_set_valid)):
        row = rows(variant)["X"]
        assert (row.verdict.kind == "total", abs(row.limit - row.total_effect) < 1e-4) == (valid, valid)


def test_the_gallerys_stories_hold():
    def x(name, change=("", "")):
        return OwnGraph(GALLERY[name].text.replace(*change), replicates=200).summary().iloc[0]

    def kinds(name):
        return [row.verdict.kind for row in rows(GALLERY[name].text).values()]

    without = ("adjusted,", "")
    assert kinds("stroke") == ["total", "direct", "direct"]
    assert kinds("stroke-hidden") == ["total", "biased", "biased"]
    assert kinds("table2") == ["total", *["biased"] * 4]
    assert x("amplification").limit_bias > x("amplification", without).limit_bias > 0
    assert [x(f"model-{i}").model_se < x(f"model-{i}", without).model_se for i in (8, 13, 9, 14)] == [1, 1, 0, 0]
    assert all(0 < x(name).limit < x(name).total_effect for name in ("model-12", "model-18"))
    assert x("model-15", ("W [pos", "W [adjusted,pos")).verdict == "total"


@pytest.mark.parametrize("example", GALLERY.values(), ids=GALLERY)
def test_no_bias_in_the_gallery_is_hidden_by_a_near_cancellation(example):
    for row in OwnGraph(example.text).rows:
        assert row.verdict.kind == "total" or abs(row.limit - row.total_effect) > 0.03


def test_with_the_arrow_off_z_is_a_direct_effect():
    found = rows(write_graph(diagram(Table2(worlds="fixed"), confounded=False)))
    assert [row.verdict.kind for row in found.values()] == ["total", "direct", "biased", "biased", "biased"]
    assert not any(row.approximate for row in found.values())


def random_case(seed):
    rng = np.random.default_rng(seed)
    k = rng.integers(3, 9)
    weights = np.triu(rng.random((k, k)) < rng.uniform(0.2, 0.7), 1) * rng.uniform(0.5, 1.5, (k, k))
    outcome, *others = rng.permutation(k).tolist()
    edges = [(str(a), str(b)) for a, b in zip(*weights.nonzero(), strict=True)]
    return weights, edges, outcome, others[: rng.integers(1, k)], others[: rng.integers(k // 2, k)]


@settings(max_examples=1500)
@given(st.integers(0, 10**9))
def test_the_verdict_from_the_graph_is_the_verdict_from_the_algebra(seed):
    weights, edges, outcome, terms, _ = random_case(seed)
    total = np.linalg.inv(np.eye(len(weights)) - weights)
    covariance, cut = total.T @ total, weights.copy()
    cut[:, terms] = 0
    direct = np.linalg.inv(np.eye(len(weights)) - cut)
    limits = np.linalg.solve(covariance[np.ix_(terms, terms)], covariance[terms, outcome])
    for term, limit in zip(terms, limits, strict=True):
        is_total, is_direct = (abs(limit - effect[term, outcome]) < 1e-9 for effect in (total, direct))
        verdict = Dag(edges).verdict(str(term), str(outcome), map(str, terms))
        assert verdict.kind == ("total" if is_total else "direct" if is_direct else "biased")
        assert verdict.kind != "direct" or verdict.mediators
        assert not verdict.path or set(verdict.path.edges) <= set(edges)


@settings(max_examples=300)
@given(st.integers(0, 10**9))
def test_minimal_sets_are_those_found_by_trying_every_subset(seed):
    weights, edges, outcome, (term, *_), observed = random_case(seed)
    term, outcome, observed = str(term), str(outcome), set(map(str, observed)) - {str(term)}
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(map(str, range(len(weights))))
    causal = {node for path in nx.all_simple_paths(graph, term, outcome) for node in path[1:]}
    forbidden = causal.union(*(nx.descendants(graph, node) for node in causal))
    graph.remove_edges_from([(term, node) for node in causal])
    subsets = [set(subset) for size in range(8) for subset in combinations(observed - forbidden, size)]
    valid = [subset for subset in subsets if nx.is_d_separator(graph, term, outcome, subset)]
    minimal = [sorted(subset) for subset in valid if not any(other < subset for other in valid)]
    assert sorted(Dag(edges).minimal_sets(term, outcome, observed)[0]) == sorted(minimal)


def test_a_graph_with_a_trillion_minimal_sets_lists_some_and_says_so():
    row = rows("X [e]; Y [o]; X -> Y\n" + "\n".join(f"X <- a{i} -> b{i} -> Y" for i in range(40)))["X"]
    assert (len(row.minimal_sets), row.more_sets) == (MOST_SETS, True)


def test_a_complete_graph_of_a_hundred_nodes_without_coefficients_runs():
    text = "v50 [e]; v99 [o]; v1 [a]\n" + "\n".join(f"v{a} -> v{b}" for a, b in combinations(range(100), 2))
    table = OwnGraph(text, replicates=20).summary()
    assert (table.failed.max(), len(table.minimal_sets[0][0])) == (0, 50)


def test_a_two_headed_arrow_is_a_hidden_cause_with_that_covariance():
    row = rows("X [e, eps=2]; Y [o]; X -> Y [beta=1]; X <-> Y [beta=-0.5]")["X"]
    assert (row.verdict.kind, row.minimal_sets, row.limit) == ("biased", [], pytest.approx(1 - 0.5 / 2.5))


@pytest.mark.parametrize("against", ["total", "direct"])
def test_coverage_is_a_half_at_the_stated_n(against):
    text = GALLERY["stroke-hidden"].text
    for i, row in enumerate(OwnGraph(text, against=against).rows[1:], 1):
        n = int(row.half_coverage_n)
        table = OwnGraph(text, n=[n - 1, n], against=against, replicates=4000).summary().iloc[[i, i + 3]]
        assert table.expected_coverage.iloc[0] >= 0.5 > table.expected_coverage.iloc[1]
        assert_within_mcse(table.coverage - table.expected_coverage, table.coverage_mcse)


@pytest.mark.parametrize("second", ["", "binary"])
def test_effects_through_binary_nodes_are_those_of_intervening(second):
    found = rows(f"C [a]; X [e, binary]; Y [o, {second}]; C -> X [beta=2]; X -> Y [beta=1.5]; C -> Y [beta=-1]")
    c, link = np.random.default_rng(1).standard_normal(10**6), expit if second else np.asarray

    def mean_y(c, x):
        return x * link(1.5 - c) + (1 - x) * link(-c)

    samples = [
        mean_y(c, 1) - mean_y(c, 0),
        (mean_y(c + 1e-4, expit(2 * c + 2e-4)) - mean_y(c, expit(2 * c))) / 1e-4,
        (mean_y(c + 1e-4, expit(2 * c)) - mean_y(c, expit(2 * c))) / 1e-4,
    ]
    ours = [found["X"].total_effect, found["C"].total_effect, found["C"].direct_effect]
    assert_within_mcse(
        ours - np.mean(samples, axis=1), np.std(samples, axis=1) / 1000, rounding=2e-3 if second else 1e-4
    )
    assert found["X"].approximate == bool(second)


def test_a_valid_set_is_only_approximate_for_a_binary_outcome():
    row = rows("X [e, binary]; Y [o, binary]; C [a]; C -> {X Y} [beta=3]; X -> Y [beta=2]")["X"]
    assert (row.verdict.kind, row.approximate) == ("total", True)
    assert abs(row.limit - row.total_effect) > 0.02


@pytest.mark.parametrize("text", ["X -> Y [beta=1e6]", "X -> A -> B -> C -> Y [beta=1e5]"])
def test_a_graph_beyond_the_arithmetic_is_refused(text):
    with pytest.raises(InputError, match="smaller coefficients"):
        OwnGraph(f"X [e]; Y [o]; {text}").summary()


def test_the_command_gives_pythons_table_and_keeps_names_as_text(capsys, tmp_path):
    text = '"=1+1" [e]; "<b>x</b>" [o]; "a\\"b" [a]; "*x*" [a]; {"a\\"b" "*x*"} -> "=1+1" -> "<b>x</b>" <- "a\\"b"'
    (path := tmp_path / "graph.txt").write_bytes(b"\xef\xbb\xbf" + text.encode())
    printed = pd.DataFrame(json.loads(run_command(capsys, "dag", path, "--format", "json")[1]))
    pd.testing.assert_frame_equal(printed, OwnGraph(text).summary(), check_dtype=False)
    path.write_text(run_command(capsys, "dag", path, "--format", "csv")[1])
    table = pd.read_csv(path)
    assert (table.term.tolist(), json.loads(table.minimal_sets[0])) == (["'=1+1", 'a"b', "*x*"], [['a"b']])
