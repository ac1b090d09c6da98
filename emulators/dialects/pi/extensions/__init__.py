"""Runs the user's extensions in Node. The other end is in `../js/`."""
