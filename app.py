"""The dashboard's navigation. Start it with `nuisance-lab` or `streamlit run app.py`."""

import streamlit as st

from simcore.ui import shell
from simcore.ui.http import MIDDLEWARE
from simcore.ui.launch import announced


def main() -> None:
    shell.show(
        [
            st.Page("pages/home.py", title="Home", default=True),
            st.Page("pages/table2.py", title="Table 2", url_path="table2"),
            st.Page("pages/double_robust.py", title="Double robustness", url_path="double-robust"),
            st.Page("pages/exact_study.py", title="Exact study", url_path="exact-study"),
            st.Page("pages/your_graph.py", title="Your graph", url_path="your-graph"),
            st.Page("pages/room.py", title="Room", url_path="room"),
            st.Page("pages/glossary.py", title="Glossary", url_path="glossary"),
        ]
    )


# A callable, because with a plain script a deep link into a cold server would skip this file.
app = st.App(main, lifespan=announced(shell.lifespan), on_script_error=shell.explain, middleware=MIDDLEWARE)
