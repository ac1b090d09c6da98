"""What is known of grok without running it."""

from emulators.engine.spec import SESSION, CliSpec, OutputMode

#: What the real grok leaves in a home that it has used.
STORES = ("sessions", "auth.json")
STREAMS = ("--output-format=streaming-json", "--output-format=streaming-messages-json")
UNKNOWN_NOTIFICATION = {"jsonrpc": "2.0", "method": "_x.ai/novelty", "params": {"sessionId": SESSION}}
SPEC = CliSpec(
    "1.0.41",
    model="grok-4.6",
    modes=("--single", "--output-format json|streaming-json|streaming-messages-json", "agent stdio"),
    features=("resume", "fork", "interrupt", "schema", "permissions", "ask", "hooks", "mcp"),
    skips=("subagent", "background"),
    homes={"GROK_HOME": "grok"},
    one_shot=("--prompt-file", "/dev/stdin"),
    installed_in=("/node_modules/@xai-official/grok/", "/.grok/"),
    reports_cost=False,
    prices={"grok-4.6": (2, 6, 0.5, 0), "grok-4.5": (2, 6, 0.3, 0)},
    outputs={
        "acp": OutputMode("stdio", unknown_event=UNKNOWN_NOTIFICATION),
        "stream": OutputMode(*STREAMS, unknown_event={"type": "novelty"}, exempt=("retry-notice",)),
        "json": OutputMode("--output-format=json", "--json-schema", output="document", exempt=("retry-notice",)),
        "text": OutputMode(output="text", exempt=("retry-notice",)),
    },
)
