"""Scripted stand-ins for the coding-agent CLIs claude, codex, pi and opencode."""

__version__ = "0.1.0"
