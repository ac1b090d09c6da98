"""For the real codex: its driver on the model stub, its transcript reader and its scenarios."""
