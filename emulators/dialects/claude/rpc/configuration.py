"""The settings that a client changes while the session runs, and the output styles that it is offered."""

from emulators.dialects.claude import choices, layers, models, settings
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.session import ClaudeSession
from emulators.dialects.claude.settings_check import SettingsReport
from emulators.hints import Json
from emulators.toolkit.config import listing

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
    if "agent" in given:
        if session.agent.definition:
            app.process.unemulated("removal of the former main agent's prompt, model and hooks", APPLIED)
        session.agent.definition = {}
        choices.choose_agent(session, given["agent"])
    return []


def output_styles(app: ClaudeApp) -> list[str]:
    """The names of the default style, and of the user's and the project's own."""
    found, chosen = ["default"], settings.sources(app.arguments)
    for source, top in (("user", app.home), ("project", f"{app.workspace.root}/.claude")):
        for name in listing(f"{top}/output-styles") if source in chosen else ():
            if name.endswith(".md"):
                from emulators.toolkit import markdown

                fields = markdown.read(f"{top}/output-styles/{name}")[0]
                found.append(str(fields.get("name") or name.removesuffix(".md")))
    return list(dict.fromkeys(found))
