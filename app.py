"""The dashboard's navigation. Start it with `nuisance-lab` or `streamlit run app.py`."""

import streamlit as st

from simcore.lessons.exact_study.widgets import stan_installer
from simcore.ui import shell
from simcore.ui.http import MIDDLEWARE
from simcore.ui.job_widgets import queue
from simcore.ui.launch import announced


def main() -> None:
    others = [
        st.Page("pages/exact_study.py", title="Exact study", url_path="exact-study"),
        st.Page("pages/real_learners.py", title="Real learners", url_path="real-learners"),
        st.Page("pages/room.py", title="Room", url_path="room"),
        st.Page("pages/glossary.py", title="Glossary", url_path="glossary"),
    ]
    shell.show(st.Page("pages/home.py", title="Home", default=True), others)


lifespan = announced(
    lambda app: shell.lifespan(app, lambda someone_waits: queue().serving(someone_waits, stan_installer()))
)
# A callable, because with a plain script a deep link into a cold server would skip this file.
app = st.App(main, lifespan=lifespan, on_script_error=shell.explain, middleware=MIDDLEWARE)
