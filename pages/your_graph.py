from dataclasses import replace
from html import escape

import streamlit as st

from simcore import inputs
from simcore.charts.curves import coverage_spec
from simcore.charts.intervals import intervals_spec
from simcore.graphs.diagram import LONGEST_NAME
from simcore.lessons import own_graph as lesson
from simcore.lessons.gallery import GALLERY
from simcore.lessons.verdicts import graph_notes
from simcore.studies.own_graph import OwnGraph
from simcore.ui.graph_editor import HINTS, GraphEditor
from simcore.ui.live import live, live_controls
from simcore.ui.settings import common_boxes, study_settings
from simcore.ui.view import Setting, open_view
from simcore.ui.widgets import chart, download, notice, progress_bar

view = open_view(
    "your-graph",
    {
        "example": Setting("stroke", inputs.Choice("example", list(GALLERY))),
        **study_settings(OwnGraph, "against", n=1000, replicates=OwnGraph.replicates),
        "term": Setting("", inputs.Text("term", LONGEST_NAME)),
        "graph": Setting(None, lambda text: text, to_link=lesson.to_link, from_link=lesson.from_link),
    },
)
editor = GraphEditor(view)
diagram = study = problem = None
try:
    diagram = lesson.parse(editor.text)
    study = lesson.page_study(diagram, view["n"], **view.pick("replicates", "level", "seed", "against"))
    row = next((row for row in study.rows if row.term == view["term"]), study.rows[0])
except inputs.InputError as error:
    study, problem = None, str(error)

with st.container(key="nl-first-screen"):
    st.title("What does each row of your Table 2 mean?", anchor=False)
    choice, story = st.columns([3, 9], vertical_alignment="center")
    with choice:
        editor.gallery()
    own = "Paste dagitty text, or edit the picture. The address bar holds your graph, so you can share the link."
    story.html(f"<p>{escape(GALLERY[view['example']].story if view['graph'] is None else own)}</p>")
    text, picture, verdicts = st.columns([3, 5.2, 3.8])
    with text:
        editor.text_box()
        editor.files(diagram)
    with picture:
        tool = editor.tools()
        if diagram:
            svg = lesson.lit_picture(study, row) if study else lesson.picture(diagram, frozenset(), frozenset())
            editor.clickable(svg, "graph-picture", tool)
            st.caption(f"{HINTS[tool]} Or use Tab and Enter. Square: adjusted. Dashed: hidden. Orange: a biasing path.")
            editor.details(diagram)
    with verdicts:
        if study:
            editor.clickable(lesson.cards(study, row), "graph-cards", tool)
        else:
            notice(problem or "")
if not study:
    st.stop()

st.subheader("How fast does each interval fail?", anchor=False)
n, terms = min(study.n, key=lambda size: abs(size - view["n"])), study.regression.terms
drawn = terms[: lesson.MOST_PANELS]
drawn = drawn if row.term in drawn else (*drawn[:-1], row.term)
st.radio(
    "Judge each row against its",
    ["total", "direct"],
    format_func="{} effect".format,
    horizontal=True,
    help="The direct effect is the effect with the regression's other terms held fixed.",
    **view.bind("against"),
)
with progress_bar("Simulating") as progress:
    run = lesson.simulation(study, drawn, progress)
live_controls(view, study.n, n=n)
live(run.scores, "scores")
chart(intervals_spec(len(drawn), ("n",)), "Each term's intervals against its effect.", **run.intervals)
curves, conclusion = st.columns(2, gap="medium")
with curves:
    alt = "Coverage against sample size. The table below has the figures."
    chart(coverage_spec(drawn, (study.n[0], study.n[-1])), alt, curves=run.curves)
    st.caption("Points: simulated. Lines: theory. Dashed: the promised level.")
with conclusion:
    live(run.conclusion, "conclusion")
    if len(drawn) < len(terms):
        st.caption(f"The charts show {len(drawn)} of the {len(terms)} terms. Choose another's card to bring it in.")
    if study.replicates < view["replicates"]:
        st.caption(
            f"This graph is costly, so the page runs {study.replicates:,} replicates. The command line runs more."
        )

st.html(lesson.numbers_table(study, run.summary[run.summary.n == n]))
st.html("".join(f"<p><small>{escape(note)}</small></p>" for note in graph_notes(study)) or "<p></p>")
with st.container(horizontal=True):
    download("Download for every n", "graph-summary", lambda: run.summary)
    download("Download each replicate", "graph-estimates", replace(study, n=[n]).estimates)
with st.expander("Settings"), st.container(horizontal=True):
    common_boxes(view)
