"""The emulated CLIs. Each has a folder in `emulators.dialects`, with `_` for any `-` of its name."""

CLIS = ("claude", "codex", "pi", "opencode")
