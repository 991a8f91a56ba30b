"""Frequent queries: the levelwise search, and what follows from its result."""
