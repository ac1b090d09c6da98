"""claude's built-in tools. `run.py` has a call's life cycle, and loads a tool's module when it is first called."""
