"""Ensembles and rule sets, which learn from a table of which queries hold of which cases."""
