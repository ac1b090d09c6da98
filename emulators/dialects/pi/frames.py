"""The shapes of pi's messages. Nothing here has state or does I/O."""

from __future__ import annotations

from emulators.engine import prices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.engine.events import Block, Call, Message, Usage
    from emulators.types import Json

BLOCK_NAMES = {"text": "text", "reasoning": "thinking"}


def text(content: str) -> list[Json]:
    return [{"type": "text", "text": content}]


def block(block: Block) -> Json:
    if block.kind == "text":
        return {"type": "text", "text": block.text}
    return {"type": "thinking", "thinking": block.text, "thinkingSignature": "c2ln"}


def tool_call(call: Call) -> Json:
    return {"type": "toolCall", "id": call.id, "name": call.name, "arguments": call.input}


def content(message: Message) -> list[Json]:
    return [block(one) for one in message.blocks] + ([tool_call(message.call)] if message.call else [])


def usage(usage: Usage, model: str, answered: bool = True) -> Json:
    """A request that was never answered lacks two of the keys."""
    rates = prices.PRICES.get(model, prices.FREE)
    names = ("input", "output", "cacheRead", "cacheWrite")
    cost: Json = dict(zip(names, prices.itemised(usage, rates), strict=True)) | {"total": prices.cost(usage, rates)}
    counts: Json = dict(zip(names, (usage.input, usage.output, usage.cache_read, usage.cache_write), strict=True))
    if not answered:
        return counts | {"totalTokens": 0, "cost": cost}
    return counts | {"totalTokens": usage.total, "cost": cost | {"totalFromProvider": False}, "cacheWrite1h": 0}
