"""Converts a turn's items from the rollout's format, in which they are made, to the app server's."""

from emulators.dialects.codex.frames import camel
from emulators.hints import Json


def shown(item: Json) -> Json:
    """Returns the item as the app server shows it. Raises KeyError for a type that is not emulated."""
    return {"type": item["type"][0].lower() + item["type"][1:], **_fields(item)}


def duration(milliseconds: int) -> Json:
    return {"secs": milliseconds // 1000, "nanos": milliseconds % 1000 * 1_000_000}


def _milliseconds(item: Json) -> int | None:
    took = item.get("duration")
    return int(took["secs"] * 1000 + took["nanos"] // 1_000_000) if took else item.get("duration_ms")


def _fields(item: Json) -> Json:
    match item["type"]:
        case "UserMessage":
            return {"id": item["id"], "clientId": item.get("client_id"), "content": [*map(_input, item["content"])]}
        case "ImageView":
            return {"id": item["id"], "path": item["path"].removeprefix("file://")}
        case "AgentMessage":
            own = {"id": item["id"], "text": item["content"][0]["text"], "phase": item.get("phase")}
            return {"moderation": None, **own, "memoryCitation": None, "delivery": None, "questions": None}
        case "Reasoning":
            return {"id": item["id"], "summary": item["summary_text"], "content": []}
        case "FileChange":
            from emulators.dialects.codex import diffs

            return {"id": item["id"], "changes": diffs.shown(item["changes"]), "status": camel(item["status"])}
        case "EnteredReviewMode":
            return {"id": item["id"], "review": item["user_facing_hint"]}
        case "ExitedReviewMode":
            return {"id": item["id"], "review": _review(item.get("review_output") or {})}
        case "DynamicToolCall":
            call = {key: item.get(key) for key in ("id", "namespace", "tool", "arguments")}
            result = {"contentItems": item.get("content_items"), "success": item.get("success")}
            return {**call, "status": camel(item["status"]), **result, "durationMs": _milliseconds(item)}
        case "SubAgentActivity" | "HookPrompt" | "ContextCompaction":
            return {camel(key): value for key, value in item.items() if key != "type"}
    convert = {"CommandExecution": _command, "McpToolCall": _mcp_call, "CollabAgentToolCall": _agent_call}
    return convert[item["type"]](item)


def _input(part: Json) -> Json:
    if part["type"] == "local_image":
        return {"detail": None} | part | {"type": "localImage"}
    if "image_url" in part:
        return {"type": "image", "detail": part.get("detail"), "url": part["image_url"]}
    return part


def _review(output: Json) -> str:
    findings = output.get("findings", ())
    parts = [output.get("overall_explanation", "").strip()]
    parts += ["Full review comments:" if len(findings) > 1 else "Review comment:"] if findings else []
    for finding in findings:
        place = "{absolute_file_path}:{line_range[start]}-{line_range[end]}".format_map(finding["code_location"])
        parts.append("\n  ".join([f"- {finding['title']} — {place}", *finding["body"].splitlines()]))
    return "\n\n".join(filter(None, parts)) or "Reviewer failed to output a response."


def _command(item: Json) -> Json:
    from emulators.dialects.codex import actions

    cwd = item["cwd"].removeprefix("file://")
    return {
        "id": item["id"],
        "pluginId": None,
        "scriptPath": None,
        "command": actions.join(item["command"]),
        "cwd": cwd,
        "processId": item.get("process_id"),
        "source": camel(item["source"]),
        "status": camel(item["status"]),
        "commandActions": actions.shown(item["parsed_cmd"], cwd),
        "aggregatedOutput": item.get("aggregated_output") or None,
        "exitCode": item.get("exit_code"),
        "durationMs": _milliseconds(item),
    }


def _mcp_call(item: Json) -> Json:
    result = item.get("result")
    return {
        "id": item["id"],
        "server": item["server"],
        "environmentId": "local" if item.get("pluginId") else None,
        "tool": item["tool"],
        "status": camel(item["status"]),
        "arguments": item["arguments"],
        "appContext": None,
        "mcpAppUi": None,
        "pluginId": item.get("pluginId"),
        "readOnlyHint": item.get("readOnlyHint"),
        "result": result and {key: result.get(key) for key in ("content", "structuredContent", "_meta")},
        "error": item.get("error"),
        "durationMs": _milliseconds(item),
    }


def _agent_call(item: Json) -> Json:
    states = {}
    for id, state in item["agents_states"].items():
        ((status, message),) = state.items() if isinstance(state, dict) else ((state, None),)
        states[id] = {"status": camel(status), "message": message}
    keys = ("sender_thread_id", "receiver_thread_ids", "prompt", "model", "reasoning_effort")
    call = {"id": item["id"], "tool": camel(item["tool"]), "status": camel(item["status"])}
    return call | {camel(key): item.get(key) for key in keys} | {"agentsStates": states}
