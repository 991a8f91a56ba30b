"""Sequence searches: running them, keeping their hits, and reading other programs' tables."""
