"""Finds wrong verdicts by playing generated cases on an emulator and on the real CLI. `make differential` runs it."""
