"""The small parts of the app server's notifications, and the two spellings of codex's names."""

from emulators import files, jsontext
from emulators.engine.events import Usage
from emulators.hints import Any, Callable, Json


def snake(name: str) -> str:
    """A name as rollouts and `exec` spell it."""
    return "".join([f"_{letter.lower()}" if letter.isupper() else letter for letter in name])


def camel(name: str) -> str:
    """A name as the app server spells it."""
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


def recased(value: Any, spell: Callable[[str], str]) -> Any:
    """Respells a name, or the keys of a map and of the maps in it."""
    if isinstance(value, dict):
        return {spell(key): recased(one, spell) if isinstance(one, dict) else one for key, one in value.items()}
    return spell(value)


#: The token counts, by their names on the app server and in `exec` and rollouts.
TOKENS = {
    camel(f"{kind}_tokens"): f"{kind}_tokens"
    for kind in ("total", "input", "cached_input", "cache_write_input", "output", "reasoning_output")
}
NO_TOKENS = dict.fromkeys(TOKENS, 0)
RATE_LIMITS = {
    "limitId": "codex",
    **dict.fromkeys(("limitName", "normalModelSlug", "primary", "secondary", "credits", "individualLimit")),
    **dict.fromkeys(("spendControlReached", "planType", "rateLimitReachedType")),
}
IDLE: Json = {"type": "idle"}
NOT_LOADED: Json = {"type": "notLoaded"}


def active(*flags: str) -> Json:
    return {"type": "active", "activeFlags": list(flags)}


def tokens(usage: Usage) -> dict[str, int]:
    """The usage as codex counts it: input includes both kinds of cached tokens."""
    counts = (usage.total, usage.total - usage.output, usage.cache_read, usage.cache_write, usage.output, 0)
    return dict(zip(TOKENS, counts, strict=True))


def turn(id: str, root: str | None = None) -> Json:
    return {
        "id": id,
        "clientTurnId": None,
        "rootTurnId": root or id,
        "items": [],
        "itemsView": "notLoaded",
        "status": "inProgress",
        "error": None,
        "startedAt": None,
        "completedAt": None,
        "durationMs": None,
    }


def error(message: str, info: object, details: str | None = None) -> Json:
    return {"message": message, "codexErrorInfo": info, "additionalDetails": details, "misalignment": None}


def user_input(part: Json) -> Json:
    """A part of a prompt as a rollout has it."""
    if part["type"] == "text":
        return {"type": "text", "text": part["text"], "text_elements": part.get("text_elements") or []}
    stored = {"image_url" if key == "url" else key: value for key, value in part.items() if value is not None}
    return stored | {"type": snake(part["type"])}


def message(id: str, role: str, *parts: str | Json) -> Json:
    """A message to the model."""
    content = [{"type": "input_text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"type": "message", "id": f"msg_{id}", "role": role, "content": content}


def read_state(first_turn: str | None, last_turn: str) -> Json:
    """A thread's read state. Nothing marks it as read here, and each turn makes a new revision."""
    return {"firstUnread": first_turn and {"type": "turn", "turnId": first_turn}, "revision": derived_id(last_turn)}


def derived_id(text: str) -> str:
    """A UUID that is always the same for this text."""
    digits = files.digest(jsontext.encode(text))
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"
