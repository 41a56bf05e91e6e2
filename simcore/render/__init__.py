"""Charts and HTML, for the dashboard and the handout alike."""
