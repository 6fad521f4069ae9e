"""VS Code in the sidebar, and the bridge between it and the agent."""
