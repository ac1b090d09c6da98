"""Runs a driver under each known fault and grades it."""
