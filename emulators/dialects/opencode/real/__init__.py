"""For the real opencode: its driver on the model stub, its transcript reader and its scenarios."""
