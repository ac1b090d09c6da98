"""claude's wire shapes."""

from __future__ import annotations

from emulators.dialects.claude import models
from emulators.engine.events import Usage
from emulators.toolkit import prices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.app import App
    from emulators.engine.events import Block, Call
    from emulators.types import Json

SIGNATURE = "c2NyaXB0ZWQ="
#: Only what is emulated is announced, since clients use whatever they find here.
COMMANDS = ("compact", "clear", "goal")
CAPABILITIES = ("interrupt_receipt_v1", "interrupt_cancel_queued_v1", "msg_lifecycle_v1")
PLUGINS = ({"name": "cc-plugin-agents-md", "path": "builtin", "source": "cc-plugin-agents-md@builtin"},)


def text(words: str) -> list[Json]:
    return [{"type": "text", "text": words}]


def text_of(content: object) -> str:
    """The text of a user message's content, which is a string or blocks."""
    if isinstance(content, list):
        blocks = (block for block in content if isinstance(block, dict) and block.get("type") == "text")
        return "\n".join(str(block.get("text", "")) for block in blocks)
    return content if isinstance(content, str) else ""


def block(written: Block) -> Json:
    if written.kind == "text":
        return {"type": "text", "text": written.text}
    return {"type": "thinking", "thinking": written.text, "signature": SIGNATURE}


def tool_use(call: Call, input: object) -> Json:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": input}


def tokens(usage: Usage, output: int | None = None) -> Json:
    return {
        "input_tokens": usage.input,
        "output_tokens": usage.output if output is None else output,
        "cache_read_input_tokens": usage.cache_read,
        "cache_creation_input_tokens": usage.cache_write,
    }


_USAGE_DETAILS: Json = {
    "output_tokens_details": {"thinking_tokens": 0},
    "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    "service_tier": "standard",
    "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 0},
    "inference_geo": "",
    "iterations": [],
    "speed": "standard",
    "fallback_credit": None,
}


def usage(counted: Usage) -> Json:
    return tokens(counted) | _USAGE_DETAILS


def model_counts(counted: Usage) -> Json:
    return {
        "inputTokens": counted.input,
        "outputTokens": counted.output,
        "cacheReadInputTokens": counted.cache_read,
        "cacheCreationInputTokens": counted.cache_write,
        "webSearchRequests": 0,
        "costUSD": counted.cost,
        "thinkingTokens": 0,
        "cacheCreationEphemeral5mInputTokens": 0,
        "cacheCreationEphemeral1hInputTokens": 0,
    }


def model_usage(by_model: dict[str, Usage], used: set[str]) -> Json:
    """A model that only earlier processes have `used` is told of more briefly."""
    found = {}
    for model, counted in by_model.items():
        traits, basis = models.traits(model), "list" if model in prices.PRICES else "unknown"
        found[model] = model_counts(counted) | {"contextWindow": traits.window, "maxOutputTokens": traits.output}
        if model in used:
            found[model] |= {"canonicalModel": model, "provider": "firstParty", "costBasis": basis}
    return found


def message(id: str, model: str, counted: Usage) -> Json:
    """A model message as it opens: no content yet, and at most one token written."""
    return {
        "id": id,
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": tokens(counted, min(1, counted.output)),
    }


def synthetic(id: str, words: str, failed: bool) -> Json:
    """What the CLI says in the model's name."""
    unknown = dict.fromkeys(("output_tokens_details", "service_tier", "inference_geo", "iterations", "speed"))
    return {
        **message(id, "<synthetic>", Usage()),
        **dict.fromkeys(("diagnostics", "container", "stop_details", "context_management")),
        "content": text(words),
        "stop_reason": "stop_sequence" if failed else "end_turn",
        "stop_sequence": "" if failed else None,
        "usage": usage(Usage()) | unknown,
    }


def fast_mode(app: App, model: str) -> Json:
    if app.settings.get("fastMode"):
        return {"fast_mode_state": "on" if model in models.FAST else "off"}
    return {"fast_mode_state": "off", "fast_mode_disabled_reason": "sdk_opt_in_required"}


def init(app: App, model: str, tools: list[str], project: str) -> Json:
    return {
        "cwd": app.shell_cwd,
        # The subagent tool is listed by its old name.
        "tools": ["Task", *tools[1:]] if tools[:1] == ["Agent"] else tools,
        "mcp_servers": app.servers.summary() if app.servers else (),
        "model": model,
        "permissionMode": app.mode,
        "slash_commands": () if "--disable-slash-commands" in app.arguments else COMMANDS,
        "terminal_slash_commands": (),
        "apiKeySource": "ANTHROPIC_API_KEY" if app.logged_in else "none",
        "claude_code_version": app.version,
        "output_style": "default",
        "agents": list(app.agents),
        "skills": (),
        "plugins": PLUGINS,
        "capabilities": CAPABILITIES,
        "analytics_disabled": True,
        "product_feedback_disabled": True,
        "served_by_anthropic": False,
        "sandbox_enabled": False,
        "memory_paths": {"auto": f"{project}/memory/"},
        "original_cwd": app.cwd,
        "additional_directories": app.directories,
        "messaging_socket_path": "",
        **fast_mode(app, model),
        "per_turn_effort_active": models.traits(model).per_turn,
        "ultrathink_available": False,
        "ultrathink_typed_raises": False,
        "view_mode": "default",
    }
