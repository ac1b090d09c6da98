"""Launchers, environment and process clean-up: what `run`, `install` and the fixture share."""
