"""Lessons as files that need no server. They show what the dashboard's own code drew, and compute nothing."""
