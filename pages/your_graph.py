from dataclasses import replace
from html import escape

import streamlit as st

from simcore import inputs
from simcore.charts.curves import coverage_spec
from simcore.charts.intervals import intervals_spec
from simcore.graphs.diagram import LONGEST_NAME
from simcore.lessons import own_graph as lesson
from simcore.lessons.gallery import GALLERY
from simcore.lessons.live import SIZES
from simcore.studies.own_graph import OwnGraph
from simcore.ui.graph_editor import HINTS, GraphEditor
from simcore.ui.live import live, live_controls
from simcore.ui.settings import common_boxes, study_settings
from simcore.ui.view import Setting, open_view
from simcore.ui.widgets import chart, download, notice
from simcore.ui.work import compute

view = open_view(
    "your-graph",
    {
        "example": Setting("stroke", inputs.Choice("example", list(GALLERY))),
        **study_settings(OwnGraph, "against", n=1000),
        "term": Setting("", inputs.Text("term", LONGEST_NAME)),
        "graph": Setting(None, lambda text: text, to_link=lesson.to_link, from_link=lesson.from_link),
    },
)
editor = GraphEditor(view)
asked = (view["term"], 0 if view["n"] in SIZES else view["n"], *view.pick("replicates", "level", "against").values())
board = compute(lesson.board, editor.text, *asked, slow=lesson.is_large(editor.text))
diagram, drawn = board.diagram, board.drawn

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
            editor.clickable(board.picture, "graph-picture", tool)
            st.caption(f"{HINTS[tool]} Or use Tab and Enter. Square: adjusted. Dashed: hidden. Orange: a biasing path.")
            editor.details(diagram)
    with verdicts:
        if board.study:
            editor.clickable(board.cards, "graph-cards", tool)
        else:
            notice(board.problem)
if not board.study:
    st.stop()
study = replace(board.study, seed=view["seed"])

st.subheader("How fast does each interval fail?", anchor=False)
n, terms = min(study.n, key=lambda size: abs(size - view["n"])), study.regression.terms
st.radio(
    "Judge each row against its",
    ["total", "direct"],
    format_func="{} effect".format,
    horizontal=True,
    help="The direct effect is the effect with the regression's other terms held fixed.",
    **view.bind("against"),
)
run = compute(lesson.simulation, study, drawn, slow=study.slow or study.regression.route == "rows")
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
st.html("".join(f"<p><small>{escape(note)}</small></p>" for note in board.notes) or "<p></p>")
with st.container(horizontal=True):
    download("Download for every n", "graph-summary", run.summary)
    download("Download each replicate", "graph-estimates", replace(study, n=[n]).estimates)
with st.expander("Settings"), st.container(horizontal=True):
    common_boxes(view)
