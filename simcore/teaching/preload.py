"""Importing this loads every lesson. A worker process does so once, before it is given any work."""

from simcore.teaching import catalogue, handout  # noqa: F401
from simcore.teaching.lesson_file import folder  # noqa: F401

catalogue.built_in()
