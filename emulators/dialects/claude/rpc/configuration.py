"""The settings that a client changes while the session runs."""

from emulators.dialects.claude import choices, layers, models
from emulators.dialects.claude.session import ClaudeSession
from emulators.dialects.claude.settings_check import SettingsReport
from emulators.hints import Json

APPLIED = "apply_flag_settings"


def apply(session: ClaudeSession, given: Json) -> list[str]:
    """Replaces these keys of what the client has applied before; null removes one. Returns the invalid keys, if any."""
    app, report = session.app, SettingsReport()
    before = next((layer.values for layer in app.layers if layer.where == APPLIED), {})
    values = report.check({key: value for key, value in (before | given).items() if value is not None}, APPLIED)
    if report.fatal_paths:
        return sorted(report.fatal_paths)
    app.replace_layer(layers.SettingsLayer(layers.FLAG, APPLIED, layers.within_scope(values, layers.FLAG)))
    if "effortLevel" in given:
        app.effort = given["effortLevel"] if given["effortLevel"] in models.EFFORTS else None
    if "model" in given:
        session.agent.choose_model(given["model"])
        if session.agent.has_hooks("PreModelSwitch") or session.agent.has_hooks("PostModelSwitch"):
            app.process.unemulated("hooks for a change of model in the settings", APPLIED)
    if "agent" in given:
        if session.agent.definition:
            app.process.unemulated("removal of the former main agent's prompt, model and hooks", APPLIED)
        session.agent.definition = {}
        choices.choose_agent(session, given["agent"])
    return []
