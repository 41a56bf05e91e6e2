"""The baseline: the Table 2 page's two charts in plain Streamlit. Results are cached; a click rebuilds the charts."""

from dataclasses import replace

import streamlit as st

from simcore.charts.curves import coverage_spec
from simcore.charts.intervals import SHOWN, interval_data, intervals_spec
from simcore.lessons.live import REPLICATES, SIZES, SPAN, coverage_data
from simcore.studies.table2 import TERMS, Table2


@st.cache_data
def results(confounded: bool, n: int, seed: int) -> list[dict[str, bytes]]:
    study = Table2(n=SIZES, confounded=[confounded], replicates=REPLICATES, seed=seed)
    summary, shown = study.summary(), replace(study, n=[n], replicates=SHOWN).simulate()
    return [interval_data(shown, range(len(TERMS)), ["n"]), {"curves": coverage_data(summary, summary.term, 0.9)}]


st.set_page_config(layout="wide")
st.title("A plain page")
confounded = st.checkbox("U → Z")
n = st.select_slider("Sample size", SIZES, 100)
seed = st.number_input("Seed", value=1, key="seed")
specs = intervals_spec.__wrapped__(len(TERMS), ("n",)), coverage_spec.__wrapped__(TERMS, SPAN)
for spec, datasets in zip(specs, results(confounded, n, seed), strict=True):
    spec["params"][0] = {"name": "live", "value": {"n": n}}
    st.vega_lite_chart(spec | {"datasets": datasets}, width="stretch")
