"""Hooks: where they come from, how each kind runs, and how their answers combine."""
