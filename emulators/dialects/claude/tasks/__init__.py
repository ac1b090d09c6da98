"""Commands and subagents that run in the background."""
