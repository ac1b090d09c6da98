"""The `initialize` request: the client's hooks, agents and options, and what claude has to offer."""

import os

from emulators.dialects.claude import (
    agent_types,
    choices,
    frames,
    models,
    output_styles,
    prompts,
    settings,
    surface,
    surface_hooks,
)
from emulators.dialects.claude.rpc import launch
from emulators.dialects.claude.rpc.request import ControlRequest
from emulators.runtime import waiting

REMOTE_CONTROL = ("auto_enable", "auto_connect_default", "available", "auto_on_by_default")


def initialize(control: ControlRequest) -> None:
    session, app, request = control.session, control.app, control.fields
    is_first, app.client.is_initialized = not app.client.is_initialized, True
    app.callbacks |= settings.table(request, "hooks")
    waiting.wake()
    app.process.check_surface(surface_hooks.EVENTS, list(app.callbacks), "initialize")
    app.process.check_surface(surface.INITIALIZE_FIELDS, request, "initialize")
    app.define_agents(agent_types.located(settings.table(request, "agents"), "initialize"))
    if not app.agent_name:
        choices.choose_agent(session, app.arguments.get("--agent"))
    session.agent.watch_files()
    app.spares_tasks |= request.get("perTaskStopAffordance") is True
    if request.get("forwardSubagentText"):
        app.arguments.flags["--forward-subagent-text"] = []
    if isinstance(title := request.get("title"), str) and title:
        session.agent.rename(title)
    added = settings.texts(request.get("systemPrompt")) + settings.texts(request.get("appendSystemPrompt"))
    session.system = "\n".join(filter(None, [session.system, *added]))
    if isinstance(request.get("jsonSchema"), dict):
        from emulators.dialects.claude import output_schema

        session.schema = output_schema.of_initialize(request["jsonSchema"], session)
    login = {"apiKeySource": "ANTHROPIC_API_KEY"} if app.process.logged_in else {}
    response = {
        "commands": list(frames.commands(app).values()),
        "agents": frames.agents(app),
        "output_style": app.settings.get("outputStyle", "default"),
        "available_output_styles": output_styles.names(app),
        "user_output_styles_dir": os.path.join(app.home, "output-styles"),
        "models": models.catalogue(session.process.settings.get("models")),
        "account": {"tokenSource": "none", **login, "apiProvider": "firstParty"},
        "pid": os.getpid(),
        "claude_code_version": app.version,
        "current_permission_mode": app.mode,
        **({"hooks_applied": True} if isinstance(request.get("hooks"), dict) else {}),
        **({"host_worded_asks": True, "host_worded_ask_rules": True} if app.prompt_tool == "stdio" else {}),
        "hooks_when_unanswered_kept": 0,
        "feedback_mode": {"kind": "disabled"},
        **dict.fromkeys(("hook_on_failure_supported", "other_hook_ask_outranks_host", "analytics_disabled"), True),
        **dict.fromkeys(("sandbox_enabled", "ide_rc_auto_enable_gate"), False),
        **{f"remote_control_{name}": False for name in REMOTE_CONTROL},
        **frames.fast_mode(app, session.model),
        "session_state": "running" if session.active else "idle",
        "capabilities": [],
        "work_in_flight": {
            "background_tasks": len(session.agent.tasks.running) if session.agent.tasks else 0,
            "session_crons": 0,
            "session_cron_list": [],
            "busy": session.active,
        },
        **launch.receipts(app.arguments, request),
    }
    control.succeed(response, pending_permission_requests=[], pending_user_dialog_requests=[])
    if names := settings.texts(request.get("sdkMcpServers")):
        pool = app.mcp_pool()
        pool.add_all({name: {"type": "sdk"} for name in names if name not in pool.connections}, "initialize")
        pool.start_all()
    if is_first and (first := "".join(settings.texts(session.agent.definition.get("initialPrompt")))):
        session.start(prompts.from_text(first))
