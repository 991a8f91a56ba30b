"""Homology Induction (Karwath and King, 2002): rules from sure hits re-rank the doubtful ones."""
