"""`opencode acp`: the Agent Client Protocol, as a view of the bus."""
