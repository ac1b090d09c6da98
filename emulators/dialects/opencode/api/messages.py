"""A session's messages, as they follow from its events."""

from emulators.types import Json

PREFIX = "session.next."


def apply(messages: dict[str, Json], event: Json) -> None:
    """Changes the messages, which are by id and in order, as the event says."""
    kind, data = event["type"].removeprefix(PREFIX), event["data"]
    begun = {"time": {"created": data["timestamp"]}}
    if kind == "prompted":
        messages[data["messageID"]] = {"id": data["messageID"], **begun, **data["prompt"], "type": "user"}
    elif kind in ("agent.switched", "model.switched"):
        key = kind.partition(".")[0]
        messages[data["messageID"]] = {"id": data["messageID"], **begun, "type": f"{key}-switched", key: data[key]}
    elif kind == "revert.committed" and data["messageID"] in messages:
        for id in [*messages][[*messages].index(data["messageID"]) + 1 :]:
            del messages[id]
    elif kind == "step.started":
        for earlier in [one for one in messages.values() if one["type"] == "assistant"][-1:]:
            earlier["time"].setdefault("completed", data["timestamp"])
        message = {"id": data["assistantMessageID"], **begun, "type": "assistant", "content": []}
        message |= {"agent": data["agent"], "model": data["model"]}
        messages[message["id"]] = message | ({"snapshot": {"start": data["snapshot"]}} if "snapshot" in data else {})
    elif answer := messages.get(data.get("assistantMessageID")):
        _change_answer(answer, kind, data)


def _change_answer(message: Json, kind: str, data: Json) -> None:
    subject, now = kind.partition(".")[0], data["timestamp"]
    id = data.get("callID") or data.get(f"{subject}ID")
    item: Json = next((item for item in message["content"] if item["id"] == id), {})
    match kind:
        case "step.ended":
            message |= {key: data[key] for key in ("finish", "cost", "tokens")}
            message["time"]["completed"] = now
            if "snapshot" in data:
                message["snapshot"] |= {"end": data["snapshot"], "files": data["files"]}
        case "step.failed":
            message |= {"finish": "error", "error": data["error"]}
            message["time"]["completed"] = now
        case "text.started":
            message["content"].append({"type": "text", "id": id, "text": ""})
        case "reasoning.started":
            message["content"].append({"type": "reasoning", "id": id, "text": "", "time": {"created": now}})
        case "text.ended" | "reasoning.ended":
            item |= {key: data[key] for key in ("text", "providerMetadata") if key in data}
            item.get("time", {})["completed"] = now
        case "tool.input.started":
            call = {"type": "tool", "id": id, "name": data["name"], "time": {"created": now}}
            message["content"].append(call | {"state": {"status": "pending", "input": ""}})
        case "tool.called":
            item["state"] = {"status": "running", "input": data["input"], "structured": {}, "content": []}
            item["provider"], item["time"]["ran"] = data["provider"], now
        case "tool.success" | "tool.failed":
            results = ("structured", "content", "outputPaths", "error", "result")
            item["state"] |= {key: data[key] for key in results if key in data}
            item["state"]["status"], item["time"]["completed"] = "error" if "error" in data else "completed", now
