"""Plays scenarios on an emulator and on the real CLI, and compares what a client would see."""
