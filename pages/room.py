import streamlit as st

from simcore.render.markdown import literal
from simcore.room import words
from simcore.room.chart import room_spec
from simcore.room.store import NICKNAME, Draw, Room, Round
from simcore.ui import room_host
from simcore.ui.actions import attempt, show_problem
from simcore.ui.host import is_host, seat
from simcore.ui.host_widgets import host_key_box, offer_own_tab
from simcore.ui.widgets import chart

room = Room()
stamp, current = room.stamp(), room.current()


def follow() -> None:
    """Redraw the whole page when a round opens, is revealed or is deleted."""
    if room.stamp() != stamp:
        st.rerun()


@st.fragment(run_every=1)
def projector(round_: Round, rounds: list[Round]) -> None:
    follow()
    draws = room.draws(round_.id)
    st.markdown(f"#### {words.tally(round_, draws)}", anchors=False)
    st.markdown(literal(words.the_truth(round_.plan)))
    if any(draw.result for draw in draws):
        chart(room_spec(round_.revealed), "One interval for each student.", room=words.chart_data(round_, draws))
    if not round_.revealed:
        room_host.reveal_button(room, round_, rounds)
    elif draws:
        left, right = st.columns([2, 3])
        left.html(words.predictions(round_, draws))
        right.html(words.coverage(round_, draws))
    with st.expander("Nicknames"):
        st.text(", ".join(draw.nickname for draw in draws if draw.nickname) or "None yet.")


@st.fragment(run_every=1)
def empty_stage() -> None:
    follow()
    st.markdown(
        "Here the class is the simulation. Each student predicts whether their interval will contain the "
        "truth, then draws one dataset of their own. The intervals gather here, and you reveal the truth."
    )


def host() -> None:
    rounds = room.rounds()
    plans = [each.plan for each in rounds]
    st.title(
        f"Round {current.id}: {literal(words.describe(current.plan, plans))}" if current else "The room", anchor=False
    )
    stage, door = st.columns([3, 1], gap="medium")
    with door:
        room_host.invitation(room)
    with stage:
        if current:
            projector(current, rounds)
        else:
            empty_stage()
        room_host.next_round(room)
    room_host.storage_warning()
    room_host.past_rounds(room, rounds, current)


def predict(round_: Round, expects_hit: bool) -> None:
    room.draw(round_, seat(), st.session_state.get("room.nickname", ""), expects_hit)


def ask(round_: Round, nickname: str) -> None:
    st.markdown(f"{literal(words.describe(round_.plan))}. You get one dataset, as in a real study. First, predict.")
    with st.form(f"predict-{round_.id}", border=False, enter_to_submit=False):
        st.text_input("Nickname (optional)", nickname, NICKNAME.longest, key="room.nickname", width=320)
        st.subheader(literal(words.question(round_.plan)), anchor=False)
        st.markdown(literal(words.the_truth(round_.plan)))
        with st.container(horizontal=True):
            for label, expects_hit in (("Yes, it will", True), ("No, it will miss", False)):
                st.form_submit_button(
                    label, on_click=attempt("draw", predict), args=[round_, expects_hit], size="large"
                )


def own_result(round_: Round, draw: Draw) -> None:
    st.markdown(f"{literal(words.describe(round_.plan))}.")
    st.html(words.own_table(round_, draw))
    st.caption(literal(words.the_truth(round_.plan)))


def student() -> None:
    played = room.played(seat())
    st.title(f"Round {current.id}" if current else "The room", anchor=False)
    show_problem("draw")
    if not current:
        st.markdown("No round is open. This page will change when the host opens one.")
    elif played and played[0][0].id == current.id:
        round_, draw = played.pop(0)
        own_result(round_, draw)
        st.markdown(words.own_verdict(round_, draw))
    elif current.revealed:
        st.markdown("The truth for this round is out. This page will change when the next one opens.")
    else:
        ask(current, played[0][1].nickname if played else "")
    for round_, draw in played:
        about, verdict = literal(words.describe(round_.plan)), words.own_verdict(round_, draw)
        st.markdown(f"**Round {round_.id}** ({about}). {verdict}")
        with st.expander(f"Your table from round {round_.id}"):
            own_result(round_, draw)
    st.fragment(follow, run_every=3)()
    host_key_box("I am the host")


if is_host():
    host()
elif seat():
    student()
else:
    st.title("The room", anchor=False)
    offer_own_tab()
