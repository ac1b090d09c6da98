"""All that this CLI takes, and how much of it is emulated."""

SURFACE = ()
