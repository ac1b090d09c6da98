"""The control requests that a client can send. They are answered at once, also in mid-turn."""

from emulators.dialects.claude import models, output_styles, settings, surface
from emulators.dialects.claude.app import MODES
from emulators.dialects.claude.rpc import configuration, model_requests, task_requests
from emulators.dialects.claude.rpc.initialize import initialize
from emulators.dialects.claude.rpc.request import ControlRequest
from emulators.dialects.claude.session import ClaudeSession
from emulators.engine.events import Usage
from emulators.engine.tools import load
from emulators.hints import Callable, Json

BUILD = {"buildTime": "2026-12-24T01:13:09Z", "oldestDesktopSdk": "0.3.280"}
NOT_A_SPARE = (
    "not_a_spare: claim_session is only accepted by a process started with --await-claim that has not been claimed yet"
)
SIDE_ANSWER = "An answer."


def serve(session: ClaudeSession, frame: Json) -> None:
    control = ControlRequest(session, frame)
    subtype = str(control.fields.get("subtype", "undefined"))
    if subtype in surface.REQUESTS.names:
        session.process.check_surface(surface.REQUESTS, [subtype])
    if subtype in METHODS:
        METHODS[subtype](control)
    elif subtype in surface.REQUESTS.names:
        control.fail(f"agentemu: the control request {subtype} is not emulated", error_code="unsupported_request")
    else:
        control.reject(f"Unsupported control request subtype: {subtype}", "unsupported_request")


def _interrupt(control: ControlRequest) -> None:
    if (tasks := control.session.agent.tasks) and not control.app.spares_tasks:
        tasks.stop(tasks.agents, "system", lambda: _interrupt_turn(control))
    else:
        _interrupt_turn(control)


def _interrupt_turn(control: ControlRequest) -> None:
    session = control.session
    uuids = [frame["uuid"] for prompt in session.steering for frame in prompt.native if "uuid" in frame]
    if control.fields.get("send_now") and control.fields.get("message_uuid") not in uuids:
        control.succeed({"still_queued": uuids, "send_now": "nothing_waiting"})
        return
    session.client.cancel_requests()
    if control.fields.get("cancel_queued"):
        session.steering.clear()
        for uuid in uuids:
            session.client.report_prompt(uuid, "cancelled")
        control.succeed({"still_queued": [], "cancelled": uuids})
    else:
        control.succeed({"still_queued": uuids} | ({"send_now": "stopped"} if control.fields.get("send_now") else {}))
    session.interrupt()


def _cancel_message(control: ControlRequest) -> None:
    session, uuid = control.session, control.fields.get("message_uuid")
    found = [prompt for prompt in session.steering if uuid and prompt.native[0].get("uuid") == uuid]
    for prompt in found:
        session.steering.remove(prompt)
        session.client.report_prompt(uuid, "cancelled")
    control.succeed({"cancelled": True, "message_uuid": uuid} if found else {"cancelled": False})


def _end_session(control: ControlRequest) -> None:
    control.succeed()
    control.session.steering.clear()
    control.session.interrupt()
    if control.session.agent.tasks:
        control.session.agent.tasks.close()
    control.app.client.close()


def _set_permission_mode(control: ControlRequest) -> None:
    mode = control.fields.get("mode")
    mode = "default" if mode == "manual" else mode
    if mode not in MODES:
        control.reject(f"Cannot set permission mode: must be one of {', '.join(MODES)}", "invalid_mode")
    elif mode == "auto" and control.app.is_disabled(mode):
        why = "auto mode disabled by settings"
        control.fail(f"Cannot set permission mode to auto: {why}", error_code="auto_mode_settings")
    elif control.app.is_disabled(mode):
        why = "it is disabled by settings or configuration"
        control.fail(f"Cannot set permission mode to {mode} because {why}", error_code="bypass_disabled")
    elif mode == "bypassPermissions" and not control.app.may_bypass:
        why = "the session was not launched with --dangerously-skip-permissions"
        control.fail(f"Cannot set permission mode to {mode} because {why}", error_code="bypass_not_launched")
    else:
        control.succeed({"mode": mode})
        control.app.set_mode(mode)


def _apply_settings(control: ControlRequest) -> None:
    if invalid := configuration.apply(control.session, settings.table(control.fields, "settings")):
        control.fail(f"apply_flag_settings: nothing in this request was applied. Invalid keys: {', '.join(invalid)}")
    else:
        control.succeed()


def _rename(control: ControlRequest) -> None:
    control.session.agent.rename(str(control.fields.get("title", "")), renamed_remotely=True)
    control.succeed()


def _generate_title(control: ControlRequest) -> None:
    """No entry of a script writes a title, so there is none, as when the model gives none."""
    if isinstance(control.fields.get("description"), str):
        control.app.totals.add(control.session.model, Usage())
        control.succeed({"title": None})
    else:
        control.fail("generate_session_title: description must be a string")


def _side_question(control: ControlRequest) -> None:
    if not isinstance(control.fields.get("question"), str):
        control.fail("side_question: question must be a string and history an array of {question, response} strings")
        return
    control.app.client.notify("control_request_progress", **control.id, status="started")
    control.app.totals.add(control.session.model, Usage())
    control.succeed({"response": SIDE_ANSWER, "synthetic": False})


def _unsupported(control: ControlRequest) -> None:
    """The SDK declares the request, so a client is not wrong to send it, but claude does not take it on stdin."""
    control.fail(f"Unsupported control request subtype: {control.fields['subtype']}", error_code="unsupported_request")


def _loaded(module: str, subtype: str) -> Callable[[ControlRequest], object]:
    return lambda control: load("emulators.dialects.claude.rpc", f"{module}.{subtype}")(control)


#: The modules that are loaded only for a request, which has a function of its own name there.
LOADED = {
    "reports": "export_conversation get_context_usage get_plan get_session_cost get_status get_usage",
    "listings": """
        get_hooks_listing get_memory_dialog get_sandbox_dialog get_settings get_skills_dialog list_permission_rules
    """,
    "history": "rewind_conversation",
    "updates": "reload_plugins reload_skills update_settings",
    "files": "file_suggestions read_file register_repo_root rewind_files seed_read_state set_cwd",
    "mcp_requests": """
        mcp_call mcp_message mcp_read_resource mcp_reconnect mcp_set_servers mcp_status mcp_toggle
        set_mcp_permission_mode_override
    """,
}
METHODS: dict[str, Callable[[ControlRequest], object]] = {
    "initialize": initialize,
    "interrupt": _interrupt,
    "cancel_async_message": _cancel_message,
    "end_session": _end_session,
    "list_models": lambda it: it.succeed({"models": models.catalogue(it.session.process.settings.get("models"))}),
    "set_model": model_requests.set_model,
    "set_permission_mode": _set_permission_mode,
    "set_max_thinking_tokens": ControlRequest.succeed,
    "set_has_subscribers": ControlRequest.succeed,
    "set_prompt_suggestions_paused": ControlRequest.succeed,
    "message_rated": lambda it: it.succeed({}),
    "get_spend_tags": lambda it: it.fail("get_spend_tags: this session does not offer tags"),
    "claim_session": lambda it: it.fail(NOT_A_SPARE),
    "prompt_draft_activity": ControlRequest.succeed,
    "generate_session_title": _generate_title,
    "side_question": _side_question,
    "set_color": _unsupported,
    "update_queued_message": _unsupported,
    "apply_flag_settings": _apply_settings,
    "get_binary_version": lambda it: it.succeed({"version": it.app.version, **BUILD}),
    "reload_output_styles": lambda it: it.succeed({"available_output_styles": output_styles.names(it.app)}),
    "rename_session": _rename,
    "stop_task": task_requests.stop,
    "get_task_output": task_requests.read_output,
    **{subtype: _loaded(module, subtype) for module, subtypes in LOADED.items() for subtype in subtypes.split()},
}
