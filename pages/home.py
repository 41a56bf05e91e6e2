import streamlit as st

st.title("Nuisance Lab", anchor=False)
st.markdown(
    "With real data nobody knows the right answer, so a wrong estimate looks just like a right one. "
    "Here we make the data, so we know the truth, and can watch an estimate fail."
)

with st.container(border=True):
    st.subheader("The Table 2 fallacy", anchor=False)
    st.markdown(
        "A regression that gets its treatment's effect right can get every control variable's effect wrong. "
        "Tick one box, drag the sample size, and watch more data make it worse."
    )
    st.page_link("pages/table2.py", label="**Open the Table 2 lesson →**")
