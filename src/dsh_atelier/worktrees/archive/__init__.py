"""Putting a space away, and bringing it back."""
