"""Plumbing: folders, the disk cache, SQLite, worker processes and the host key."""
