"""The Messages API's own events for an assistant message, which `provider_stream_event` handlers are given."""

from emulators.dialects.pi.events import PiEvents
from emulators.types import Json

STARTS: dict[str, Json] = {
    "text": {"type": "text", "text": ""},
    "thinking": {"type": "thinking", "thinking": "", "signature": ""},
    "toolcall": {"type": "tool_use", "input": {}},
}
#: The type of each kind of block's delta, and the key of its text.
DELTAS = {
    "text": ("text_delta", "text"),
    "thinking": ("thinking_delta", "thinking"),
    "toolcall": ("input_json_delta", "partial_json"),
}


def publish(events: PiEvents, message: Json, change: Json) -> None:
    """`change` is one of pi's own events for the message, or has the type "start" or "done"."""
    about = {key: message[key] for key in ("provider", "api", "model")}
    for data in _events(message, change):
        events.run_handlers("provider_stream_event", data=data, **about)


def _events(message: Json, change: Json) -> list[Json]:
    kind, _, phase = change["type"].partition("_")
    counts, index = message["usage"], change.get("contentIndex")
    usage = {"input_tokens": counts["input"], "output_tokens": counts["output"]}
    usage |= {"cache_read_input_tokens": counts["cacheRead"], "cache_creation_input_tokens": counts["cacheWrite"]}
    stop = {"stop_reason": message.get("rawStopReason"), "stop_sequence": None}
    if kind == "start":
        opened = {"id": message["responseId"], "type": "message", "role": "assistant", "model": message["model"]}
        return [{"type": "message_start", "message": {**opened, "content": [], **stop, "usage": usage}}]
    if kind == "done":
        return [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    if phase == "start":
        named = {"id": change["id"], "name": change["toolName"]} if kind == "toolcall" else {}
        return [{"type": "content_block_start", "index": index, "content_block": STARTS[kind] | named}]
    if phase == "delta":
        delta = {"type": DELTAS[kind][0], DELTAS[kind][1]: change["delta"]}
        return [{"type": "content_block_delta", "index": index, "delta": delta}]
    signature = {"type": "signature_delta", "signature": message["content"][-1].get("thinkingSignature")}
    signed = [{"type": "content_block_delta", "index": index, "delta": signature}] if kind == "thinking" else []
    return [*signed, {"type": "content_block_stop", "index": index}]
