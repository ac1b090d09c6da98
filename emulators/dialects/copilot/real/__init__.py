"""The real copilot: its driver, its session files and its scenarios."""
