"""Finds the extensions, skills and prompt templates that the flags, the settings and their packages name."""
