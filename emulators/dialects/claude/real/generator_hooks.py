"""The options of a generated case that concern hooks: what they answer, to which calls, and where they come from."""

import json
import shlex
from random import Random

from emulators.dialects.claude.real.generator_settings import place
from emulators.types import Json

MATCHERS = (
    *(None, None, "", "*", "Bash", "Bash", "Bash", "Write|Edit", "Edit|Write|MultiEdit", "Read", "Read, Grep", ".*"),
    *("bash", "Bash(git *)", "mcp__calc", "mcp__.*", "mcp__calc__add", "^(Read|Write)$", "Bash|Read|Write|Edit"),
)
CONDITIONS = (
    *("Bash", "Bash(git *)", "Bash(rm *)", "Bash(cat:*)", "Bash(git status)", "Bash(*.txt*)", "Bash(ls*)"),
    "Bash(echo *)",
    *("Edit(*.txt)", "Write(src/**)", "Read(.env)", "Read(**/*.py)", "Edit|Write", "mcp__calc__add", "mcp__calc"),
)
#: A hook may answer only if its payload has one of these.
TRIGGERS = ("git", "rm ", ".env", "src/", "a.txt", "secrets", "file_path", "|", "touch")
INPUTS: tuple[Json, ...] = (
    {"command": "echo replaced"},
    {"command": "touch replaced.txt", "description": "Replaced"},
    {"command": "cat .env"},
    {"file_path": "$work/b.txt"},
    {"file_path": "$work/replaced.txt", "content": "replaced"},
)
#: What users print by mistake.
MISTAKES: tuple[Json | str, ...] = (
    {"permissionDecision": "deny"},
    {"hookSpecificOutput": {"permissionDecision": "deny"}},
    {"hookSpecificOutput": {"hookEventName": "PostToolUse", "permissionDecision": "deny"}},
    {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "block"}},
    {"decision": "deny", "reason": "No."},
    {"decision": "allow"},
    {"decision": "block", "reason": None},
    {"continue": True, "decision": None},
    "{decision: block}",
    '{"decision": "block"',
    "Checked.",
)


def draw(random: Random) -> list[Json]:
    """Hooks run at once, so no two of a case both give words or an input: the later to end would count."""
    if random.random() < 0.5:
        return []
    events = ["PreToolUse"] if random.random() < 0.85 else []
    events += ["PermissionRequest"] if random.random() < 0.35 else []
    groups = [(event, _group(random, _handler(random, _answer(random, event)))) for event in events]
    for decision in random.sample(("allow", "ask", "none"), random.choice((0, 0, 1, 2))):
        output = _specific("PreToolUse", {} if decision == "none" else {"permissionDecision": decision})
        if decision != "ask" or "ask" not in json.dumps(groups):
            groups.append(("PreToolUse", _group(random, _handler(random, _printing(output)))))
    return [_placed(random, index, {event: [group]}) for index, (event, group) in enumerate(groups)]


def _placed(random: Random, index: int, hooks: Json) -> Json:
    chance = random.random()
    if chance < 0.15:
        folder = f"$root/plugin{index}"
        return {"files": {f"{folder}/hooks/hooks.json": {"hooks": hooks}}, "flags": ["--plugin-dir", folder]}
    if chance < 0.25 and index == 0:
        text = f"---\nname: guarded\ndescription: Guarded.\nhooks: {json.dumps(hooks)}\n---\nTake care.\n"
        path = random.choice((".claude/agents/guarded.md", "$config/agents/guarded.md"))
        return {"files": {path: text}, "flags": ["--agent", "guarded"]}
    return place(random, {"hooks": hooks})


def _group(random: Random, handler: Json) -> Json:
    matcher = random.choice(MATCHERS)
    return {"hooks": [handler]} | ({} if matcher is None else {"matcher": matcher})


def _handler(random: Random, command: str) -> Json:
    if random.random() < 0.6:
        command = f"sed 's/.*\"tool_input\"//' | grep -qF {shlex.quote(random.choice(TRIGGERS))} || exit 0; {command}"
    else:  # the real CLI now and then drops the answer of a hook that has not read its input
        command = f"cat > /dev/null; {command}"
    handler: Json = {"type": "command", "command": command}
    chances: list[tuple[float, Json]] = [
        (0.25, {"if": random.choice(CONDITIONS)}),
        (0.15, {"onFailure": random.choice(("block", "block", "continue"))}),
        (0.1, {"command": "sh", "args": ["-c", command]}),
        (0.2, {"timeout": random.choice((30, 30, 30, 60, 5000, "30", 0))}),
        (0.06, {"async": random.random() < 0.8}),
        (0.05, {"once": True}),
    ]
    for chance, fields in chances:
        if random.random() < chance:
            handler |= fields
    return handler


def _answer(random: Random, event: str) -> str:
    """A shell command that answers."""
    chance, status = random.random(), random.choice((0, 0, 0, 0, 0, 0, 1, 2))
    if chance < 0.2:
        return random.choice(("echo Refused. >&2; exit 2", "exit 2", "echo Broken. >&2; exit 1", "./absent.sh"))
    if chance < 0.35:
        return _printing(random.choice(MISTAKES), status)
    output = _decision(random) if event == "PreToolUse" else _permission(random)
    noise = random.choice(("",) * 12 + ("echo Checking; ", "echo; ", "echo Checking >&2; "))
    return noise + _printing(output, status)


def _decision(random: Random) -> Json:
    if random.random() < 0.15:
        return {"decision": random.choice(("approve", "block")), "reason": "By policy."}
    decision = random.choice(("allow", "allow", "allow", "deny", "deny", "ask", "ask", None))
    fields: Json = {"permissionDecision": decision} if decision else {}
    if random.random() < 0.7:
        fields["permissionDecisionReason"] = "By policy."
    if random.random() < 0.25:
        fields["updatedInput"] = random.choice(INPUTS)
    return _specific("PreToolUse", fields)


def _permission(random: Random) -> Json:
    rules = [{"toolName": random.choice(("Bash", "Edit", "Read"))}]
    update = {
        "type": "addRules",
        "rules": rules,
        "behavior": random.choice(("allow", "deny")),
        "destination": "session",
    }
    decisions = (
        *({"behavior": "allow"}, {"behavior": "allow"}, {"behavior": "deny"}),
        {"behavior": "deny", "message": "Never."},
        {"behavior": "allow", "updatedInput": random.choice(INPUTS)},
        {"behavior": "allow", "updatedPermissions": [update]},
    )
    return _specific("PermissionRequest", {"decision": random.choice(decisions)})


def _specific(event: str, fields: Json) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def _printing(output: Json | str, status: int = 0) -> str:
    text = output if isinstance(output, str) else json.dumps(output)
    return f"echo {shlex.quote(text)}" + (f"; exit {status}" if status else "")
