"""What the pages say and show, computed from results: sentences, tables and chart data. No Streamlit here."""
