"""The baseline: the Table 2 page's two charts in plain Streamlit. Results are cached; a click rebuilds the charts."""

import streamlit as st

from simcore.lessons.table2.study import TERMS, Table2
from simcore.render.curves import coverage_spec
from simcore.render.intervals import DRAWN, interval_data, intervals_spec
from simcore.render.vega import pack
from simcore.teaching.lesson import REPLICATES, SIZES


@st.cache_data
def results(confounded: bool, n: int, seed: int) -> list[dict[str, bytes]]:
    study = Table2(n=SIZES, confounded=[confounded], replicates=REPLICATES, seed=seed)
    measures, firsts = study.measures_and_first(DRAWN)
    curves = {name: measures[name] for name in ("n", "coverage", "coverage_low", "coverage_high")}
    curves |= {"series": measures["term"], "expected_coverage": study.theory()["expected_coverage"]}
    level = [study.level] * len(measures["n"])
    return [interval_data(firsts.where(n=n), range(len(TERMS)), ["n"]), {"curves": pack({**curves, "level": level})}]


st.set_page_config(layout="wide")
asked = st.query_params
st.title("A plain page")
confounded = st.checkbox("U → Z", asked.get("confounded") == "true")
n = st.select_slider("Sample size", SIZES, int(asked.get("n", 100)))
seed = st.number_input("Seed", value=int(asked.get("seed", 1)))
specs = (
    intervals_spec.__wrapped__(len(TERMS), ("n",)),
    coverage_spec.__wrapped__(TERMS, (SIZES[0], SIZES[-1]), ("n",), "Sample size"),
)
for spec, datasets in zip(specs, results(confounded, n, seed), strict=True):
    spec["params"][0] = {"name": "live", "value": {"n": n}}
    st.vega_lite_chart(spec | {"datasets": datasets}, width="stretch")
