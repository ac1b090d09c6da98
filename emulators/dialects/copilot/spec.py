"""What is known of copilot without running it."""

from emulators.engine.spec import SESSION, CliSpec, OutputMode
from emulators.hints import Json

#: What the real copilot leaves in a home that it has used.
STORES = ("session-state", "session-store.db")
EVENT: Json = {"type": "novelty", "data": {}, "id": SESSION, "timestamp": "2026-01-01T00:00:00.000Z", "parentId": None}
NOTIFICATION = {"jsonrpc": "2.0", "method": "session.event", "params": {"sessionId": SESSION, "event": EVENT}}
SPEC = CliSpec(
    "1.0.102",
    model="gpt-4.1",
    modes=("--prompt", "--output-format json", "--headless --stdio", "--acp"),
    features=("resume", "steering", "interrupt", "schema", "permissions", "hooks", "ask", "subagents", "mcp"),
    skips=("plan", "background"),
    homes={"COPILOT_HOME": "copilot"},
    home_overrides=("COPILOT_PROVIDERS_CONFIG",),
    executable_variable="COPILOT_CLI_PATH",
    installed_in=("/node_modules/@github/copilot", "/Caskroom/copilot-cli/"),
    one_shot=("--silent",),
    reports_cost=False,
    outputs={
        "sdk": OutputMode("--headless", "--server", unknown_event=NOTIFICATION),
        "acp": OutputMode("--acp", unknown_event=NOTIFICATION | {"method": "_novelty"}),
        "json": OutputMode("--output-format=json", unknown_event=EVENT),
        "text": OutputMode(output="text"),
    },
)
