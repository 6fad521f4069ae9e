"""An isolated git worktree for each DeepSeek Harness conversation."""
