"""For the real pi: its driver on the model stub, its transcript reader and its scenarios."""
