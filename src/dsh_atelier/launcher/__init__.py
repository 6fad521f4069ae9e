"""Booting DSH in our own home, and checking what it needs."""
