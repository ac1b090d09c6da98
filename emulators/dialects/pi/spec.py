"""What is known of pi without running it."""

from emulators.engine.spec import CliSpec, OutputMode

#: What the real pi leaves in a home that it has used.
STORES = ("sessions", "auth.json")
SPEC = CliSpec(
    "1.10.0",
    model="anthropic/claude-sonnet-4-6",
    modes=("--print", "--mode json", "--mode rpc"),
    features=("resume", "fork", "steering", "interrupt", "hooks", "mcp"),
    skips=("ask", "subagent", "plan", "background"),
    homes={"PI_CODING_AGENT_DIR": "pi"},
    home_overrides=("PI_CODING_AGENT_SESSION_DIR",),
    executable_variable="PI_ACP_PI_COMMAND",
    one_shot=("-p",),
    outputs={
        "json": OutputMode("--mode=json", "--mode=rpc", unknown_event={"type": "novelty"}),
        "text": OutputMode(output="text"),
    },
)
