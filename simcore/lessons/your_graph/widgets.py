"""The page's first screen: the graph's text, its picture and the verdicts."""

import streamlit as st

from simcore.lessons.your_graph.board import Board
from simcore.lessons.your_graph.gallery import GALLERY
from simcore.render.html import PARTS
from simcore.ui.graph_editor import GraphEditor
from simcore.ui.view import View
from simcore.ui.widgets import notice


def verdicts(editor: GraphEditor, board: Board) -> None:
    diagram = board.diagram
    if board.study:
        editor.clickable(board.cards, "graph-cards")
    elif diagram and diagram.open_role:
        editor.ask_for_role(diagram)
    else:
        notice(board.problem)


def workbench(view: View, editor: GraphEditor, board: Board) -> None:
    if view["lecture"]:
        left, right = st.columns([7, 5])
        with left:
            editor.clickable(board.picture, "graph-picture")
        with right:
            return verdicts(editor, board)
    diagram = board.diagram
    choice, story = st.columns([3, 9], vertical_alignment="center")
    with choice:
        editor.gallery()
    own = "Paste a graph from dagitty, ggdag or DoWhy, or edit the picture. To share it, copy the address."
    told = GALLERY[view["example"]].story if view["graph"] is None else own
    story.html(PARTS.paragraph(told, kind="nl-story"))
    text, picture, cards = st.columns([3, 5.2, 3.8])
    with text:
        editor.text_box()
    with picture:
        editor.tools(diagram)
        editor.clickable(board.picture, "graph-picture")
        st.caption("Square: adjusted. Dashed: hidden. Orange: a biasing path. Tab and Enter work too.")
        editor.details(diagram)
    with cards:
        verdicts(editor, board)
