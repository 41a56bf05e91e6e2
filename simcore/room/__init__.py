"""The room: rounds in which each student draws one dataset."""
