"""claude on a terminal: one more view of the same conversation. Headless runs import none of it."""
