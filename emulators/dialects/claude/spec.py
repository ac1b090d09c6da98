"""What is known of claude without running it."""

from emulators.engine.spec import SESSION, CliSpec, OutputMode

#: What the real CLI leaves in a home that it has used.
STORES = ("projects", ".credentials.json", ".claude.json", "history.jsonl")
SPEC = CliSpec(
    "2.1.358",
    model="claude-sonnet-4-6",
    modes=("--print", "--output-format json", "--output-format stream-json", "--input-format stream-json"),
    features=(
        *("resume", "fork", "steering", "interrupt", "schema", "permissions"),
        *("hooks", "ask", "subagents", "mcp", "goals"),
    ),
    homes={"CLAUDE_CONFIG_DIR": "claude"},
    executable_variable="CLAUDE_CODE_EXECUTABLE",
    one_shot=("-p",),
    outputs={
        "stream-json": OutputMode(
            "--output-format=stream-json",
            unknown_event={"type": "novelty", "session_id": SESSION, "uuid": "00000000-0000-4000-8000-000000000000"},
            exempt=("line-separator",),  # it escapes U+2028
        ),
        "document": OutputMode("--output-format=json", output="document"),
        "print": OutputMode("-p", "--print", output="text"),
        "text": OutputMode(output="text"),
        "terminal": OutputMode(
            output="screen",
            dialog={
                "above": ["─" * 1000, "  Do you want to use this API key?", ""],
                "options": ["Yes", "No (recommended)"],
                "selected": 1,
                "marker": "  ❯ ",
                "below": ["", "  enter to confirm · esc to cancel"],
            },
        ),
    },
)
