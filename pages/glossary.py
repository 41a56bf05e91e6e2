import streamlit as st

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.teaching.glossary import REFERENCES, TERMS
from simcore.ui.view import open_view

view = open_view("glossary", {"term": Setting("", inputs.Choice("term", list(TERMS)))})

st.title("Glossary", anchor=False)
with st.container(width=850):
    if view["term"]:
        st.info(f"**{view['term']}.** {TERMS[view['term']]}")
    st.markdown("\n\n".join(f"**{term}.** {meaning}" for term, meaning in TERMS.items()))
    st.subheader("References", anchor=False)
    st.markdown("\n".join(f"- {reference}" for reference in REFERENCES))
