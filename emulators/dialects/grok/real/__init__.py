"""For the real grok: its driver on the model stub, its transcript reader and its scenarios."""
