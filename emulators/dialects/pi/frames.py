"""The shapes of pi's messages. Nothing here has state or does I/O."""

from __future__ import annotations

from emulators.dialects.pi.models import COSTS
from emulators.engine.events import Outcome
from emulators.toolkit import prices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from emulators.engine.events import Call, Message, Usage
    from emulators.types import Json

BLOCK_NAMES = {"text": "text", "reasoning": "thinking"}
#: The usage of a request that was never answered. It lacks two of the keys.
UNANSWERED: Json = {**dict.fromkeys(COSTS, 0), "totalTokens": 0, "cost": dict.fromkeys((*COSTS, "total"), 0)}


def present(**fields: object) -> Json:
    """The fields that are not None: JavaScript leaves out what is undefined."""
    return {key: value for key, value in fields.items() if value is not None}


def text(content: str) -> list[Json]:
    return [{"type": "text", "text": content}]


def blocks_of(content: Any, kind: str) -> list[Json]:
    """The blocks of one type in a message's content, which may come from a file or an extension."""
    blocks = text(content) if isinstance(content, str) else content if isinstance(content, list) else []
    return [block for block in blocks if isinstance(block, dict) and block.get("type") == kind]


def text_of(content: Any, separator: str = "") -> str:
    return separator.join(str(block.get("text", "")) for block in blocks_of(content, "text"))


def block(kind: str, content: str) -> Json:
    if kind == "text":
        return {"type": "text", "text": content}
    return {"type": "thinking", "thinking": content, "thinkingSignature": "c2ln"}


def tool_call(call: Call) -> Json:
    return {"type": "toolCall", "id": call.id, "name": call.name, "arguments": call.input}


def content(message: Message) -> list[Json]:
    calls = [tool_call(message.call)] if message.call else []
    return [block(one.kind, one.text) for one in message.blocks] + calls


def request(model: Json, level: str | None, now: int) -> Json:
    """An assistant message before the model has said anything."""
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


def outcome(result: Json, failed: bool | None = None) -> Outcome:
    """A tool's `result`, as the engine takes it."""
    failed = result.get("isError") is True if failed is None else failed
    final = result.get("terminate") is True
    return Outcome(text_of(result.get("content"), "\n"), failed=failed, final=final, native=result)


def success(output: str, **fields: object) -> Outcome:
    return outcome({"content": text(output), **present(**fields)})


def error(message: str, allowed: bool = True) -> Outcome:
    """What a tool that throws gives, and a call that never ran."""
    return Outcome(message, failed=True, allowed=allowed, native={"content": text(message), "details": {}})
