"""Widgets that the pages share. Only this part of the package imports Streamlit."""
