"""The shapes of opencode's sessions, messages and parts."""

from emulators.engine.events import Usage
from emulators.hints import Json
from emulators.state import secrets

TITLE_LENGTH = 50


def no_tokens() -> Json:
    return {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}}


def tokens(usage: Usage) -> Json:
    cache = {"write": usage.cache_write, "read": usage.cache_read}
    return {"total": usage.total, "input": usage.input, "output": usage.output, "reasoning": 0, "cache": cache}


def add_step(session: Json, step: Json, times: int = 1) -> None:
    """Adds a `step-finish` part to its session's sums."""
    session["cost"] += times * step["cost"]
    for name in ("input", "output"):
        session["tokens"][name] += times * step["tokens"][name]
    for name in ("read", "write"):
        session["tokens"]["cache"][name] += times * step["tokens"]["cache"][name]


def assistant(id: str, user: Json, cwd: str, root: str, now: int) -> Json:
    model = user["model"]
    return {
        "id": id,
        "parentID": user["id"],
        "role": "assistant",
        "mode": user["agent"],
        "agent": user["agent"],
        **({"variant": model["variant"]} if "variant" in model else {}),
        "path": {"cwd": cwd, "root": root},
        "cost": 0,
        "tokens": no_tokens(),
        "modelID": model["modelID"],
        "providerID": model["providerID"],
        "time": {"created": now},
        "sessionID": user["sessionID"],
    }


def error(name: str, message: str, **data: object) -> Json:
    return {"name": name, "data": {"message": message, **data}}


def title(text: str) -> str:
    secrets.notice(text)
    return text[:TITLE_LENGTH] + ("..." if len(text) > TITLE_LENGTH else "")


def prompt_text(parts: list[Json]) -> str:
    """The prompt in a user message: its texts, without those that opencode added."""
    return "\n".join(
        part["text"] for part in parts if part["type"] == "text" and not (part.get("synthetic") or part.get("ignored"))
    )


def indented(value: object) -> str:
    import json

    return json.dumps(value, indent=2, ensure_ascii=False)
