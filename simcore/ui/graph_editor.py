"""The controls that change a graph. They are our own, so that all that they do reaches the Desk in one order."""

from collections.abc import Mapping

import streamlit as st

from simcore.graphs.diagram import Diagram
from simcore.graphs.source import LARGEST_FILE, Example
from simcore.render.html import macros
from simcore.teaching.wording import listed
from simcore.ui.graph_desk import Desk
from simcore.ui.live import component
from simcore.ui.view import View
from simcore.ui.widgets import notice

HINTS = {
    "Adjust": "Click a variable to adjust for it, or to stop. Drag it to move it.",
    "Hide": "Click a variable to hide it from the analyst, or to show it.",
    "Exposure": "Click the exposure: the variable whose effect you want.",
    "Outcome": "Click the outcome: the variable that the exposure may affect.",
    "Binary": "Click a variable to make it binary, or continuous again.",
    "Arrow": "Click a cause, then its effect.",
    "Rename": "Click a variable, then type its new name.",
    "Remove": "Click a variable or an arrow to remove it.",
}
OUTBOX = "graph-outbox"
TEMPLATE = macros("render/templates/graph.html")


class GraphEditor:
    """Make it before anything reads the graph's text."""

    def __init__(self, view: View, examples: Mapping[str, Example]) -> None:
        self.desk: Desk = st.session_state.setdefault("graph.desk", Desk(view, examples))
        self._take()  # what a run that was cut short left undone
        if view.changed:
            st.rerun()  # so that the address follows
        self.text, self.receipt = self.desk.text, self.desk.receipt
        data = {"receipt": self.receipt, "saved": self.desk.saved}
        component("graph_outbox")(key=OUTBOX, data=data, on_sent_change=self._take)

    def _take(self) -> None:
        self.desk.take(st.session_state.get(OUTBOX, {}).get("sent"))

    def gallery(self) -> None:
        view = self.desk.view
        titles = [(name, example.title) for name, example in self.desk.examples.items()]
        chosen = view["example"] if view["graph"] is None else ""
        data = {"receipt": self.receipt, "titles": titles, "chosen": chosen}
        component("graph_gallery")(key="graph-gallery", data=data)

    def text_box(self) -> None:
        """With Undo, Redo, Save and Load."""
        steps = {"undo": bool(self.desk.earlier), "redo": bool(self.desk.undone)}
        data = {"receipt": self.receipt, "text": self.text, "largestFile": LARGEST_FILE, **steps}
        component("graph_text")(key="graph-text", data=data)

    def tools(self, diagram: Diagram | None) -> None:
        """The choice stays in the browser, which sends it with each click."""
        hints = HINTS | {"Adjust": HINTS[diagram.open_role.title()]} if diagram and diagram.open_role else HINTS
        self.clickable(TEMPLATE.tools(hints), "graph-tool")

    def picture(self, svg: str, legend: str) -> None:
        """A refusal takes the legend's place, so that it moves nothing."""
        self.clickable(svg, "graph-picture")
        self.clickable(
            TEMPLATE.message(legend, self.desk.refusal, self.desk.refusal and self.desk.done), "graph-message"
        )

    def clickable(self, html: str, key: str) -> None:
        component("editor")(key=key, data={"html": html})

    def ask_for_role(self, diagram: Diagram) -> None:
        role = diagram.open_role
        marked = f", and has several: {listed(diagram.having(role))}" if diagram.having(role) else ""
        notice(f"The graph needs exactly one {role}{marked}. {HINTS[role.title()]}")
        for note in diagram.notes:
            st.text(note)

    def details(self, diagram: Diagram | None) -> None:
        """Add or rename a variable, and set an arrow's coefficient. A click on an arrow chooses it."""
        pairs = zip(diagram.links, diagram.coefficients, strict=True) if diagram else ()
        links = [{"key": link.key, "name": str(link), "beta": f"{beta:.12g}"} for link, beta in pairs]
        component("graph_details")(key="graph-details", data={"receipt": self.receipt, "links": links})
