"""Draws hooks for `make differential`: their events, matchers, options, replies and trust."""

import json
from random import Random
from shlex import quote

from emulators.dialects.codex.hook_config import CodexHook
from emulators.types import Json

EVENTS = ["PreToolUse"] * 12 + ["PermissionRequest"] * 6 + ["PostToolUse"] * 4 + ["UserPromptSubmit", "SessionStart"]
MATCHERS = [
    *[None, "Bash"] * 5,
    *("", "*", ".*", "^Bash$", "bash", "Bash|apply_patch", "Edit|Write", "apply_patch", "exec_command", "shell", "Ba"),
    *("Ba.", "Bash, Edit", "Bash | Edit", "Bash(git *)", "Bash(", "(?i)bash", "^(?!Read)", "mcp__.*", "*Bash"),
]
OPTIONS: list[Json] = [
    *[{}] * 12,
    *[{"onFailure": "block"}] * 4,
    *({"onFailure": "continue"}, {"async": True}, {"async": True, "onFailure": "block"}, {"statusMessage": "Checking"}),
    *({"timeout": 30}, {"timeout": "30"}, {"timeout": 2.5}, {"timeoutSec": 5}, {"if": "Bash(git *)"}, {"once": True}),
    *({"type": "prompt", "prompt": "Is it safe?"}, {"type": "http"}, {"additionalContextLimit": 10}),
]
#: What a payload must hold for the hook to reply.
WORDS = ["", "", "", "git", "rm ", "echo", "cat", "touch", "Patch", ".txt"]
SCRIPTS = [
    *["echo forbidden >&2; exit 2"] * 4,
    *("exit 2", "echo forbidden; exit 2", "echo broken >&2; exit 1", "no-such-program", "echo fine", "echo '[x] no'"),
    *("echo '{'", "echo '{}'; echo '{}'", "[[ a == a ]] && echo no >&2 && exit 2", "echo null"),
]
TOP_FIELDS: list[Json] = [
    *[{}] * 14,
    *({"systemMessage": "Noted."}, {"continue": True}, {"continue": False}, {"continue": False, "stopReason": "Stop."}),
    *({"suppressOutput": True}, {"suppressOutput": False}, {"reason": "No."}, {"reason": None}, {"ok": False}),
    *({"decision": "block"}, {"decision": "approve"}, {"decision": "deny", "reason": "No."}),
    *[{"decision": "block", "reason": "No."}] * 3,
]
SPECIFIC: dict[str, list[Json]] = {
    "PreToolUse": [
        *[{"permissionDecision": "deny", "permissionDecisionReason": "No."}] * 5,
        *({"permissionDecision": decision} for decision in ("allow", "deny", "ask", "defer")),
        {"permissionDecision": "ask", "permissionDecisionReason": "Sure?"},
        {"permissionDecision": "deny", "permissionDecisionReason": " "},
        {"permissionDecision": "allow", "updatedInput": {"command": "echo rewritten"}},
        {"permissionDecision": "allow", "updatedInput": {"cmd": "echo rewritten"}},
        {"updatedInput": {"command": "echo rewritten"}},
        {"additionalContext": "Careful."},
    ],
    "PermissionRequest": [
        *[{"decision": {"behavior": "allow"}}, {"decision": {"behavior": "deny", "message": "No."}}] * 3,
        *({"decision": {"behavior": behavior}} for behavior in ("deny", "ask")),
        {"decision": {"behavior": "deny", "interrupt": True}},
        {"decision": {"behavior": "allow", "updatedInput": {"command": "true"}}},
        {"permissionDecision": "deny"},
    ],
    "PostToolUse": [{"additionalContext": "Careful."}, {"updatedMCPToolOutput": "x"}, {}],
    "UserPromptSubmit": [{"additionalContext": "Careful."}, {"permissionDecision": "deny"}],
    "SessionStart": [{"additionalContext": "Careful."}],
}


def draw(random: Random) -> list[Json]:
    """Some hooks, and then an option that trusts all of them, some, or none."""
    folder = random.choice(["$config", "$config", "$work/.codex"])
    groups = [(event, _group(random, event)) for event in random.choices(EVENTS, k=random.randint(1, 4))]
    options: list[Json] = [{"files": {f"{folder}/hooks.json": {"hooks": {event: [one]}}}} for event, one in groups]
    if random.random() < 0.65:
        return [*options, {"flags": [{"thread": {"config": {"bypass_hook_trust": True}}}]}]
    states = []
    for index, (event, group) in enumerate(groups):
        place = f"{[earlier for earlier, _ in groups[:index]].count(event)}:0"
        handler = {"async": False, "timeout": 600} | group["hooks"][0]
        hook = CodexHook(event, group.get("matcher"), handler, f"{folder}/hooks.json", "user", place)
        trusted = f'trusted_hash = "{hook.hash}"'
        state = random.choice([*[trusted] * 5, f"{trusted}, enabled = false", 'trusted_hash = "sha256:0"', ""])
        states.append(f'"{hook.key}" = {{{state}}}')
    return [*options, {"flags": ["-c", f"hooks.state={{{', '.join(states)}}}"]}]


def _group(random: Random, event: str) -> Json:
    script = random.choice(SCRIPTS) if random.random() < 0.35 else f"echo {quote(json.dumps(_output(random, event)))}"
    word = quote(f'"tool_input":[^}}]*{random.choice(WORDS)}') if "Tool" in event or "Request" in event else "."
    handler = {"type": "command", "command": f"grep -q {word} || exit 0; {script}", **random.choice(OPTIONS)}
    matcher = random.choice(MATCHERS)
    return {"hooks": [handler]} | ({} if matcher is None else {"matcher": matcher})


def _output(random: Random, event: str) -> Json:
    if random.random() < 0.2:
        return random.choice([fields for fields in TOP_FIELDS if fields])
    name = random.choice([*[{"hookEventName": event}] * 10, {}, {"hookEventName": "Stop"}, {"hookEventName": "Other"}])
    return random.choice(TOP_FIELDS) | {"hookSpecificOutput": name | random.choice(SPECIFIC[event])}
