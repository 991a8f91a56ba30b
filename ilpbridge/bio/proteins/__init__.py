"""What is known of a protein, from its database entry and from its sequence."""
