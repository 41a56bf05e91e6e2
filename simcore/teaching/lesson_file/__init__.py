"""Lessons written as Markdown. docs/lesson-files.md describes the format."""
