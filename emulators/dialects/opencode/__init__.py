"""opencode."""

from emulators.engine.front import About

ABOUT = About(
    "1.19.5",
    homes=("XDG_DATA_HOME", "XDG_CONFIG_HOME"),
    model="anthropic/claude-sonnet-4-5",
    modes=("run", "run --format json", "serve", "acp"),
    features=("resume", "fork", "steering", "interrupt", "schema", "permissions", "hooks", "ask", "subagents", "mcp"),
)
