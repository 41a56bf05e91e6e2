"""The tab “What to do instead”. outline.py reads top to bottom, and the rest compute its parts."""
