import streamlit as st

LESSONS = [
    (
        "The Table 2 fallacy",
        "A regression that gets its treatment's effect right can get every control variable's effect wrong. "
        "Tick one box, drag the sample size, and watch more data make it worse.",
        "table2",
        "Open the Table 2 lesson",
    ),
    (
        "Double robustness",
        "AIPW and TMLE lean on two models and need only one to be right. Break one, then the other, then both.",
        "double_robust",
        "Open the double-robustness lesson",
    ),
    (
        "The exact study",
        "Refit the Table 2 study with Stan's Hamiltonian Monte Carlo, in the background. The sampler passes its "
        "checks, and the answers are just as wrong.",
        "exact_study",
        "Open the exact study",
    ),
    (
        "Your own graph",
        "Draw or paste any causal graph, and get a verdict on every row of its regression: what it means, why, and "
        "how to fix it.",
        "your_graph",
        "Open the graph editor",
    ),
    (
        "The room",
        "Let the class be the simulation. Each student predicts, draws one dataset on a phone, and the intervals "
        "gather on the projector.",
        "room",
        "Open the room",
    ),
]

st.title("Nuisance Lab", anchor=False)
st.markdown(
    "With real data nobody knows the right answer, so a wrong estimate looks just like a right one. "
    "Here we make the data, so we know the truth, and can watch an estimate fail."
)
for start in range(0, len(LESSONS), 2):
    for column, (title, story, page, link) in zip(st.columns(2, border=True), LESSONS[start:], strict=False):
        column.subheader(title, anchor=False)
        column.markdown(story)
        column.page_link(f"pages/{page}.py", label=f"**{link} →**")
