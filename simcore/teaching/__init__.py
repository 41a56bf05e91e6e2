"""What any lesson is made of. Nothing here names a lesson, or uses Streamlit."""
