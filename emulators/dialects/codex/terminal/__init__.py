"""codex on a terminal: one more view of a thread."""
