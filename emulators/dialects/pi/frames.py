"""The shapes of pi's messages. Nothing here has state or does I/O."""

from emulators.engine.events import ToolOutcome, Usage
from emulators.hints import Any, Json
from emulators.toolkit import prices

COSTS = ("input", "output", "cacheRead", "cacheWrite")
CUSTOM_KEYS = ("customType", "content", "display", "details")
#: By the engine's kind of block. Each has its text under the key that its `type` names.
EMPTY_BLOCKS = {
    "text": {"type": "text", "text": ""},
    "reasoning": {"type": "thinking", "thinking": "", "thinkingSignature": "c2ln"},
}
#: The usage of a request that was never answered. It lacks two of the keys.
UNANSWERED: Json = {**dict.fromkeys(COSTS, 0), "totalTokens": 0, "cost": dict.fromkeys((*COSTS, "total"), 0)}


def present(**fields: object) -> Json:
    """Returns the fields that are not None, as JavaScript leaves out what is undefined."""
    return {key: value for key, value in fields.items() if value is not None}


def pick(source: Json, *keys: str) -> Json:
    return {key: source[key] for key in keys if key in source}


def text(content: str) -> list[Json]:
    return [{"type": "text", "text": content}]


def blocks_of(content: Any, kind: str) -> list[Json]:
    """Returns the blocks of one type in a message's content, which may come from a file or an extension."""
    blocks = text(content) if isinstance(content, str) else content if isinstance(content, list) else []
    return [block for block in blocks if isinstance(block, dict) and block.get("type") == kind]


def text_of(content: Any, separator: str = "") -> str:
    return separator.join(str(block.get("text", "")) for block in blocks_of(content, "text"))


def custom(given: Json, now: int) -> Json:
    """Returns the message for an extension's `sendMessage`."""
    return {"role": "custom", "content": [], **pick(given, *CUSTOM_KEYS), "timestamp": now}


def request(model: Json, level: str | None, now: int) -> Json:
    """Returns an assistant message as it is before the model has said anything."""
    message = {"role": "assistant", "content": [], "api": model["api"], "provider": model["provider"]}
    message |= {"model": model["id"], "usage": UNANSWERED, "stopReason": "pending", "timestamp": now}
    if level != "off" and model.get("compat", {}).get("supportsMidConvoEffort"):
        message["providerThinkingLevel"] = "low" if level == "minimal" else level
    return message


def usage(usage: Usage, model: Json) -> Json:
    table = model["cost"]
    for tier in table.get("tiers", ()):
        if usage.total - usage.output > tier["inputTokensAbove"]:
            table = tier
    rates = table["input"], table["output"], table["cacheRead"], table["cacheWrite"]
    cost: Json = dict(zip(COSTS, [dollars or 0 for dollars in prices.itemised(usage, rates)], strict=True))
    cost |= {"total": sum(cost.values()) if usage.cost is None else usage.cost, "totalFromProvider": False}
    counts = {"input": usage.input, "output": usage.output, "cacheRead": usage.cache_read}
    return {**counts, "cacheWrite": usage.cache_write, "totalTokens": usage.total, "cost": cost, "cacheWrite1h": 0}


def outcome(result: Json, failed: bool | None = None) -> ToolOutcome:
    """Converts a tool's `result` for the engine."""
    failed = result.get("isError") is True if failed is None else failed
    final = result.get("terminate") is True
    return ToolOutcome(text_of(result.get("content"), "\n"), failed=failed, final=final, native=result)


def success(output: str, **fields: object) -> ToolOutcome:
    return outcome({"content": text(output), **present(**fields)})


def error(message: str, allowed: bool = True) -> ToolOutcome:
    """Returns the outcome of a tool that throws, or of a call that never ran."""
    return ToolOutcome(message, failed=True, allowed=allowed, native={"content": text(message), "details": {}})
