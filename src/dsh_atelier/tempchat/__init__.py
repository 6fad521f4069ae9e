"""Conversations that belong to no project."""
