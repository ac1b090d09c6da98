"""The Codex CLI."""

from emulators.engine.front import About

ABOUT = About(
    "0.177.3",
    homes=("CODEX_HOME",),
    model="gpt-5.5",
    modes=("exec", "exec --json", "app-server"),
    features=(
        "resume",
        "fork",
        "steering",
        "interrupt",
        "schema",
        "permissions",
        "sandbox",
        "hooks",
        "ask",
        "subagents",
        "mcp",
        "goals",
    ),
)
