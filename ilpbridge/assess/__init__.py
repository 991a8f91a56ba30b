"""What a theory does on examples, as SWI-Prolog proves it."""
