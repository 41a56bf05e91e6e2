import json
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcore import InputError, OwnGraph, read_graph, write_graph
from simcore.graphs import edits
from simcore.graphs.attributes import variable_name
from simcore.graphs.diagram import Diagram, Link, Variable
from simcore.graphs.layout import layout
from simcore.graphs.link import from_link, to_link
from simcore.lessons.gallery import GALLERY
from tests.support import REFERENCE, run_command

HEAD = "X [exposure]\nY [outcome]\n"
CLEAN = HEAD + "C [adjusted]\nC -> X [beta=-0.5]\nX -> Y"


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
        ("Z [exposure]", "several exposures.*'X' and 'Z'"),
        ("X [adjusted]", "both exposure and adjusted"),
        ("Z [adjusted=false]", "leave it out"),
        ("X -> Z [adjusted]", "belongs to a variable"),
        ("Z [adjusted] -> X", "line of their own"),
        ("X @-> Y", "'@->'"),
        ("X - Y", "'-'"),
        ("X -> X", "cycle"),
        ("X -> {}", "empty group"),
        ("X ->", "ends in the middle"),
        ("Z [adjusted\nZ -> X", r"Line 3.*\[ on this line is never closed"),
        ('"Z -> X', "quotation mark"),
        ("X -> Y }", "'}'"),
        ("X -> BMI%", "'%'"),
        ("sleep time -> Y", '"sleep time" reads as two names'),
        ("X -> blood pressure\nblood pressure -> Y", '"blood pressure"'),
        ("dag { X -> Y }", "outside the braces"),
        ("rankdir=LR", "rankdir"),
        ('nuisancelab="2"', "newer"),
        ("{" * 5000 + "}" * 5000, "nested more than"),
        (";".join(f"v{i}" for i in range(200)), "150 variables"),
        ("#" * 300_000, "250,000"),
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
    ],
]


@settings(max_examples=1500)
@given(
    st.sampled_from([CLEAN, "", GALLERY["stroke"].text]),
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
        assert read_graph(write_graph(diagram)) == diagram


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


@pytest.mark.parametrize("example", GALLERY.values(), ids=GALLERY)
def test_applying_any_offered_set_gives_the_total_effect(example):
    study = OwnGraph(example.text)
    assert example.story.count(". ") == 1
    for row in study.rows:
        for names in row.minimal_sets:
            assert OwnGraph(edits.regress(study.diagram, row.term, names)).rows[0].verdict.kind == "total"
