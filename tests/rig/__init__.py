"""Drives the real DSH, git and browser. Only the model is scripted."""
