"""The studies' public functions. Each imports its study late, as that needs the `bio` extra."""
