"""The host's side of the room: the join link, the next round, and past rounds."""

from collections import Counter
from functools import partial
from urllib.parse import urlsplit

import streamlit as st

from simcore.core.inputs import InputError
from simcore.render.markdown import literal
from simcore.room import words
from simcore.room.rounds import Plan, plan_for
from simcore.room.store import Room, Round
from simcore.room.venue import join_link, results_will_vanish
from simcore.teaching import catalogue
from simcore.teaching.lesson import Lesson
from simcore.teaching.wording import counted, listed
from simcore.ui.actions import attempt, show_problem
from simcore.ui.downloads import download
from simcore.ui.host import host_only, shared
from simcore.ui.host_widgets import damaged_rows, delete_button, record_row
from simcore.ui.http import base_path
from simcore.ui.live import live
from simcore.ui.settings import changes
from simcore.ui.view import View, view_of

FINDING_THE_ADDRESS = """
Students need this computer's address on the room's network, which a container cannot find out for itself.

- **macOS:** `ipconfig getifaddr en0`
- **Windows:** `ipconfig`, under IPv4 Address
- **Linux:** `hostname -I`, the first one

Run it on the laptop itself. Then try the link from a phone.
"""


def invitation(room: Room) -> None:
    """The link and its code, once the host has confirmed the address. That is asked again after a restart."""
    if not shared():
        st.info("Only this computer can reach the server. For a class, start it with `nuisance-lab --address 0.0.0.0`.")
    elif _confirmed:
        live(words.invitation(room.address), "invitation")
        st.button("Change the address", type="tertiary", on_click=host_only(_confirmed.clear))
    else:
        _ask_for_address(room)


_confirmed: set[str] = set()


def _ask_for_address(room: Room) -> None:
    own = st.context.url or ""
    try:
        suggestion = join_link(own, None)
    except InputError:
        suggestion = room.address

    def confirm() -> None:
        room.set_address(link := join_link(st.session_state["room.address"], urlsplit(own).port, base_path()))
        _confirmed.add(link)

    with st.form("address", border=False):
        st.text_input("This computer's address", suggestion, placeholder="192.168.1.20", key="room.address")
        st.form_submit_button("Confirm the address", type="primary", on_click=attempt("address", host_only(confirm)))
    show_problem("address")
    st.markdown(FINDING_THE_ADDRESS)


def _focus(lesson: Lesson, view: View) -> tuple[list[str], str]:
    """The panels that a round can ask about, and the usual one."""
    values = view.pick(*lesson.settings)
    panels = lesson.predictable(lesson.narrowed(lesson.study_for(values), values))
    return panels, next((panel for panel in panels if panel == lesson.focus), panels[0])


def next_round(room: Room) -> None:
    """The controls are the lesson's own settings, so a round starts from whatever the class has just seen."""
    last = room.last_opened()
    lessons = {name: each for name, each in catalogue.lessons().items() if each.focus is not None}
    titles = Counter(each.menu or each.title for each in lessons.values())  # a menu finds a choice by its words
    menu = {name: each.menu or each.title for name, each in lessons.items()}
    menu = {name: title if titles[title] == 1 else name for name, title in menu.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Lesson", menu, format_func=menu.__getitem__, key="room.lesson", width=190, persist_state="session"
        )
        lesson = lessons[name]
        view, slider = view_of(name, lesson.settings), lesson.slider.setting
        stops, label = lesson.slider.having(view[slider]), lesson.settings[slider].label
        st.selectbox(label, stops, format_func="{:,}".format, width=140, **view.bind(slider))
        panels, usual = _focus(lesson, view)
        st.selectbox("Predict for", panels, panels.index(usual), lesson.named, key=f"room.focus.{name}", width=120)
        for box in lesson.boxes:
            st.checkbox(literal(box.short), **view.bind(box.setting))
        open_round = attempt("open", host_only(lambda: room.open(_chosen_plan(), after=last)))
        st.button("Open a round", key=f"open-after-{last}", type="primary", on_click=open_round)
    unusual = [each for each in lesson.unusual(view.values) if each not in ("replicates", "seed")]
    changes(view, unusual, "From the lesson's page")
    show_problem("open")


def _chosen_plan() -> Plan:
    """Read when the button is pressed, because a choice can arrive together with the click."""
    lesson = catalogue.find(st.session_state["room.lesson"])
    view = view_of(lesson.name, lesson.settings)
    focus = st.session_state.get(f"room.focus.{lesson.name}") or _focus(lesson, view)[1]
    return plan_for(lesson, view.pick(*lesson.settings), focus)


def reveal_button(room: Room, round_: Round, rounds: list[Round]) -> None:
    """It also reveals the earlier `rounds` that were left hidden, so that their students get their verdicts."""
    ids = sorted(each.id for each in rounds if each.id <= round_.id and not each.revealed)
    label = f"Reveal the truth of rounds {listed(map(str, ids))}" if len(ids) > 1 else "Reveal the truth"
    reveal = attempt("reveal", host_only(room.reveal))
    st.button(label, key=f"reveal-up-to-{round_.id}", type="primary", on_click=reveal, args=ids)
    show_problem("reveal", keep=True)


def past_rounds(room: Room, rounds: list[Round], current: Round | None) -> None:
    """The open round is not compared, because its figures move and this part of the page does not."""
    closed = {round_.id: room.draws(round_.id) for round_ in rounds if round_.revealed or round_ != current}
    with st.container():  # always there, so that what follows keeps its place
        if closed:
            st.html(words.comparison([(round_, closed[round_.id]) for round_ in rounds if round_.id in closed]))
    for round_ in rounds:
        key = f"round-{round_.id}"
        draws = counted(len(closed[round_.id]), "draw") if round_.id in closed else "all its draws"
        about = words.describe(round_.plan, [each.plan for each in rounds])
        with record_row(key):
            st.text(f"Round {round_.id}: {about}", width="stretch")
            if round_.id in closed and not round_.revealed:  # first, so that no Delete's question ever covers it
                reveal = attempt(key, host_only(room.reveal))
                st.button("Reveal", key=f"reveal-{key}", on_click=reveal, args=[round_.id])
            download("Download", key, partial(words.stored_table, round_), slow=False)
            record = f"Round {round_.id}, with {draws}\n{about}"
            delete_button(key, record, partial(room.delete, round_.id))
    damaged_rows(room)


def storage_warning() -> None:
    if results_will_vanish():
        st.warning("Results will not outlast this container. Download them, or start it with `-v nuisance-lab:/data`.")
