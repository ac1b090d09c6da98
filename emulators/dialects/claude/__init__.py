"""Claude Code."""

from emulators.engine.front import About

ABOUT = About(
    "2.1.358",
    homes=("CLAUDE_CONFIG_DIR",),
    model="claude-sonnet-4-6",
    modes=("--print", "--output-format json", "--output-format stream-json", "--input-format stream-json"),
    features=(
        "resume",
        "fork",
        "steering",
        "interrupt",
        "schema",
        "permissions",
        "hooks",
        "ask",
        "subagents",
        "mcp",
        "goals",
    ),
)
