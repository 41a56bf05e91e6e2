"""Homework: questions of each student's own, and how they are set, handed in and marked."""
