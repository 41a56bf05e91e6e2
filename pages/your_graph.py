from dataclasses import replace

import streamlit as st

from simcore.lessons.your_graph.board import board, is_large
from simcore.lessons.your_graph.gallery import GALLERY
from simcore.lessons.your_graph.lesson import LESSON
from simcore.lessons.your_graph.widgets import GraphPage, workbench
from simcore.teaching import first_screen
from simcore.teaching.lesson import SIZES
from simcore.teaching.page import Tab
from simcore.ui.graph_editor import GraphEditor
from simcore.ui.settings import control
from simcore.ui.widgets import prose
from simcore.ui.work import compute


def simulation() -> None:
    drawn, terms, replicates = len(page.screen.panels), len(page.study.panels), page.study.replicates
    with st.container(key="graph-against", gap=None):
        control(view, "against")
        if drawn < terms:
            st.caption(f"The charts show {drawn} of the {terms} terms. Open another's verdict to see it.")
        if replicates < LESSON.replicates(page.values):
            st.caption(f"This graph is costly, so the page runs {replicates:,} replicates. The command runs more.")
    first_screen.draw(page, picture=False)


page = GraphPage(LESSON, {"simulation": Tab("The simulation", lambda _: simulation(), live=False)})
view = page.view
editor = GraphEditor(view, GALLERY)
extra_stop = 0 if view["n"] in SIZES else view["n"]
asked = view["term"], extra_stop, LESSON.replicates(page.values), view["level"], view["against"]
found = compute(board, editor.text, *asked, slow=compute(is_large, editor.text))
if found.study:
    page.use(replace(found.study, seed=view["seed"]), found.panels)
page.top(lambda: workbench(view, editor, found), has_study=found.study is not None)
st.subheader("How fast does each interval fail?", anchor=False)
simulation()
prose(
    "A row estimates its [[total effect]] when the other terms form an [[adjustment set]] for it, and only its "
    "[[direct effect]] when one of them is a [[mediator]]. An [[open path]] that is not causal moves its [[limit]] "
    "off both. The usual one is a [[back door]], which starts with an arrow into the term."
)
page.bottom(settings=[])
