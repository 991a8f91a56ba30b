"""Terms, modes and clauses. No input or output."""
