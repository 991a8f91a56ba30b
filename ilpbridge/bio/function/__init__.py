"""Data-Mining Prediction (King, Karwath, Clare and Dehaspe, 2000)."""
