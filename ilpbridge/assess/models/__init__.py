"""Applying, describing, saving and explaining the models of `learn/model.py`."""
