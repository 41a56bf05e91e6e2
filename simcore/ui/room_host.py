"""The host's side of the room: the join link, the next round, and past rounds."""

from functools import partial
from urllib.parse import urlsplit

import streamlit as st

from simcore.inputs import InputError
from simcore.lessons import room as lesson
from simcore.lessons.double_robust import BROKEN, ROBUST, model
from simcore.lessons.live import slider_sizes
from simcore.room.rounds import design_for
from simcore.room.store import Room
from simcore.room.venue import join_link, results_will_vanish
from simcore.studies.double_robust import DoubleRobust
from simcore.studies.table2 import TERMS, Table2
from simcore.ui.downloads import download
from simcore.ui.host import host_only, shared
from simcore.ui.host_widgets import delete_button
from simcore.ui.live import live
from simcore.ui.settings import double_robust_settings, table2_settings
from simcore.ui.view import View, view_of
from simcore.ui.widgets import notice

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
        live(lesson.invitation(room.address), "invitation")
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
        try:
            room.set_address(link := join_link(st.session_state["room.address"], urlsplit(own).port))
            _confirmed.add(link)
        except InputError as error:
            st.session_state["room.problem"] = str(error)

    with st.form("address", border=False):
        st.text_input("This computer's address", suggestion, placeholder="192.168.1.20", key="room.address")
        st.form_submit_button("Confirm the address", type="primary", on_click=host_only(confirm))
    if problem := st.session_state.pop("room.problem", None):
        notice(problem)
    st.markdown(FINDING_THE_ADDRESS)


def next_round(room: Room) -> None:
    """The controls are the lesson's own settings, so a round starts from whatever the class has just seen."""
    views = {
        "Table 2": view_of("table2", table2_settings()),
        "Double robustness": view_of("double-robust", double_robust_settings()),
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Lesson", list(views), key="room.lesson", width=190, persist_state="session")
        view, is_table2 = views[name], name == "Table 2"
        st.selectbox("Sample size", slider_sizes(view["n"]), format_func="{:,}".format, width=140, **view.bind("n"))
        focus = st.selectbox(
            "Predict for", TERMS if is_table2 else ROBUST, int(is_table2), lesson.shown, key=f"room.{name}", width=120
        )
        boxes = (
            {"confounded": "U → Z"}
            if is_table2
            else dict(zip(BROKEN, ["Propensity wrong", "Outcome wrong"], strict=True))
        )
        for setting, label in boxes.items():
            st.checkbox(label, **view.bind(setting))
        st.button("Open a round", type="primary", on_click=host_only(_open), args=[room, view, focus])


def _open(room: Room, view: View, focus: str) -> None:
    if view.page == "table2":
        room.open(design_for(Table2(**view.pick(*table2_settings())), focus))
    else:
        settings = view.pick(*double_robust_settings())
        scenario = {name.removesuffix("_wrong"): model(settings.pop(name)) for name in BROKEN}
        room.open(design_for(DoubleRobust(**settings, estimators=ROBUST), focus, **scenario))


def past_rounds(room: Room) -> None:
    """The open round is not compared, because its figures move and this part of the page does not."""
    rounds = room.rounds()
    closed = rounds if rounds and rounds[0].revealed else rounds[1:]
    if closed:
        st.html(lesson.comparison([(round_, room.draws(round_.id)) for round_ in closed]))
    for round_ in rounds:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Round {round_.id}", width=90)
            download("Download", f"round-{round_.id}", partial(lesson.stored_table, round_), slow=False)
            if not round_.revealed and round_ in closed:
                st.button("Reveal", key=f"reveal-{round_.id}", on_click=host_only(room.reveal), args=[round_.id])
            delete_button(f"delete-round-{round_.id}", partial(room.delete, round_.id))


def storage_warning() -> None:
    if results_will_vanish():
        st.warning("Results will not outlast this container. Download them, or start it with `-v nuisance-lab:/data`.")
