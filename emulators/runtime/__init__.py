"""Threads, waits, line input, ids and clocks: what every part of a running emulator uses."""
