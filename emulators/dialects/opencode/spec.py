"""What is known of opencode without running it."""

from emulators.engine.spec import SESSION, CliSpec, OutputMode

#: What the real CLI leaves in a data folder that it has used.
STORES = ("opencode.db", "storage", "auth.json")
UNKNOWN_PART = {"id": "prt_0", "type": "novelty"}
SPEC = CliSpec(
    "1.19.5",
    model="anthropic/claude-sonnet-4-5",
    modes=("run", "run --format json", "serve", "acp"),
    features=("resume", "fork", "steering", "interrupt", "schema", "permissions", "hooks", "ask", "subagents", "mcp"),
    homes={"XDG_DATA_HOME": "data", "XDG_CONFIG_HOME": "config"},
    home_overrides=("OPENCODE_CONFIG_DIR", "OPENCODE_DB"),
    one_shot=("run",),
    housekeeping=("opencode.json", "opencode.jsonc", ".opencode/.gitignore"),
    outputs={
        "run": OutputMode(
            "--format=json",
            unknown_event={"type": "novelty", "timestamp": 0, "sessionID": SESSION, "part": UNKNOWN_PART},
            exempt=("retry-notice",),  # it retries in silence
        ),
        "acp": OutputMode(
            "acp",
            unknown_event={"jsonrpc": "2.0", "method": "_novelty", "params": {"sessionId": SESSION}},
            exempt=("retry-notice",),
        ),
        "serve": OutputMode(
            "serve",
            unknown_event={"id": "evt_0", "type": "novelty", "properties": {"sessionID": SESSION}},
            exempt=("linger",),  # a server always stays
        ),
        "text": OutputMode(output="text"),
    },
)
