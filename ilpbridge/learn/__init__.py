"""Learners: searches over one refinement operator and one coverage interface."""
