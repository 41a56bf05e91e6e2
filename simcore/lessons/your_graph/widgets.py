"""The page's own widgets: the graph's text, its picture and the verdicts, and a lesson file to take away."""

import streamlit as st

from simcore.core.inputs import InputError
from simcore.graphs.writer import write_graph
from simcore.lessons.your_graph.board import Board
from simcore.lessons.your_graph.gallery import story
from simcore.render.html import PARTS
from simcore.teaching.lesson_file.reader import check_graph
from simcore.teaching.lesson_file.starter import starter
from simcore.ui import work
from simcore.ui.downloads import file_button
from simcore.ui.graph_editor import GraphEditor
from simcore.ui.lesson_page import LessonPage
from simcore.ui.view import View
from simcore.ui.widgets import notice

INVITATION = "Paste a graph from dagitty, ggdag or DoWhy, or edit the picture. To share it, copy the address."
LEGEND = "Square: adjusted. Dashed: hidden. 0/1: binary. Blue arrows: the row's effect. Orange: a biasing path."


class GraphPage(LessonPage):
    def offer_to_publish(self) -> None:
        super().offer_to_publish()
        label, about = "Make this a lesson", "A text file with this graph, tick boxes and a guided path, to edit."
        with self.row():
            try:
                check_graph(self.study.diagram, write_graph(self.study.diagram))
                file_button(label, "my-lesson.md", work.deferred(starter, self.study), "lesson", "text/markdown")
            except InputError as error:
                st.button(label, disabled=True)
                about = str(error)
            st.caption(about, width="content")


def verdicts(editor: GraphEditor, board: Board) -> None:
    diagram = board.diagram
    if board.study:
        editor.clickable(board.cards, "graph-cards")
    elif diagram and diagram.open_role:
        editor.ask_for_role(diagram)
    else:
        notice(board.problem)


def workbench(view: View, editor: GraphEditor, board: Board) -> None:
    choice, words = st.columns([2.7, 9.3], vertical_alignment="center")
    with choice:
        editor.gallery()
    told = story(view["example"], view["graph"], board.diagram)
    words.html(PARTS.paragraph(told if told or view["lecture"] else INVITATION, kind="nl-story"))
    if view["lecture"]:
        picture, cards = st.columns([7, 5])
        with picture:
            editor.picture(board.picture, LEGEND)
    else:
        text, picture, cards = st.columns([2.7, 5.3, 4])
        with text:
            editor.text_box()
        with picture:
            editor.tools(board.diagram)
            editor.picture(board.picture, f"{LEGEND} Tab and Enter work too.")
            editor.details(board.diagram)
    with cards:
        verdicts(editor, board)
