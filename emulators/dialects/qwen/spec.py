"""What is known of qwen without running it."""

from emulators.engine.spec import SESSION, CliSpec, OutputMode

#: What the real qwen leaves in a home that it has used.
STORES = ("projects", "oauth_creds.json")
ACP_EVENT = {"jsonrpc": "2.0", "method": "_novelty", "params": {"sessionId": SESSION}}
#: It retries in silence.
EXEMPT = ("retry-notice",)
SPEC = CliSpec(
    "0.24.4",
    model="qwen3-coder-plus",
    modes=("one shot: text, json, stream-json", "--input-format stream-json", "--acp"),
    features=("resume", "fork", "interrupt", "permissions", "hooks", "mcp", "schema"),
    skips=("ask", "subagent", "skill", "plan", "background"),
    homes={"QWEN_HOME": "qwen"},
    home_overrides=("QWEN_RUNTIME_DIR",),
    one_shot=("--output-format=text",),
    installed_in=("/node_modules/@qwen-code/qwen-code/",),
    reports_cost=False,
    prices={"qwen3-coder-plus": (1, 5, 0, 0)},
    housekeeping=(".qwen/settings.json",),
    outputs={
        "acp": OutputMode("--acp", "--experimental-acp", unknown_event=ACP_EVENT, exempt=EXEMPT),
        "stream-json": OutputMode(
            "--output-format=stream-json",
            "-o=stream-json",
            unknown_event={"type": "system", "subtype": "novelty", "session_id": SESSION},
            exempt=EXEMPT,
        ),
        "json": OutputMode("--output-format=json", "-o=json", output="document", exempt=EXEMPT),
        "text": OutputMode(output="text", exempt=EXEMPT),
    },
)
