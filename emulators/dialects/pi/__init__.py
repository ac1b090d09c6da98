"""The pi coding agent."""

from emulators.engine.front import About

ABOUT = About(
    "1.10.0",
    homes=("PI_CODING_AGENT_DIR",),
    model="anthropic/claude-sonnet-4-6",
    modes=("--print", "--mode json", "--mode rpc"),
    features=("resume", "fork", "steering", "interrupt", "hooks", "mcp"),
    skips=("ask", "subagent"),
)
