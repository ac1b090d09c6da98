"""What changes while a session runs: one setting that is stored, or the skills and plugins that are read again."""

import json

from emulators.dialects.claude import agent_types, flags, frames, layers, settings, skills
from emulators.dialects.claude.app import ClaudeApp
from emulators.hints import Json
from emulators.toolkit import edits


def store_settings(app: ClaudeApp, source: str, values: Json) -> None:
    """Adds values to this source's file, and to the settings in force. Raises OSError or ValueError."""
    path = settings.path_of(source, app.writable_home(), app.workspace.root)
    if (stored := settings.read(path)) is None:
        raise ValueError(f"Invalid JSON syntax in settings file at {path}")
    app.watch.expects_change = True
    edits.write(path, json.dumps(settings.merged(stored, values), indent=2, ensure_ascii=False) + "\n")
    if source not in settings.sources(app.arguments):
        return
    if layer := next((layer for layer in reversed(app.layers) if layer.source == source), None):
        layer.values = settings.merged(layer.values, values)
    else:
        weaker = settings.SOURCES[: settings.SOURCES.index(source)]
        app.layers.insert(sum(it.source in weaker for it in app.layers), layers.SettingsLayer(source, path, values))
    app.settings = layers.merged(app.layers)


def reload(app: ClaudeApp, with_plugins: bool) -> None:
    """Reads the skills and commands again, and tells the client if their list has changed."""
    before = frames.commands(app)
    of_plugins = {} if with_plugins else {name: skill for name, skill in app.skills.items() if skill.plugin}
    used = {skill.path for skill in app.skills.values() if skill.used}
    app.skills = {}
    if flags.has_skills(app.arguments):
        skills.load(app)
    app.skills |= of_plugins
    if with_plugins:
        _reload_plugins(app)
    for skill in app.skills.values():
        skill.used = skill.path in used
    if (after := frames.commands(app)) != before and app.client.is_initialized:
        app.client.notify("commands_changed", commands=list(after.values()))


def _reload_plugins(app: ClaudeApp) -> None:
    from emulators.dialects.claude import plugins

    app.plugins, app.plugin_errors, app.style_folders = [], [], []
    app.hooks = {event: [hook for hook in hooks if not hook.origin.plugin] for event, hooks in app.hooks.items()}
    kept = {name: agent for name, agent in app.agents.items() if agent.get("source", "flag") == "flag"}
    app.agents = {}
    app.define_agents(kept | agent_types.defined(app.arguments, app.home, app.workspace.root))
    app.define_agents({name: agent for name, agent in kept.items() if "where" in agent})
    plugins.load(app)
    if app.mcp:
        app.mcp.start_all()
