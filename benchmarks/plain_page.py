"""The baseline: the Table 2 page's two charts in plain Streamlit. Results are cached; a click rebuilds the charts."""

import streamlit as st

from simcore.lessons.table2.study import TERMS, Table2
from simcore.render.curves import coverage_spec
from simcore.render.intervals import interval_data, intervals_spec
from simcore.teaching.screen import REPLICATES, SIZES, SPAN, coverage_data, sweep


@st.cache_data
def results(confounded: bool, n: int, seed: int) -> list[dict[str, bytes]]:
    study = Table2(n=SIZES, confounded=[confounded], replicates=REPLICATES, seed=seed)
    _, cells, shown = sweep(study)
    curves = coverage_data(cells, lambda cell: cell.term, study.level)
    return [interval_data(shown.where(n=n), range(len(TERMS)), ["n"]), {"curves": curves}]


st.set_page_config(layout="wide")
asked = st.query_params
st.title("A plain page")
confounded = st.checkbox("U → Z", asked.get("confounded") == "true")
n = st.select_slider("Sample size", SIZES, int(asked.get("n", 100)))
seed = st.number_input("Seed", value=int(asked.get("seed", 1)))
specs = intervals_spec.__wrapped__(len(TERMS), ("n",)), coverage_spec.__wrapped__(TERMS, SPAN)
for spec, datasets in zip(specs, results(confounded, n, seed), strict=True):
    spec["params"][0] = {"name": "live", "value": {"n": n}}
    st.vega_lite_chart(spec | {"datasets": datasets}, width="stretch")
