"""The control requests that a client can send. They are answered at once, also in mid-turn."""

from __future__ import annotations

import os

from emulators.dialects.claude import frames, models, settings
from emulators.dialects.claude.app import MODES
from emulators.runtime import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.claude.servers import Servers
    from emulators.dialects.claude.session import ClaudeSession
    from emulators.types import Json

#: The real CLI serves these. Here they get an error that says so, and are no breach of the protocol.
NOT_EMULATED = """
    ask_remote_control background_tasks channel_enable claim_session claude_authenticate claude_oauth_callback
    claude_oauth_wait_for_completion decide_held_peer_message export_conversation generate_session_title
    get_chrome_browsers get_chrome_dialog get_hooks_listing get_memory_dialog get_plan get_sandbox_dialog get_settings
    get_skills_dialog get_spend_tags get_status get_task_output get_usage list_permission_rules mcp_authenticate
    mcp_clear_auth mcp_oauth_callback_url mcp_read_resource message_rated prompt_draft_activity read_file
    reload_output_styles reload_plugins reload_skills remote_control report_under_notice seed_read_state
    select_chrome_browser set_chrome_browser_hints set_cwd set_mcp_permission_mode_override set_peer_delivery
    set_prompt_suggestions_paused set_spend_tags side_question submit_feedback submit_survey_feedback
    ultrareview_launch update_queued_message update_settings
"""
REMOTE_CONTROL = ("auto_enable", "auto_connect_default", "available", "auto_on_by_default")


class Exchange:
    """One request. A handler answers it with `succeed` or `fail`, before whatever else it shows."""

    def __init__(self, session: ClaudeSession, frame: Json) -> None:
        self.session = session
        self.app = session.app
        self.request: Json = frame["request"]
        self._id = {"request_id": frame["request_id"]} if "request_id" in frame else {}

    def succeed(self, response: Json | None = None, **beside: object) -> None:
        self._respond("success", beside if response is None else {"response": response, **beside})

    def fail(self, error: str, **beside: object) -> None:
        self._respond("error", {"error": error, **beside})

    def breach(self, error: str, code: str, **beside: object) -> None:
        self.session.process.violation(error)
        self.fail(error, error_code=code, **beside)

    def servers(self) -> Servers:
        from emulators.dialects.claude.servers import Servers

        self.app.servers = self.app.servers or Servers(self.app)
        return self.app.servers

    def succeed_when_connected(self, response: Callable[[], Json | None]) -> None:
        """Connecting may need the client's answers, so the thread that reads them cannot wait for it."""

        def answer() -> None:
            self.servers().settle(waiting.wait)
            self.succeed(response())
            self.session.wire.flush()
            self.app.client.owed.remove(self)
            waiting.wake()

        self.app.client.owed.append(self)
        waiting.spawn(answer)

    def _respond(self, subtype: str, fields: Json) -> None:
        self.app.client.send({"type": "control_response", "response": {"subtype": subtype, **self._id, **fields}})


def serve(session: ClaudeSession, frame: Json) -> None:
    exchange = Exchange(session, frame)
    subtype = str(exchange.request.get("subtype", "undefined"))
    if subtype in METHODS:
        METHODS[subtype](exchange)
    elif subtype in NOT_EMULATED.split():
        exchange.fail(f"agentemu: the control request {subtype} is not emulated", error_code="unsupported_request")
    else:
        exchange.breach(f"Unsupported control request subtype: {subtype}", "unsupported_request")


def _initialize(exchange: Exchange) -> None:
    session, app, request = exchange.session, exchange.app, exchange.request
    app.callbacks |= settings.table(request, "hooks")
    app.define_agents(settings.table(request, "agents"))
    added = settings.texts(request.get("systemPrompt")) + settings.texts(request.get("appendSystemPrompt"))
    session.system = "\n".join(filter(None, [session.system, *added]))
    if isinstance(request.get("jsonSchema"), dict):
        session.schema = request["jsonSchema"]
    login = {"apiKeySource": "ANTHROPIC_API_KEY"} if app.logged_in else {}
    response = {
        "commands": [
            {"name": name, "description": name, "argumentHint": "", "builtin": True} for name in frames.COMMANDS
        ],
        "agents": [
            {"name": name, "description": agent.get("description", name)}
            | ({"model": agent["model"]} if "model" in agent else {})
            for name, agent in app.agents.items()
        ],
        "output_style": "default",
        "available_output_styles": ["default"],
        "user_output_styles_dir": os.path.join(app.home, "output-styles"),
        "models": models.catalogue(session.process.settings.get("models")),
        "account": {"tokenSource": "none", **login, "apiProvider": "firstParty"},
        "pid": os.getpid(),
        "claude_code_version": app.version,
        "current_permission_mode": app.mode,
        **({"hooks_applied": True} if isinstance(request.get("hooks"), dict) else {}),
        **({"host_worded_asks": True, "host_worded_ask_rules": True} if app.asker == "stdio" else {}),
        "hook_on_failure_supported": True,
        "hooks_when_unanswered_kept": 0,
        "other_hook_ask_outranks_host": True,
        "feedback_mode": {"kind": "disabled"},
        "analytics_disabled": True,
        "sandbox_enabled": False,
        **{f"remote_control_{name}": False for name in REMOTE_CONTROL},
        "ide_rc_auto_enable_gate": False,
        **frames.fast_mode(app, session.model),
        "session_state": "running" if session.active else "idle",
        "capabilities": [],
        "work_in_flight": {"background_tasks": 0, "session_crons": 0, "session_cron_list": [], "busy": session.active},
    }
    exchange.succeed(response, pending_permission_requests=[], pending_user_dialog_requests=[])
    if names := settings.texts(request.get("sdkMcpServers")):
        exchange.servers().add({name: {"type": "sdk"} for name in names if name not in exchange.servers().links})
        exchange.servers().connect()


def _interrupt(exchange: Exchange) -> None:
    session = exchange.session
    uuids = [frame["uuid"] for prompt in session.steering for frame in prompt.native if "uuid" in frame]
    session.client.revoke_all()
    if exchange.request.get("cancel_queued"):
        session.steering.clear()
        for uuid in uuids:
            session.track(uuid, "cancelled")
        exchange.succeed({"still_queued": [], "cancelled": uuids})
    else:
        exchange.succeed({"still_queued": uuids})
    session.interrupt()


def _cancel_message(exchange: Exchange) -> None:
    session, uuid = exchange.session, exchange.request.get("message_uuid")
    found = [prompt for prompt in session.steering if uuid and prompt.native[0].get("uuid") == uuid]
    for prompt in found:
        session.steering.remove(prompt)
        session.track(uuid, "cancelled")
    exchange.succeed({"cancelled": True, "message_uuid": uuid} if found else {"cancelled": False})


def _end_session(exchange: Exchange) -> None:
    exchange.succeed()
    exchange.session.steering.clear()
    exchange.session.interrupt()
    exchange.app.client.close()


def _set_model(exchange: Exchange) -> None:
    session, given = exchange.session, exchange.request.get("model")
    if not isinstance(given, str | None):
        exchange.breach("set_model: model must be a string", "invalid_request", model=session.model)
        return
    session.choose_model(given)
    exchange.succeed({"model": session.model})


def _set_permission_mode(exchange: Exchange) -> None:
    mode = exchange.request.get("mode")
    mode = "default" if mode == "manual" else mode
    if mode not in MODES:
        exchange.breach(f"Cannot set permission mode: must be one of {', '.join(MODES)}", "invalid_mode")
    elif mode == "bypassPermissions" and not exchange.app.may_bypass:
        why = "the session was not launched with --dangerously-skip-permissions"
        exchange.fail(f"Cannot set permission mode to {mode} because {why}", error_code="bypass_not_launched")
    else:
        exchange.succeed({"mode": mode})
        exchange.session.set_mode(mode)


def _apply_settings(exchange: Exchange) -> None:
    given = settings.table(exchange.request, "settings")
    exchange.app.adopt(given, "--settings")
    if given.get("effortLevel") in models.EFFORTS:
        exchange.app.effort = given["effortLevel"]
    if isinstance(given.get("model"), str):
        exchange.session.choose_model(given["model"])
    exchange.succeed()


def _rename(exchange: Exchange) -> None:
    title = str(exchange.request.get("title", ""))
    exchange.session.store.note("custom-title", customTitle=title)
    exchange.session.notify("session_title_changed", title=title, renamed_remotely=True)
    exchange.succeed()


def _context_usage(exchange: Exchange) -> None:
    session = exchange.session
    used, window = session.ledger.context, models.traits(session.model).window
    categories = [
        {"id": "messages", "name": "Messages", "tokens": used, "color": "inactive", "kind": "used"},
        {"id": "free_space", "name": "Free space", "tokens": window - used, "color": "promptBorder", "kind": "free"},
    ]
    sizes = {"totalTokens": used, "maxTokens": window, "rawMaxTokens": window, "percentage": round(100 * used / window)}
    empty: Json = {name: [] for name in ("gridRows", "memoryFiles", "mcpTools", "agents")}
    exchange.succeed({"categories": categories, **sizes, **empty, "model": session.model, "isAutoCompactEnabled": True})


def _restart_server(exchange: Exchange) -> None:
    name, servers = str(exchange.request.get("serverName")), exchange.servers()
    if name not in servers.links:
        exchange.fail(f"Server not found: {name}")
        return
    servers.links[name].drop("pending" if exchange.request.get("enabled", True) else "disabled")
    servers.connect()
    exchange.succeed_when_connected(lambda: None)


def _set_servers(exchange: Exchange) -> None:
    servers = exchange.servers()
    added, removed = servers.replace(settings.table(exchange.request, "servers"))
    servers.connect()
    links = [servers.links[name] for name in added]
    exchange.succeed_when_connected(
        lambda: {"added": added, "removed": removed, "errors": {link.name: link.error for link in links if link.error}}
    )


METHODS: dict[str, Callable[[Exchange], object]] = {
    "initialize": _initialize,
    "interrupt": _interrupt,
    "cancel_async_message": _cancel_message,
    "end_session": _end_session,
    "list_models": lambda it: it.succeed({"models": models.catalogue(it.session.process.settings.get("models"))}),
    "set_model": _set_model,
    "set_permission_mode": _set_permission_mode,
    "set_max_thinking_tokens": Exchange.succeed,
    "apply_flag_settings": _apply_settings,
    "rename_session": _rename,
    "get_context_usage": _context_usage,
    "rewind_files": lambda it: it.fail("File rewinding is not enabled."),
    "stop_task": lambda it: it.succeed({}),
    "mcp_status": lambda it: it.succeed({"mcpServers": it.servers().status()}),
    "mcp_message": Exchange.succeed,
    "mcp_reconnect": _restart_server,
    "mcp_toggle": _restart_server,
    "mcp_set_servers": _set_servers,
}
