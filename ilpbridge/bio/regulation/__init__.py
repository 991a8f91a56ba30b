"""Predicting a gene's expression from its binding sites and the levels of regulators."""
