"""One Task, whichever system its files were written for."""
