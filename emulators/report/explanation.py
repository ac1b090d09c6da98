"""The verdict on one call or prompt, and the rule and hooks that led to it."""

import json

from emulators.report.text import escaped
from emulators.report.transcript import Line
from emulators.state.events import Event
from emulators.types import Json

HOOK_KEYS = ("hook", "decision", "reason", "command", "input", "status", "stdout", "stderr", "problem")


def of(events: list[Event], kind: str) -> Json | None:
    """`kind` is "prompt" or a tool step's. None if the run never came to a verdict."""
    hooks: list[Json] = []
    for event in events:
        if event["event"] == "hook":
            hooks.append({key: event.get(key) for key in HOOK_KEYS})
        elif event["event"] == "prompt" and kind == "prompt":
            return _answer(True, "", hooks)
        elif event["event"] == "tool" and event["allowed"] is not None:
            call = {"tool": event["name"], "input": event["input"]}
            rule = {"rule": event.get("rule"), "rule_source": event.get("rule_source") or None}
            return _answer(event["allowed"], event.get("reason", ""), hooks) | call | rule
    blocking = [hook for hook in hooks if hook["decision"] in ("deny", "block", "defer")]
    return _answer(False, blocking[-1]["reason"], hooks) if blocking else None


def _answer(allowed: bool, reason: str, hooks: list[Json]) -> Json:
    return {"allowed": allowed, "reason": reason, "rule": None, "rule_source": None, "hooks": hooks}


def text(answer: Json) -> str:
    lines: list[object] = ["allowed" if answer["allowed"] else "refused"]
    facts = {
        "call": "tool" in answer and f"{answer['tool']}: {json.dumps(answer['input'], ensure_ascii=False)}",
        "reason": answer["reason"],
        "rule": ", in ".join(filter(None, (answer["rule"], answer["rule_source"]))),
        "hooks": not answer["hooks"] and "none ran",
    }
    lines += [Line(label, fact) for label, fact in facts.items() if fact]
    for hook in answer["hooks"]:
        lines += ["", escaped(f"{hook['hook']} hook: {hook['decision']}")]
        for key in ("command", "problem", "reason", "input", "status", "stdout", "stderr"):
            if (value := hook[key]) not in (None, ""):
                lines.append(Line(key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)))
    return "\n".join(map(str, lines))
