"""The emulated CLIs. Each has a folder in `emulators.dialects`, with `_` for any `-` of its name."""

#: Those of the first release. Any later name gives way to another program that already has it.
FIRST_CLIS = ("claude", "codex", "pi", "opencode")
#: Those that speak a protocol for no vendor. They have no real counterpart, and a script may give them more `names`.
NEUTRAL_CLIS = ("acp-agent",)
CLIS = (*FIRST_CLIS, "qwen", "copilot", "grok", *NEUTRAL_CLIS)
