"""`ilpbridge shell`: commands over a `Session`, typed or from a script."""
