"""From tables to an ordinary task in Aleph's form."""
