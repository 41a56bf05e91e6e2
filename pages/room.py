from html import escape

import streamlit as st

from simcore.charts.room import room_spec
from simcore.inputs import InputError
from simcore.lessons import room as lesson
from simcore.room.store import NICKNAME, Room, Round
from simcore.ui import room_host
from simcore.ui.host import host_only, is_host, seat
from simcore.ui.host_widgets import host_key_box
from simcore.ui.widgets import chart, notice

room = Room()
current = room.current()


def follow() -> None:
    """Redraw the whole page when a round opens, is revealed or is deleted."""
    if room.current() != current:
        st.rerun()


@st.fragment(run_every=1)
def projector(round_: Round) -> None:
    follow()
    draws = room.draws(round_.id)
    st.markdown(f"#### {lesson.tally(round_, draws)}", anchors=False)
    if any(draw.result for draw in draws):
        chart(room_spec(round_.revealed), "One interval for each student.", room=lesson.chart_data(round_, draws))
    if not round_.revealed:
        st.button("Reveal the truth", type="primary", on_click=host_only(room.reveal), args=[round_.id])
    elif draws:
        left, right = st.columns([2, 3])
        left.html(lesson.predictions(round_, draws))
        right.html(lesson.coverage(round_, draws))
    with st.expander("Nicknames"):
        st.html(f"<p>{escape(', '.join(draw.nickname for draw in draws if draw.nickname)) or 'None yet.'}</p>")


def host() -> None:
    st.title(f"Round {current.id}: {lesson.describe(current.design)}" if current else "The room", anchor=False)
    stage, door = st.columns([3, 1], gap="medium")
    with door:
        room_host.invitation(room)
    with stage:
        if current:
            projector(current)
        else:
            st.markdown(
                "Here the class is the simulation. Each student predicts whether their interval will contain the "
                "truth, then draws one dataset of their own. The intervals gather here, and you reveal the truth."
            )
        room_host.next_round(room)
    room_host.storage_warning()
    room_host.past_rounds(room)


def predict(round_: Round, expects_hit: bool) -> None:
    st.session_state["room.name"] = st.session_state.get("room.nickname", "")
    try:
        room.draw(round_, seat(), st.session_state["room.name"], expects_hit)
    except InputError as error:
        st.session_state["room.problem"] = str(error)


def student() -> None:
    st.title(f"Round {current.id}" if current else "The room", anchor=False)
    if problem := st.session_state.pop("room.problem", None):
        notice(problem)
    if not current:
        st.markdown("No round is open yet. This page will change when the host opens one.")
    elif own := room.draws(current.id, seat()):
        st.markdown(f"{lesson.describe(current.design)}.")
        st.html(lesson.own_table(current, own[0]))
        st.markdown(lesson.own_verdict(current, own[0]))
    elif current.revealed:
        st.markdown("The truth for this round is out. This page will change when the next one opens.")
    else:
        st.markdown(f"{lesson.describe(current.design)}. You get one dataset, as in a real study. First, predict.")
        with st.form(f"predict-{current.id}", border=False, enter_to_submit=False):
            name = st.session_state.get("room.name", "")
            st.text_input("Nickname (optional)", name, NICKNAME.longest, key="room.nickname", width=320)
            st.subheader(lesson.question(current.design), anchor=False)
            with st.container(horizontal=True):
                st.form_submit_button("Yes, it will", on_click=predict, args=[current, True], size="large")
                st.form_submit_button("No, it will miss", on_click=predict, args=[current, False], size="large")
    st.fragment(follow, run_every=3)()
    host_key_box("I am the host")


if is_host():
    host()
else:
    student()
