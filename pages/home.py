import streamlit as st

from simcore.lessons.table2.lesson import LESSON as DEMONSTRATION
from simcore.render.markdown import literal
from simcore.teaching import catalogue
from simcore.teaching.screen import first_screen, thumbnail
from simcore.ui.live import live, live_controls
from simcore.ui.shell import lesson_page, mistake_in
from simcore.ui.view import view_of
from simcore.ui.widgets import chart, notice
from simcore.ui.work import compute

st.title("Nuisance Lab: watch a causal estimate fail", anchor=False)
with st.container(key="nl-demonstration"):
    st.markdown(
        "With real data a wrong estimate looks just like a right one. Here we make the data, so we know the truth. "
        "Each line below is one study's 90% interval. **Tick the box and drag the slider:** does more data help?"
    )
    study = DEMONSTRATION.study_for(DEMONSTRATION.opening)
    screen = compute(first_screen, DEMONSTRATION, study, (), slow=study.slow)
    live_controls(view_of("home", DEMONSTRATION.settings), DEMONSTRATION, screen.stops)
    live(screen.scores, "scores")
    spec, data = screen.intervals_chart()
    chart(spec, "Each term's intervals against its truth.", **data)

files, mistakes = catalogue.served(), st.container(key="nl-mistakes")
with st.container(key="nl-cards"):
    for number, lesson in enumerate(catalogue.lessons(files).values(), 1):
        with st.container(border=True, key=f"nl-card-{lesson.name}"):
            live(compute(thumbnail, lesson), f"thumbnail-{lesson.name}")
            st.page_link(lesson_page(lesson), label=f"**{number}\\. {literal(lesson.title)}**")
            st.text(lesson.story)

with st.container(horizontal=True):
    st.page_link("pages/exact_study.py", label="**The exact study** refits Table 2 with Stan →")
    st.page_link("pages/real_learners.py", label="**Real learners** tries forests and boosting →")
    st.page_link("pages/room.py", label="**The room** lets your class be the simulation →")

with mistakes:  # last, since the first look at a large file takes seconds
    for mistake in filter(None, map(mistake_in, files)):
        notice(mistake)
