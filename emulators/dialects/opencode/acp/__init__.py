"""`opencode acp`: the Agent Client Protocol, as a view of opencode's events."""
