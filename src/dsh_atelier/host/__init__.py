"""DSH as Python sees it."""
