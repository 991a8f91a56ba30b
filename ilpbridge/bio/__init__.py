"""The studies. Each turns biologists' files into a task, and reads the result."""
