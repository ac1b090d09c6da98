"""Drafts a script from what the real CLIs stored or printed."""
