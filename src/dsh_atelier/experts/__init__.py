"""Roles with skills: importing them, keeping them, and giving one to a conversation."""
