"""Worktree mode: each conversation in a git worktree of its own, called a task space."""
