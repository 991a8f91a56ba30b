"""Whole-theory optimal search over every clause that the modes allow."""
