"""Results for people and for programs. Builds text; prints nothing."""
