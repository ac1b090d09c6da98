"""A terminal: its keys, its screen, and the input box and menus that the CLIs have in common."""
