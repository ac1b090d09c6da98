"""What is known of acp-agent without running it."""

from emulators.engine.spec import SESSION, CliSpec, OutputMode

UNKNOWN_EVENT = {"jsonrpc": "2.0", "method": "_novelty", "params": {"sessionId": SESSION}}
SPEC = CliSpec(
    "1.0.0",
    model="default",
    modes=("ACP on stdio",),
    features=("resume", "fork", "interrupt", "permissions", "ask", "subagents", "mcp"),
    skips=("background",),
    homes={},
    outputs={"acp": OutputMode(unknown_event=UNKNOWN_EVENT, exempt=("retry-notice",))},  # it retries in silence
)
