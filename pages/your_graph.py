from dataclasses import replace
from html import escape

import streamlit as st

from simcore.core import inputs
from simcore.graphs.diagram import LONGEST_NAME
from simcore.graphs.link import from_link, to_link
from simcore.lessons import takeaways
from simcore.lessons.your_graph import board as lesson
from simcore.lessons.your_graph.gallery import GALLERY
from simcore.lessons.your_graph.study import OwnGraph
from simcore.render.curves import coverage_spec
from simcore.render.intervals import intervals_spec
from simcore.teaching.screen import SIZES
from simcore.ui import homework
from simcore.ui.downloads import download
from simcore.ui.frame import end_of_first_screen, heading, legend, open_lesson
from simcore.ui.graph_editor import GraphEditor
from simcore.ui.live import live, live_controls
from simcore.ui.settings import folded_settings, study_settings
from simcore.ui.view import Setting
from simcore.ui.widgets import chart, notice, prose
from simcore.ui.work import compute

TABS = {"numbers": "All the numbers", **homework.TABS}
view = open_lesson(
    "your-graph",
    {
        "example": Setting("stroke", inputs.Choice("example", list(GALLERY))),
        **study_settings(OwnGraph, "against", n=1000),
        "term": Setting("", inputs.Text("term", LONGEST_NAME)),
        "tab": Setting("numbers", inputs.Choice("tab", list(TABS))),
        "graph": Setting(None, lambda text: text, to_link=to_link, from_link=from_link),
    },
)
editor = GraphEditor(view)
asked = (view["term"], 0 if view["n"] in SIZES else view["n"], *view.pick("replicates", "level", "against").values())
board = compute(lesson.board, editor.text, *asked, slow=compute(lesson.is_large, editor.text))
diagram, drawn = board.diagram, board.drawn


def verdicts() -> None:
    if board.study:
        editor.clickable(board.cards, "graph-cards")
    elif diagram and diagram.open_role:
        editor.ask_for_role(diagram)
    else:
        notice(board.problem)


def workbench() -> None:
    choice, story = st.columns([3, 9], vertical_alignment="center")
    with choice:
        editor.gallery()
    own = "Paste a graph from dagitty, ggdag or DoWhy, or edit the picture. To share it, copy the address."
    told = GALLERY[view["example"]].story if view["graph"] is None else own
    story.html(f'<p class="nl-story">{escape(told)}</p>')
    text, picture, cards = st.columns([3, 5.2, 3.8])
    with text:
        editor.text_box()
    with picture:
        editor.tools(diagram)
        editor.clickable(board.picture, "graph-picture")
        st.caption("Square: adjusted. Dashed: hidden. Orange: a biasing path. Tab and Enter work too.")
        editor.details(diagram)
    with cards:
        verdicts()


with st.container(key="nl-first-screen"):
    heading(view, "What does each row of your Table 2 mean?")
    if view["lecture"]:
        left, right = st.columns([7, 5])
        with left:
            editor.clickable(board.picture, "graph-picture")
        with right:
            verdicts()
    else:
        workbench()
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
slow = study.slow or study.regression.route == "rows"
run = compute(lesson.simulation, study, drawn, slow=slow)
live_controls(view, study.n, n=n)
live(run.scores, "scores")
chart(intervals_spec(len(drawn), ("n",)), "Each term's intervals against its effect.", **run.intervals)
curves, conclusion = st.columns(2, gap="medium")
with curves:
    alt = "Coverage against sample size. The table below has the figures."
    chart(coverage_spec(drawn, (study.n[0], study.n[-1])), alt, curves=run.curves)
    legend(view, "Points: simulated. Lines: theory. Dashed: the promised level.")
with conclusion:
    live(run.conclusion, "conclusion")
    if len(drawn) < len(terms):
        st.caption(f"The charts show {len(drawn)} of the {len(terms)} terms. Choose another's card to bring it in.")
    if study.replicates < view["replicates"]:
        st.caption(
            f"This graph is costly, so the page runs {study.replicates:,} replicates. The command line runs more."
        )
end_of_first_screen(view)

prose(
    "A row estimates its [[total effect]] when the other terms form an [[adjustment set]] for it, and only its "
    "[[direct effect]] when one of them is a [[mediator]]. An [[open path]] that is not causal moves its [[limit]] "
    "off both."
)
with folded_settings(view):
    pass
with view.tabs(TABS):
    if view["tab"] == "exercises":
        homework.exercises(view)
    elif view["tab"] == "take":
        homework.take_away(compute(takeaways.of_graph, study, run, n, drawn, slow=slow, key=(study, n, drawn)), "graph")
    else:
        st.html(compute(lesson.numbers_table, run.summary, n, study.against, key=(study, n)))
        for note in board.notes:
            st.html(f"<small>{escape(note)}</small>")
        download("Download for every n", "graph-summary", run.summary)
