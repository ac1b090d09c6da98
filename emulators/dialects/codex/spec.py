"""What is known of codex without running it."""

from emulators.engine.spec import SESSION, CliSpec, OutputMode

#: What the real codex leaves in a home that it has used, starting with the folder of its sessions.
STORES = ("sessions", "auth.json", "history.jsonl", "installation_id", "state_5.sqlite")
SPEC = CliSpec(
    "0.177.3",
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
    homes={"CODEX_HOME": "codex"},
    home_overrides=("CODEX_SQLITE_HOME",),
    executable_variable="CODEX_PATH",
    one_shot=("exec", "--skip-git-repo-check"),
    reports_cost=False,
    outputs={
        "exec": OutputMode("--json", "--experimental-json", unknown_event={"type": "novelty"}),
        "app-server": OutputMode(
            "app-server", unknown_event={"method": "thread/novelty", "params": {"threadId": SESSION}, "emittedAtMs": 0}
        ),
        "exec-text": OutputMode("exec", "e", "review", output="text"),
        "text": OutputMode(output="text"),
        "terminal": OutputMode(
            output="screen",
            dialog={
                "above": ["", "  Update available · 0.177.3 → 0.999.0", ""],
                "options": ["1. Update now", "2. Skip", "3. Skip until next version"],
                "selected": 0,
                "marker": "› ",
                "below": ["", "  enter continue · esc skip"],
                "exits": 0,
            },
        ),
    },
)
