"""The shapes of claude's messages, and of its `init` and `result` frames."""

from emulators import jsontext
from emulators.dialects.claude import models
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.usage import TurnRecord
from emulators.engine.events import Message, Turn, Usage
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.runtime.ids import is_uuid

#: Only what is emulated is announced, since clients use whatever they find here. Each command has its other fields.
COMMANDS: dict[str, Json] = {
    "compact": {"argumentHint": "<instructions>", "hostLineRunsOwn": True},
    "clear": {"argumentHint": "[name]", "aliases": ["reset", "new"]},
    "goal": {"argumentHint": ""},
}
CAPABILITIES = ("interrupt_receipt_v1", "interrupt_cancel_queued_v1", "msg_lifecycle_v1")
PLUGINS = ({"name": "cc-plugin-agents-md", "path": "builtin", "source": "cc-plugin-agents-md@builtin"},)
TIMINGS = ("ttft_ms", "ttft_stream_ms", "time_to_request_ms", "first_content_frame_ms")
USAGE_DETAILS: Json = {
    "output_tokens_details": {"thinking_tokens": 0},
    "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    "service_tier": "standard",
    "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 0},
    "inference_geo": "",
    "iterations": [],
    "speed": "standard",
    "fallback_credit": None,
}


def text(words: str) -> list[Json]:
    return [{"type": "text", "text": words}]


def text_of(content: object) -> str:
    """The text of a user message's content, which is a string or blocks."""
    if isinstance(content, list):
        blocks = (block for block in content if isinstance(block, dict) and block.get("type") == "text")
        return "\n".join(str(block.get("text", "")) for block in blocks)
    return content if isinstance(content, str) else ""


def result_text(message: Message) -> str:
    """A model message's text. Adjacent text blocks are joined, and a thinking block starts a new paragraph."""
    paragraphs = [""]
    for block in message.blocks:
        if block.kind == "text":
            paragraphs[-1] += block.text
        else:
            paragraphs.append("")
    return "\n\n".join(filter(None, paragraphs))


def tokens(counted: Usage) -> Json:
    cached = {"cache_read_input_tokens": counted.cache_read, "cache_creation_input_tokens": counted.cache_write}
    return {"input_tokens": counted.input, "output_tokens": counted.output, **cached}


def usage(counted: Usage) -> Json:
    return tokens(counted) | USAGE_DETAILS


def message(id: str, model: str, counted: Usage) -> Json:
    """A model message as it starts: no content yet, and at most one token written."""
    empty: Json = {"content": [], "stop_reason": None, "stop_sequence": None}
    so_far = tokens(counted) | {"output_tokens": min(1, counted.output)}
    return {"id": id, "type": "message", "role": "assistant", "model": model, **empty, "usage": so_far}


def synthetic(id: str, words: str) -> Json:
    """An assistant message that the CLI itself has written."""
    unknown = dict.fromkeys(("output_tokens_details", "service_tier", "inference_geo", "iterations", "speed"))
    return {
        **message(id, "<synthetic>", Usage()),
        **dict.fromkeys(("diagnostics", "container", "stop_details", "context_management")),
        "stop_reason": "end_turn",
        "content": text(words),
        "usage": usage(Usage()) | unknown,
    }


def fast_mode(app: ClaudeApp, model: str) -> Json:
    if app.settings.get("fastMode"):
        return {"fast_mode_state": "on" if model in models.FAST else "off"}
    return {"fast_mode_state": "off", "fast_mode_disabled_reason": "sdk_opt_in_required"}


def commands(app: ClaudeApp) -> dict[str, Json]:
    """The slash commands, by name and in claude's order, as the answer to `initialize` has them."""
    own = {name: {"name": name, "description": name, **more, "builtin": True} for name, more in COMMANDS.items()}
    skills = [skill for skill in app.skills.values() if skill.is_on("user-invocable", True)]
    listed = {skill.name: skill.listed() for skill in skills if not skill.plugin} | {"compact": own["compact"]}
    return listed | {skill.name: skill.listed() for skill in skills} | own | (app.mcp.commands() if app.mcp else {})


def agents(app: ClaudeApp) -> list[Json]:
    """The agent types, as the answer to `initialize` has them."""
    return [
        {"name": name, "description": agent.get("description", name)}
        | ({"model": agent["model"]} if "model" in agent else {})
        for name, agent in app.agents.items()
    ]


def init(app: ClaudeApp, model: str, tools: list[str], project: str) -> Json:
    names = list(commands(app))
    return {
        "cwd": app.workspace.cwd,
        "tools": ["Task" if name == "Agent" else name for name in tools],  # listed by its old name
        "mcp_servers": app.mcp.summary() if app.mcp else (),
        "model": model,
        "permissionMode": app.mode,
        "slash_commands": () if "--disable-slash-commands" in app.arguments else names,
        **({} if "--disable-slash-commands" in app.arguments else {"terminal_slash_commands": ()}),
        "apiKeySource": "ANTHROPIC_API_KEY" if app.process.logged_in else "none",
        "claude_code_version": app.version,
        "output_style": app.settings.get("outputStyle", "default"),
        "agents": list(app.agents),
        "skills": [name for name in names if name in app.skills and app.skills[name].folder],
        "plugins": [*app.plugins, *PLUGINS],
        **({"plugin_errors": app.plugin_errors} if app.plugin_errors else {}),
        **({"plugin_warnings": app.plugin_warnings} if app.plugin_warnings else {}),
        "capabilities": CAPABILITIES,
        **({"memory_paths": {"auto": f"{project}/memory/"}} if app.has_memory else {}),
        **({"auto_mode_off_by": "auto_mode_settings"} if app.is_disabled("auto") else {}),
        **({"mcp_server_errors": app.mcp.skipped} if app.mcp and app.mcp.skipped else {}),
        "original_cwd": app.workspace.root,
        "additional_directories": app.workspace.listed,
        **({} if "--bare" in app.arguments else {"messaging_socket_path": ""}),
        "per_turn_effort_active": models.traits(model).per_turn,
        "view_mode": "default",
        **fast_mode(app, model),
        **dict.fromkeys(("analytics_disabled", "product_feedback_disabled"), True),
        **dict.fromkeys(("served_by_anthropic", "sandbox_enabled"), False),
        **dict.fromkeys(("ultrathink_available", "ultrathink_typed_raises"), False),
    }


def denials(record: TurnRecord) -> list[Json]:
    return [
        {"tool_name": "Task" if it.name == "Agent" else it.name, "tool_use_id": it.id, "tool_input": it.input}
        for it in record.denied
    ]


def base_result(app: ClaudeApp, session_id: str) -> Json:
    """The fields that every result has, even that of a start that failed."""
    record, totals = app.turn, app.totals
    took = app.process.ids.now() - record.began
    return {
        "type": "result",
        "subtype": "success",
        "is_error": False,
        "duration_ms": took,
        "duration_api_ms": took if record.first_message else 0,
        "num_turns": record.num_turns,
        "stop_reason": record.stop_reason,
        "session_id": session_id,
        "total_cost_usd": totals.cost,
        "usage": usage(record.usage),
        "modelUsage": totals.report(totals.by_model),
        "permission_denials": denials(record),
        "uuid": app.process.ids.uuid4(),
        "result_index": totals.results,
    }


def result(app: ClaudeApp, model: str, turn: Turn) -> Json:
    record, totals = app.turn, app.totals
    frame = base_result(app, app.client.session_id) | fast_mode(app, model) | record.prompt_ids()
    frame |= {"subagent_stats": totals.subagents, "safety_stops": totals.safety_stops, "queued_turn_count": 0}
    if app.client.streams:
        frame["model_usage_since_last_result"] = totals.report(totals.since_last_result)
    if record.num_turns and "errors" not in record.ending:
        frame |= _success(app, turn)
    if record.num_turns and "--include-partial-messages" in app.arguments:
        frame["begun_message_ids"] = record.message_ids
    return frame | record.ending


def _success(app: ClaudeApp, turn: Turn) -> Json:
    record = app.turn
    fields: Json = {"terminal_reason": "completed", "api_error_status": None, "result": result_text(turn.messages[-1])}
    if record.displayed is not None and fields["result"] and not turn.failure:
        fields["result"] = record.displayed
    if turn.reason == "tool_deferred":
        del fields["api_error_status"]
    if record.answer:
        fields |= {"result": jsontext.dumps(record.answer.input), "structured_output": record.answer.input}
    if record.first_message and not turn.failure and turn.reason != "tool_deferred":
        moment, counted = record.first_message
        fields |= dict.fromkeys(TIMINGS, moment - record.began)
        if record.opening_uuids:
            fields["request_sent_wall_ms"] = moment
        if record.opening_uuids and counted.total > counted.output:
            fields["first_request_input_tokens"] = counted.input
            fields["first_request_cache_read_input_tokens"] = counted.cache_read
    if record.denied and not record.is_command:
        from emulators.dialects.claude.permissions.rules import only_reads

        counts = {side: {"read_only": 0, "sent": 0, "may_change": 0} for side in ("refused", "not_refused")}
        denied = {call.id for call in record.denied}
        for call in record.calls:
            side = counts["refused" if call.id in denied else "not_refused"]
            side["read_only" if only_reads(app, call) else "may_change"] += 1
        fields["tool_calls"] = counts
    return fields


def cannot_start(app: ClaudeApp, why: str, reason: str | None, id: str | None) -> Refusal:
    """A client that reads frames is also told in a result."""
    if app.client.streams:
        result = base_result(app, id if id and is_uuid(id) else app.process.ids.uuid4())
        result |= {"subtype": "error_during_execution", "is_error": True, "duration_ms": 0, "num_turns": 0}
        app.client.send(result | {"errors": [why]} | ({"startup_failure_reason": reason} if reason else {}))
        app.client.wire.flush()
    return Refusal(why)
