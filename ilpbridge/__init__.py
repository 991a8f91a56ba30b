"""Inductive logic programming: readable rules from Prolog knowledge and examples."""

__version__ = "0.1.0"
