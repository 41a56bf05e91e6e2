"""Questions about graphs. Keys are checked from what a student is shown, with networkx and statsmodels."""

import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import statsmodels.api as sm

from simcore.core.inputs import InputError
from simcore.graphs.reader import read_graph
from simcore.lessons.your_graph.gallery import GALLERY
from simcore.teaching.catalogue import find
from simcore.teaching.homework.arrow_questions import VERDICTS, subsets
from simcore.teaching.homework.dealing import apart, level_chances
from simcore.teaching.homework.graph_questions import ASKS, about_graph
from simcore.teaching.homework.question import MOST_TICKS, Number, Pick, Ticks
from simcore.teaching.homework.versions import world_of
from tests.support import ROOT, assert_within_mcse, plain, table_rows

CLASS = 300
ORDER = {
    "table2": ["verdict", "coverage", "total effect", "limit", "adjustment set", "estimate"],
    "your-graph": ["total effect", "verdict", "adjustment set", "estimate", "limit", "coverage"],
}


def random_graph(seed, variables, arrows):
    """With hidden and binary variables, and two-headed arrows."""
    rng = np.random.default_rng(seed)
    pairs = list(combinations(range(variables), 2))
    lines = [f"v{variables - 1 - seed % 2} [outcome]", "v0 [latent]", "v1 [binary]"]
    for a, b in rng.permutation(pairs)[:arrows]:
        lines.append(f"v{a} {'<->' if rng.random() < 0.1 else '->'} v{b}")
    return "dag {\n" + "\n".join(lines) + "\n}"


GRAPHS = {"stroke-hidden": GALLERY["stroke-hidden"].text, "nafa": GALLERY["table2"].text}
GRAPHS |= {"medium": random_graph(1, 9, 16), "largest": random_graph(2, 30, 100)}
SOURCES = [*ORDER, *GRAPHS]


@cache
def exercise(source, ask):
    if source in ORDER:
        return find(source).exercises[ORDER[source].index(ask)]
    return about_graph(read_graph(GRAPHS[source]), ask)


def questions(source, ask, count):
    return [exercise(source, ask).make(np.random.default_rng(seed)) for seed in range(count)]


def value(text):
    return float(text.replace("−", "-"))


class Seen:
    """A question as its student reads it."""

    def __init__(self, question):
        html = question.shown()
        self.graph, self.table = nx.DiGraph(), table_rows(html)
        self.graph.add_nodes_from(re.findall("<text>(.*?)</text>", html))
        for a, b, beta in re.findall(r"<span>(\w+) → (\w+)(?:: (−?\d\.\d))?", html):
            self.graph.add_edge(a, b, beta=value(beta or "nan"))
        self.outcome = re.search(r"<title>(\w+), outcome", html)[1]
        self.term = "".join(re.findall(r"<title>(\w+), exposure", html))
        self.hidden = re.findall(r"<title>(\w+), hidden", html)
        regression = re.search(r"You regress \w+ on (.*?)\.", question.prompt)
        self.terms = re.split(", | and ", regression[1]) if regression else []

    def is_valid(self, term, controls):
        """The complete adjustment criterion, by d-separation in the proper back-door graph."""
        graph = self.graph.copy()
        causal = nx.descendants(graph, term) & (nx.ancestors(graph, self.outcome) | {self.outcome})
        forbidden = causal.union(*(nx.descendants(graph, name) for name in causal))
        graph.remove_edges_from([(term, name) for name in causal])
        return forbidden.isdisjoint(controls) and nx.is_d_separator(graph, term, self.outcome, set(controls))

    def simulate(self, n, seed, nudged=""):
        rng, rows = np.random.default_rng(seed), {}
        for name in nx.lexicographical_topological_sort(self.graph):
            causes = (arrow["beta"] * rows[cause] for cause, arrow in self.graph.pred[name].items())
            rows[name] = sum(causes) + rng.standard_normal(n) + (name == nudged)
        return rows

    def total_effect(self, term):
        return float((self.simulate(1, 0, term)[self.outcome] - self.simulate(1, 0)[self.outcome])[0])

    def regress(self, terms, n, seed):
        rows = self.simulate(n, seed)
        return sm.OLS(rows[self.outcome], sm.add_constant(np.column_stack([rows[name] for name in terms]))).fit()


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES)
def test_verdicts_agree_with_d_separation(source):
    for question in questions(source, "verdict", 60):
        seen = Seen(question)
        controls = set(seen.terms) - {seen.term}
        cut = nx.restricted_view(seen.graph, [], [(seen.term, seen.outcome)])
        is_direct = nx.is_d_separator(cut, seen.term, seen.outcome, controls)
        if seen.graph.has_edge(seen.term, seen.outcome):  # a direct effect of 0 survives adjusting for a descendant
            is_direct &= controls.isdisjoint(nx.descendants(seen.graph, seen.outcome))
        kind = "total" if seen.is_valid(seen.term, controls) else "direct" if is_direct else "biased"
        assert question.key.right == VERDICTS[kind]
        assert {row["Variable"] for row in seen.table} == set(seen.terms)
        assert source != "table2" or seen.is_valid("X", set(seen.terms) - {"X"})


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES)
def test_every_valid_set_is_right_and_every_other_has_a_reason(source):
    for question in questions(source, "adjustment set", 30):
        seen, key = Seen(question), question.key
        every = set(map(frozenset, subsets(key.options)))
        assert set(key.right) == {chosen for chosen in every if seen.is_valid(seen.term, chosen)} != set()
        assert set(key.slips()) == every - set(key.right)
        assert len(key.options) <= MOST_TICKS
        assert set(key.options).isdisjoint([*seen.hidden, seen.term, seen.outcome])


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES)
def test_the_rows_that_keep_their_coverage_are_those_that_a_simulation_centres_on_the_total_effect(source):
    rng, errors, ses, missed = np.random.default_rng(0), [], [], []
    for seed, question in enumerate(questions(source, "coverage", 20)):
        seen = Seen(question)
        (right,) = question.key.right
        assert right == {term for term in question.key.options if seen.is_valid(term, set(seen.terms) - {term})}
        for *_, arrow in seen.graph.edges(data=True):
            arrow["beta"] = rng.uniform(0.5, 1.2)
        fit = seen.regress(seen.terms, 100_000, seed)
        for term, estimate, se in zip(seen.terms, fit.params[1:], fit.bse[1:], strict=True):
            if term in right:
                errors.append(estimate - seen.total_effect(term))
                ses.append(se)
            elif term in question.key.options:
                missed.append(abs(estimate - seen.total_effect(term)) > 1.96 * se)
    assert_within_mcse(errors, ses)
    assert np.mean(missed) > 0.8  # a few of these coefficients will nearly cancel


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES)
def test_a_total_effect_is_what_an_intervention_does_and_a_limit_is_what_a_large_regression_finds(source):
    for question in questions(source, "total effect", 30):
        seen = Seen(question)
        assert question.key.right == [pytest.approx(seen.total_effect(seen.term))]
    errors, ses = [], []
    for seed, question in enumerate(questions(source, "limit", 20)):
        seen = Seen(question)
        fit, row = seen.regress(seen.terms, 100_000, seed), 1 + seen.terms.index(seen.term)
        errors.append(fit.params[row] - question.key.right[0])
        ses.append(fit.bse[row])
    assert_within_mcse(errors, ses)


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES)
def test_the_estimate_to_report_is_printed_under_a_valid_model_and_is_near_the_truth(source):
    errors, ses = [], []
    for question in questions(source, "estimate", 40):
        seen, right = Seen(question), []
        first, *controls = seen.table
        truth = value(re.search(r"true total effect is (\S+)\. ", question.explanation)[1])
        for model in list(first)[1:]:
            estimate, se = map(value, re.findall(r"−?\d+\.\d+", first[model]))
            if seen.is_valid(seen.term, {row["Variable"] for row in controls if row[model]}):
                right.append(estimate)
                errors.append(estimate - truth)
                ses.append(se)
        assert (first["Variable"], question.key.right) == (seen.term, right)
    assert_within_mcse(errors, ses, rounding=0.003)


def test_a_printed_regression_is_that_of_statsmodels():
    world = world_of(read_graph(GRAPHS["stroke-hidden"])).redrawn(np.random.default_rng(0))
    world = replace(world, term="HIV", controls=("Age", "Smoking"))
    rows = world.dataset
    fit = sm.OLS(rows["Stroke"], sm.add_constant(np.column_stack([rows[name] for name in world.terms]))).fit()
    expected = np.column_stack([fit.params, fit.bse, fit.pvalues])[1:]
    np.testing.assert_allclose(list(world.fit(world.terms).values()), expected, rtol=1e-6)


def accepts(key, answer):
    if isinstance(key, Number):
        return any(abs(answer - right) <= key.tolerance for right in key.right)
    return answer == key.right if isinstance(key, Pick) else answer in key.right


def assert_hard_to_copy(keys):
    """No one answer is right for many more of a class than a guess would be. For a number, allow one in ten."""
    if isinstance(keys[0], Number):
        chance, answers = 0.1, {key.right[0] for key in keys}
        assert not any(accepts(key, slip) for key in keys for slip, _ in key.slips)
    elif isinstance(keys[0], Pick):
        chance, answers = 1 / len(keys[0].options), keys[0].options
    else:
        chance = np.mean([len(key.right) / 2 ** len(key.options) for key in keys])
        answers = {chosen for key in keys for chosen in key.right}
    shares = [np.mean([accepts(key, answer) for key in keys]) for answer in answers]
    if isinstance(keys[0], Ticks):
        shares.append(np.mean([frozenset(key.options) in key.right for key in keys]))
    assert max(shares) < chance + 0.05 + 3.5 * np.sqrt(chance * (1 - chance) / len(keys))


@pytest.mark.slow
@pytest.mark.parametrize("ask", ASKS)
@pytest.mark.parametrize("source", SOURCES)
def test_a_copied_or_fixed_answer_scores_near_chance(source, ask):
    assert_hard_to_copy([question.key for question in questions(source, ask, CLASS)])


@pytest.mark.slow
@pytest.mark.parametrize("source", ORDER)
def test_no_place_in_the_table_marks_the_estimate_to_report(source):
    wins = Counter()
    for question in questions(source, "estimate", CLASS):
        first, *controls = table_rows(question.shown())
        models = {model: value(re.match(r"−?[\d.]+", first[model])[0]) for model in list(first)[1:]}
        by_size = sorted(models, key=lambda model: sum(bool(row[model]) for row in controls))
        for rule, order in (("column", models), ("controls", by_size), ("value", sorted(models, key=models.get))):
            wins.update((rule, place) for place, model in enumerate(order) if accepts(question.key, models[model]))
    assert max(wins.values()) / CLASS < 0.5


def test_a_gap_that_is_met_exactly_does_not_hang_on_rounding_error():
    assert apart(0.3, 0.2, 0.1)
    assert apart(0.4, 0.3, 0.1)
    assert not apart(0.3, 0.201, 0.1)


def test_levelling_gives_each_kind_of_answer_the_same_chance():
    np.testing.assert_allclose(level_chances([["a"], ["a"], ["a"], ["b"]]), [1 / 6, 1 / 6, 1 / 6, 1 / 2])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_any_graph_is_refused_or_gives_every_student_a_question_that_keeps_its_arrows(seed):
    variables = 3 + seed
    diagram = read_graph(random_graph(seed, variables, 2 * variables - 3))
    arrows = {(link.source, link.target) for link in diagram.links if not link.both}
    for ask in ASKS:
        try:
            made = about_graph(diagram, ask, "v2" if seed % 3 else "", note="See chapter 3.")
        except InputError:
            continue
        for student in range(20):
            question = made.make(np.random.default_rng(student))
            own = {edge for edge in Seen(question).graph.edges if not edge[0].startswith("U")}
            assert own <= arrows if "own version" in question.prompt else own == arrows
            assert question.explanation.endswith(". See chapter 3.")
            assert not re.search("arrow (effect|bias)", question.shown())


@pytest.mark.parametrize(
    ("example", "ask", "term", "cause"),
    [
        ("stroke", "essay", "", "must be"),
        ("stroke", "verdict", "Weight", "no variable called 'Weight'"),
        ("stroke", "verdict", "Stroke", "is the outcome"),
        ("stroke-hidden", "limit", "U", "is hidden"),
        ("blank", "total effect", "X", "at least one and at most 5 causal paths"),
        ("blank", "estimate", "", "another that does not"),
        ("m-bias", "adjustment set", "X", "same answer would be right for every student. Name no variable"),
    ],
)
def test_a_question_that_cannot_be_asked_is_refused_with_the_cause(example, ask, term, cause):
    with pytest.raises(InputError, match=cause):
        about_graph(read_graph(GALLERY[example].text), ask, term)


def test_where_every_control_is_a_confounder_ticking_them_all_is_still_not_always_right():
    made = about_graph(read_graph(GALLERY["stroke"].text), "adjustment set", "HIV")
    keys = [made.make(np.random.default_rng(student)).key for student in range(20)]
    assert {frozenset(key.options) in key.right for key in keys} == {True, False}


@pytest.mark.parametrize("ask", ["verdict", "limit"])
def test_markup_in_a_name_stays_text(ask):
    diagram = read_graph('dag { "<b>Z" -> U\n"<b>Z" -> Y\nU -> Y\nU <-> Y\nY [outcome] }')
    html = about_graph(diagram, ask, "<b>Z").make(np.random.default_rng(0)).shown()
    assert "<b>Z" not in html
    assert "<b>Z" in plain(html)


@pytest.mark.slow
def test_questions_do_not_depend_on_the_hash_seed():
    script = """if True:
        from tests.test_questions import ASKS, Ticks, questions
        for source in "table2", "medium":
            for q in (q for ask in ASKS for q in questions(source, ask, 10)):
                slips = q.key.slips().values() if isinstance(q.key, Ticks) else q.key
                print(ascii([q.prompt, q.explanation, q.shown(), slips]))"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second != b""
