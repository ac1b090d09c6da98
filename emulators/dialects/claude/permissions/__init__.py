"""Whether a tool call may run. `rules.py` gives a verdict, and `check.py` acts on it."""
