"""Chooses the main agent's definition, model and effort from the flags, the environment and the settings."""

import os

from emulators.dialects.claude import agent_types, models, settings
from emulators.dialects.claude.session import ClaudeSession
from emulators.errors import Refusal
from emulators.jsontext import dumps


def configure(session: ClaudeSession, earlier_model: object) -> None:
    """`earlier_model` is that of the session that is resumed, if any."""
    app, arguments = session.app, session.app.arguments
    name = arguments.get("--agent")
    if name and name not in app.agents and not app.client.input_open:  # else `initialize` may yet define it
        raise Refusal(f"--agent '{name}' not found. Available agents: {', '.join(app.agents)}")
    named = [arguments.get("--model"), os.environ.get("ANTHROPIC_MODEL"), earlier_model, app.settings.get("model")]
    session.agent.choose_model(next(filter(None, settings.texts(named)), None))
    session.system = "\n".join(filter(None, settings.instructions(arguments)))
    choose_agent(session, name or app.settings.get("agent"))
    if app.mode == "auto" and not app.has_auto:
        app.mode = "default"
    if not session.model.startswith("claude-"):
        about = dumps({"model": session.model, "query_source": "sdk"})
        session.wire.error(f"[claude-code:unrecognized_model] {about}\n")
    effort = arguments.get("--effort")
    if effort and effort.lower() not in models.EFFORTS:
        why = f"Unknown --effort value '{effort}' — ignoring it and using the default effort."
        session.wire.error(f"Warning: {why} Valid values: {', '.join(models.EFFORTS)}.\n")
    efforts = (os.environ.get("CLAUDE_CODE_EFFORT_LEVEL"), effort and effort.lower(), app.settings.get("effortLevel"))
    app.effort = next((level for level in efforts if level in models.EFFORTS), None)
    if given := arguments.get("--json-schema"):
        from emulators.dialects.claude import output_schema

        session.schema = output_schema.of_flag(given, session)


def choose_agent(session: ClaudeSession, name: str | None) -> None:
    """Makes the main agent one of this type, if there is such a type."""
    app = session.app
    if name not in app.agents:
        return
    app.agent_name, definition = name, app.agents[name]
    agent_types.check_fields(app.process, definition, is_main=True)
    session.agent.definition, session.agent.identity = definition, {"agent_type": name}
    session.agent.add_own_hooks(definition)
    agent_types.make_memory_folder(definition, name, app.writable_home(), app.workspace.root)
    session.system = "\n".join(filter(None, [*settings.texts(definition.get("prompt")), session.system]))
    model = definition.get("model")
    if isinstance(model, str) and model not in ("", "inherit") and "--model" not in app.arguments:
        session.agent.choose_model(model)
