"""Tables to pictures: Vega-Lite specs built once on named data, and SVG graphs. No Streamlit here."""
