import json
import re
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcore import InputError, OwnGraph, read_graph, write_graph
from simcore.graphs import edits
from simcore.graphs.attributes import variable_name
from simcore.graphs.diagram import Diagram, Link, Variable
from simcore.graphs.layout import layout, pinned
from simcore.graphs.link import from_link, to_link
from simcore.graphs.merge import merged
from simcore.lessons.your_graph.gallery import GALLERY
from tests.support import REFERENCE, ROOT, run_command

HEAD = "X [exposure]\nY [outcome]\n"
CLEAN = HEAD + "C [adjusted]\nC -> X [beta=-0.5]\nX -> Y"
# One graph, as people keep it: U -> X -> Y <- U with U hidden.
KEPT = {
    "R with setters": """# old <- dagitty("A -> B")
library(dagitty)
g <- dagitty::dagitty("dag { X [pos=\\"1,2\\"]; U -> {X Y}; X -> Y }")  # it's mine
exposures(g) <- "X"; outcomes(g) = c('Y')
latents(g) <- c("U")
plot(g)""",
    "R with the text in a variable": "text <- 'dag {X [e] Y [o] U [u] U -> X -> Y <- U}'\ng <- dagitty(text)",
    "R with its quotes unescaped": 'dagitty("dag { X [e,pos="-1,2"] Y [o,pos="1,2"] U [u] U -> X -> Y <- U }")',
    "R Markdown": "Here's my graph.\n```{r dag, echo=FALSE}\ndagitty('X [e]; Y [o]; U [u]; U -> X -> Y <- U')\n```",
    "dagify": """ggdag::dagify(Y ~ X + `U`,  # the outcome
  X ~ U, exposure = "X", outcome = "Y", latent = c("U"),
  labels = c(X = "dose, #1"), coords = list(x = c(X = 1), y = c(X = 2))) |> ggdag()""",
    "DoWhy": '''graph = """digraph {U[label="Genes", observed="no"]; U->{X,Y}; X->Y;}"""
model = CausalModel(data=df, treatment=["X"], outcome="Y", graph=graph.replace("\\n", " "))''',
    "GML": """graph[directed 1node[id 0 label "X" exposure 1] node[id 1 label "Y" outcome 1 graphics [x 1.5]]
node[id "U" observed "no"] edge[source "U" target 0] edge[source "U" target 1] edge[source 0 target 1]]""",
    "Graphviz": """strict digraph "" { graph [bb="0,0,54,108"]; node [label="\\N"]; edge [color=gray]; rankdir=LR
subgraph cluster_0 { label="seen"; X [exposure, pos="2,9!", label=<<b>X</b>>]; Y [outcome] } {rank=same; U [latent]}
U:s -> X:n [pos="e,27,36.1 27,71.7 27,63", weight=2]; U -> Y [style=dashed, dir=forward]; X -> Y }""",
}


def remarks(diagram):
    return [comment.text for comment in diagram.comments]


@pytest.mark.parametrize(
    "case", json.loads((REFERENCE / "typed_graphs.json").read_text("utf-8")), ids=lambda c: c["why"]
)
def test_typed_graphs_are_read_or_refused_by_name(case):
    if "refusal_names" in case:
        with pytest.raises(InputError) as refusal:
            OwnGraph(case["text"])
        assert all(name in str(refusal.value) for name in case["refusal_names"])
    else:
        study = OwnGraph(case["text"])
        assert sorted([link.source, link.target] for link in study.diagram.links) == sorted(case["edges"])
        effects = {row.term: row.total_effect for row in study.rows}
        assert effects == pytest.approx(effects | case.get("total_effect", {}))


@pytest.mark.parametrize(
    "text",
    [
        "strict digraph {\n" + CLEAN + "}",
        "DAG{" + CLEAN + "};",
        '```r\nlibrary(dagitty)\ng = dagitty::dagitty("dag {\n' + CLEAN.replace("-0.5", '\\"-0.5\\"') + '}")\n```',
        "\ufeff" + CLEAN.replace("\n", "\r").replace(" ", "\u00a0"),
        CLEAN.replace("->", "-->"),
        CLEAN.replace("->", "–>").replace("-0.5", "−0.5"),
        CLEAN.replace("C -> X", "X ← C").replace("X -> Y", "Y <-- X"),
        CLEAN.replace("C ", "‘C’ ").replace("X ", "'X' "),
        CLEAN + "\nX -> Y /* again,\nwith a long comment */ C -> X [beta=-.50]",
        'X [source]; Y [target=""]; {C} [A]; {{C}} -> X [BETA = -5e-1][]; X -> {Y}',
    ],
)
def test_other_spellings_are_the_same_graph(text):
    assert read_graph(text) == read_graph(CLEAN)


def test_a_nested_group_and_a_chain_reach_every_arrow():
    links = read_graph("A -> {B -> {C D}} <-> E [beta=2]").links
    assert {(str(link), link.beta) for link in links} == {
        *((f"B → {name}", None) for name in "CD"),
        *((text, 2) for name in "BCD" for text in (f"A → {name}", f"{name} ↔ E")),
    }


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("X -> Y [beta=0,5]", r"Line 3, column 9, at 'X -> Y \[beta=0,5\]': beta .*decimal point"),
        ('X -> Y [beta="0,5"]', "beta .*decimal point"),
        ("X -> Y [beta=0, 5]", "beta"),
        ("X [eps=1,5]", "eps .*decimal point"),
        ('X [pos="0,4,0,1"]', "pos takes 2"),
        ("X -> Y [beta=nan]", "beta"),
        ("X -> Y [beta=1 000]", "'000'"),
        ("X -> Y [beta]", "needs a value"),
        ("X [beta=1]", "no attribute 'beta'"),
        ("X [eps=0]", "eps"),
        ("S [selected]", "selection nodes"),
        ("X [adjusted]", "both exposure and adjusted"),
        ("Z [adjusted=false]", "leave it out"),
        ("X -> Z [adjusted]", "belongs to a variable"),
        ("Z [adjusted] -> X", "line of their own"),
        ("X @-> Y", "'@->'"),
        ("X - Y", "'-'"),
        ("X -> X", "cycle"),
        ("X -> {}", "empty group"),
        ("Z [adjusted\nZ -> X", r"Line 3.*\[ on this line is never closed"),
        ('"Z -> X', "quotation mark"),
        ("X -> BMI%", "'%'"),
        ("sleep time -> Y", '"sleep time" reads as two names'),
        ("X -> blood pressure\nblood pressure -> Y", '"blood pressure"'),
        ("dag { X -> Y }", "outside the braces"),
        ('nuisancelab="3"', "newer"),
        ("{" * 5000 + "}" * 5000, "nested more than"),
        (";".join(f"v{i}" for i in range(200)), "150 variables"),
        ("#" * 300_000, "250,000"),
        (f"{{{' '.join(f'v{i}' for i in range(100))}}} [{'u,' * 1001}]", "100,000 attributes"),
        ("a" * 200, "100 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_understood_is_refused_by_name(text, said):
    with pytest.raises(InputError, match=said):
        read_graph(HEAD + text)


def test_other_kinds_of_graph_and_encodings_are_refused_by_name(capsys, tmp_path):
    for content, said in ((b"pag { X -> Y }", "'pag' is not supported"), (CLEAN.encode("utf-16"), "UTF-8")):
        (tmp_path / "graph").write_bytes(content)
        status, _, err = run_command(capsys, "dag", tmp_path / "graph")
        assert (status, said in err) == (2, True)


PIECES = [
    *"{}[]=,;\"'\\#@ \n\r\0“”→()",
    *[
        "X",
        "Y",
        "dag",
        "strict",
        "->",
        "<-",
        "<->",
        "--",
        "beta",
        "e",
        "o",
        "a",
        "binary",
        "0,5",
        "1e999",
        "pos",
        "/*",
        "dagitty('",
        "dagify(",
        "~",
        "subgraph",
        "node",
        "comment=",
    ],
]


@settings(max_examples=1500)
@given(
    st.sampled_from([CLEAN, "", GALLERY["stroke"].text, *KEPT.values()]),
    st.lists(
        st.tuples(st.integers(0, 200), st.integers(0, 3), st.sampled_from(PIECES) | st.text(max_size=2)), max_size=5
    ),
)
def test_any_text_gives_a_graph_or_a_clear_refusal(text, changes):
    for start, length, piece in changes:
        text = text[:start] + piece + text[start + length :]
    try:
        diagram = read_graph(text)
    except InputError as error:
        assert str(error).startswith(("Line ", "The graph"))
    else:
        again = read_graph(write_graph(diagram))
        assert (again, sorted(remarks(again))) == (diagram, sorted(remarks(diagram)))


@st.composite
def diagrams(draw):
    printable = st.text(st.characters(exclude_categories=["C", "Z"]) | st.sampled_from('"\\ #'), max_size=6)
    texts = (printable | st.sampled_from(["dag", "strict", "bb", "dagitty('"])).filter(str.strip).map(variable_name)
    names, number = draw(st.lists(texts, min_size=1, max_size=5, unique=True)), st.floats(-1e6, 1e6)
    extras = {"pos": st.none() | st.tuples(number, number), "label": st.none() | texts}
    roles, eps = st.sampled_from(["", "adjusted", "latent"]), st.none() | st.floats(1e-9, 1e9)
    variables = [draw(st.builds(Variable, st.just(name), roles, st.booleans(), eps, **extras)) for name in names]
    pairs = [pair for pair in combinations(names, 2) if draw(st.booleans())]
    links = [draw(st.builds(Link, *map(st.just, pair), st.booleans(), st.none() | number, **extras)) for pair in pairs]
    return Diagram(
        tuple(variables), tuple(links), draw(st.none() | st.tuples(*[number] * 4)), name=draw(st.none() | texts)
    )


@settings(max_examples=200)
@given(diagrams(), st.booleans())
def test_what_is_written_reads_back_the_same_from_a_file_or_a_link(diagram, versioned):
    assert read_graph(from_link(to_link(write_graph(diagram, versioned)))) == diagram


def test_what_dagitty_would_misread_is_written_another_way():
    text = write_graph(read_graph("dag G { A -> B [beta=2e-7] }"))
    assert text == 'dag {\nname="G"\nA\nB\nA -> B [beta="2e-07"]\n}\n'
    assert 'A [pos="0.00001,2"]' in write_graph(read_graph('A [pos="1e-05,2"]'))
    assert "A -> B [beta=2]\nA -> C [beta=2]" in write_graph(read_graph("A -> {B C} [beta=2]"))


def test_a_link_that_was_cut_short_is_refused():
    with pytest.raises(InputError, match="cut short"):
        from_link(to_link(CLEAN)[:-6])


def test_edits_move_nothing_else_and_refuse_a_cycle():
    before = read_graph(CLEAN)
    after = edits.add_arrow(edits.add_variable(before, " new  one "), "new one", "C")
    for name, place in layout(before).items():
        assert layout(after)[name] == pytest.approx(place, abs=1e-3)
    assert edits.remove_variable(after, "new one").links == before.links
    with pytest.raises(InputError, match="cycle"):
        edits.add_arrow(after, "Y", "new one")


def test_a_renamed_variable_keeps_its_place_role_arrows_and_comments():
    text = """
        B [adjusted, binary, eps=2]  # measured twice
        # the main route
        B -> X [beta=0.3]
        B <-> Y [beta=-0.2]  # genes
        X [exposure]; Y [outcome]; X -> Y [beta=1]
    """
    pinned_text = edits.edited(text, pinned, {})
    renamed = edits.edited(text, edits.rename, "B", " Zinc ")
    assert renamed == pinned_text.replace("B", "Zinc")
    assert edits.edited(renamed, edits.rename, "Zinc", "Zinc") == renamed


@pytest.mark.parametrize(
    ("old", "new", "said"), [("X", " Y", "already has 'Y'"), ("X", " ", "cannot be empty"), ("Q", "R", "no variable")]
)
def test_a_renaming_that_cannot_be_done_says_why(old, new, said):
    with pytest.raises(InputError, match=said):
        edits.rename(read_graph("X -> Y"), old, new)


@pytest.mark.parametrize("example", GALLERY.values(), ids=GALLERY)
def test_applying_any_offered_set_gives_the_total_effect(example):
    study = OwnGraph(example.text)
    assert example.story.count(". ") == 1
    for row in study.rows:
        for names in row.minimal_sets:
            assert OwnGraph(edits.regress(study.diagram, row.term, names)).rows[0].verdict.kind == "total"


@pytest.mark.parametrize(
    "case", json.loads((REFERENCE / "ordinary_graphs.json").read_text("utf-8")), ids=lambda case: case["why"]
)
def test_ordinary_files_give_their_verdict_or_a_refusal_by_name(case, capsys, tmp_path):
    (tmp_path / "graph").write_text(case["text"])
    options = [*case.get("options", []), "--replicates", 2, "--format", "json"]
    status, out, err = run_command(capsys, "dag", tmp_path / "graph", *options)
    if "refusal_names" in case:
        assert status == 2
        assert all(name in err.lower() for name in case["refusal_names"])
    else:
        row = json.loads(out)[0]
        assert all(row[column] == case[column] for column in ("term", "verdict", "minimal_sets"))


@pytest.mark.parametrize("text", KEPT.values(), ids=KEPT)
def test_scripts_and_other_notations_give_the_same_graph(text):
    graph = read_graph(text)
    assert {v.name: v.role for v in graph.variables} == {"X": "exposure", "Y": "outcome", "U": "latent"}
    assert sorted(map(str, graph.links)) == ["U → X", "U → Y", "X → Y"]


def test_two_tildes_in_dagify_are_a_hidden_common_cause():
    assert list(map(str, read_graph("dagify(a ~~ b + c, d ~ a)").links)) == ["b ↔ a", "c ↔ a", "a → d"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a <- dagitty('A -> B')\nb <- dagify(B ~ A)", "2 graphs, on lines 1, 2"),
        ("dagitty(paste0('dag { A -> B }', more))", "from pieces"),
        ("g = 'digraph { A -> B; ' + more + '}'", "from pieces"),
        ("dagitty(text)", "plain quotes"),
        ("x <- 1\ndagitty('dag {\nA -> B [\n}')\nplot(x)", r"Line 3.*\[ on this line"),
        ("g <- dagitty('A -> B')\nlatents(g) <- hidden", "Line 2.*names in quotes"),
        ("g <- dagitty('A -> B')\nlatents(g) <- 'b'", "Line 2.*Did you mean 'B'"),
        ("g <- dagitty('A -> B')\nsetVariableStatus(g, 'latent', 'A')", "Line 2.*not read"),
        ("dagify(y ~ x,\ny ~ a * b)", "Line 2, column 7.*formulas"),
        ("dagify(y ~ x, latnet = 'x')", "Did you mean latent"),
        ("dagify(y ~ x", r"\( on this line is never closed"),
        ("graph [ node [id 1] node [id 2] edge [source 1 target 2] ]", "no direction"),
        ("graph [ directed 1 node [id 1] edge [source 1 target 2] ]", "no node has the id '2'"),
        ("digraph { A -> B, C -> D }", "does not make a list"),
    ],
)
def test_what_a_script_or_notation_leaves_unclear_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        read_graph(text)


SLIPS = {
    "C [adjusted": r"\[ on this line is never closed",
    "C adjusted]": r"\] has no \[",
    "C [adjusted}": r"closed with }. It needs \]",
    "C [[adjusted]]": "doubled",
    "C {adjusted}": r"square brackets.*C \[adjusted\]",
    "C (adjusted)": "Round brackets",
    "[adjusted] C": "after their name",
    "C -> {X Y": "{ on this line is never closed",
    "C -> X Y}": "} too many",
    "C -> {X Y]": r"closed with \]. It needs }",
    "C -> [X Y]": "group goes in braces",
    "C [C -> X]": "inside",
    "C ->": "lacks a name",
    "C -> ;": "points at nothing",
    "-> C": "starts from nothing",
    "C - > X": "not one arrow",
    "C = X": "not an arrow",
    "X ~ C": "dagify",
    "C + D -> X": "go in braces",
    "C -> X, Y": r"list.*\{X Y}",
    "C, D -> X": r"list.*\{C D}",
    "C, D [adjusted]": r"list.*\{C D}",
    "C -> X [beta=]": "needs a value",
    "C -> X [0.5]": "beta=0.5",
    "C -> X beta=0.5": "after an arrow",
    "C -> subgraph {X Y}": "subgraph",
    "C -> X [dir=both]": "changes what the arrow says",
    "C -> X [style=invis]": "changes what the arrow says",
    "edge [beta=1]": "every edge",
    "C [role=adjusted]": r"X \[adjusted\]",
    "C [hidden]": "mean latent",
    "C -> X [coef=2]": "mean beta",
    "C /* note": "comment is never closed",
}


@pytest.mark.parametrize(("line", "said"), SLIPS.items(), ids=SLIPS)
def test_a_slip_names_its_own_line_and_cause(line, said):
    with pytest.raises(InputError, match=f"^Line 3, .*{said}") as refusal:
        read_graph(f"dag {{\nX [exposure]\n{line}\nY [outcome]\nX -> Y\n}}")
    assert "quotes" not in str(refusal.value)


@pytest.mark.parametrize("meant", ["exposure", "outcome", "adjusted", "latent", "binary", "observed", "eps", "beta"])
def test_no_attribute_that_matters_is_ignored_for_one_wrong_letter(meant):
    places = range(len(meant))
    typos = {meant[:i] + meant[i + 1 :] for i in places} | {meant[:i] + "x" + meant[i:] for i in places}
    typos |= {meant[:i] + "z" + meant[i + 1 :] for i in places}
    typos |= {meant[:i] + meant[i + 1] + meant[i] + meant[i + 2 :] for i in places[:-1]}
    for typo in typos - {meant}:
        with pytest.raises(InputError, match="Did you mean"):
            read_graph(f"A -> B [{typo}=1]" if meant == "beta" else f"A [{typo}=1]")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("C [confounder, shape=box]; rankdir=LR", "Ignored.*'confounder', 'shape', 'rankdir'"),
        ("C -> {X Y} [beta=2]", "Line 3: beta goes to every arrow"),
        ("C -> X Y", "Y is not joined"),
        ("C ->\nX -> Y", "joins C and X"),
        ("C -> X, D -> Y", "comma ends a statement"),
        ('U [label="Unobserved Confounders"]', "counts as observed"),
    ],
)
def test_what_was_passed_over_is_noted_on_standard_error_in_any_format(text, said, capsys, tmp_path):
    (tmp_path / "graph").write_text(HEAD + text)
    status, out, err = run_command(capsys, "dag", tmp_path / "graph", "--replicates", 2, "--format", "csv")
    assert (status, len(re.findall(said, err)), re.search(said, out)) == (0, 1, None)


def test_roles_given_by_name_replace_those_of_the_text(capsys, tmp_path):
    text = 'A [e]; B [e]; C [a]; D; "E,F"; U [u]; Y [o]'
    assert read_graph(text, exposure="C").terms == ("C",)
    assert read_graph(text, "A", adjust="D, B").terms == ("A", "B", "D")
    assert read_graph(text, "A", adjust=["E,F"]).terms == ("A", "E,F")
    assert read_graph(text, "Y", "A", "none").terms == ("Y",)
    (tmp_path / "graph").write_text(text)
    for options, said in (
        ([], "several: 'A, B'.*--exposure"),
        (["--exposure", "a"], "Did you mean 'A'"),
        (["--exposure", "A", "--outcome", "A"], "both exposure and outcome"),
        (["--exposure", "A", "--adjust", "Y"], "both outcome and adjusted"),
        (["--exposure", "A", "--adjust", "U", "--adjust", "D"], "'U' is hidden"),
    ):
        status, _, err = run_command(capsys, "dag", tmp_path / "graph", *options)
        assert (status, bool(re.search(said, err))) == (2, True)


def test_plain_clicks_pick_one_exposure_then_one_outcome_then_adjust():
    graph = read_graph("A [e]; B [e]; C [o]; D [o]")
    for name in "BDA":
        graph = edits.choose(graph, name)
    assert [v.role for v in graph.variables] == ["adjusted", "exposure", "", "outcome"]


def test_comments_keep_their_places_through_edits_and_saving():
    typed = '# week 3\nX [e] # a "dose"\nY [o]\n// by the clinic\nC -> X # weak\nX -> Y /* end */\n# to do'
    text = edits.saved(edits.edited(typed, edits.choose, "C"))
    assert text == (ROOT / "tests" / "stored" / "graph-2.txt").read_text()
    assert read_graph(text).comments == read_graph(typed).comments
    assert sorted(remarks(read_graph(edits.edited(text, edits.remove_variable, "C")))) == sorted(
        remarks(read_graph(typed))
    )


def test_a_file_without_comments_is_still_saved_in_the_first_format():
    assert 'nuisancelab="1"' in edits.saved((ROOT / "tests" / "stored" / "graph-1.txt").read_text())


def test_what_we_show_has_no_comment_marks_and_no_beta_on_a_group():
    (documented,) = re.findall(r"```\n(.*?)```", (ROOT / "docs" / "formats.md").read_text("utf-8"), re.S)
    for text in (documented, *(example.text for example in GALLERY.values())):
        assert not re.search("#|//", text)
        assert not read_graph(text).notes


CONFOUNDED = 'g <- dagify(y ~ x + z + w, x ~ z, exposure="x", outcome="y")'


@pytest.mark.parametrize(
    ("rest", "adjusted"),
    [
        (' %>% control_for("z")', "z"),
        (' |> tidy_dagitty() |> ggdag::adjust_for(c("z", "w"), as_factor = FALSE) |> ggdag_adjust()', "zw"),
        (' %>% control_for(., var = "w")', "w"),
        ('\ncontrol_for(g, "z")\nggdag_adjust(g, var = "z")', "z"),
        ('\ncontrol_for(g, "z")\nadjustedNodes(g) <<- "w"', "w"),
        ('\nplot(backDoorGraph(g)); exposures(g) == "w"', ""),
    ],
)
def test_a_script_adjusts_for_what_its_calls_name(rest, adjusted):
    diagram = read_graph(CONFOUNDED + rest)
    assert (diagram.having("adjusted"), diagram.having("exposure")) == (tuple(adjusted), ("x",))


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        (" %>% control_for(covariates)", "control_for needs names in quotes"),
        (' %>% control_for("z", "w")', "takes its names together"),
        (' %>% control_for("z") %>% adjust_for("w")', "other variables than an earlier call"),
        (' %>% control_for("q")', "no variable called"),
        (' |> dag_prune(c("z" = "x"))', "dag_prune() changes the graph"),
        (" |> dagitty::backDoorGraph()", "backDoorGraph() changes the graph"),
        ("\ng <- dagitty::ancestorGraph(g)", "ancestorGraph() changes the graph"),
        ('\ng.remove_edge("z", "x")', "remove_edge() changes the graph"),
        ('\n"z" -> adjustedNodes(g)', "setting adjustedNodes is not read"),
        ('\nlatents(g)[1] <- "z"', "setting latents is not read"),
    ],
)
def test_a_call_that_changes_the_graph_is_never_passed_over(rest, said):
    with pytest.raises(InputError, match=re.escape(said)):
        read_graph(CONFOUNDED + rest)


def test_a_set_that_only_a_plot_conditions_on_is_noted():
    assert "adjust_for= is not read" in read_graph(CONFOUNDED + ' |> ggdag_paths(adjust_for = "z")').notes[1]


@pytest.mark.parametrize("wrapper", ["digraph { %s }", "grViz('digraph {\n%s\n}')", "%s"])
@pytest.mark.parametrize(
    "defaults", ["graph []\n", "graph [] node [shape = plaintext];", "node []\nedge [ ][]\ngraph [];", "a []\n"]
)
def test_empty_brackets_in_graphviz_add_no_variable(wrapper, defaults):
    assert read_graph(wrapper % f"{defaults} a->b") == read_graph("a -> b")


def test_typing_and_clicks_on_one_text_are_both_kept():
    base = HEAD + "Z -> X -> Y; W -> Y\n"
    clicked = edits.edited(edits.edited(base, edits.choose, "Z"), edits.remove_variable, "W")
    for typed in ("Z [eps=2]; Z -> Y", "Z [adjusted, eps=2]; Z -> Y"):
        both = read_graph(merged(base, clicked, base + typed))
        assert [(v.name, v.role, v.eps) for v in both.variables][2:] == [("Z", "adjusted", 2)]
        assert list(map(str, both.links)) == ["Z → X", "X → Y", "Z → Y"]
    with pytest.raises(InputError, match="needs a variable that was removed"):
        merged(base, clicked, base + "W -> X")
