"""The Python API and the pytest plugin."""
