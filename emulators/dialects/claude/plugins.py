"""Plugins: those of `--plugin-dir`, and those that settings enable and that are on this machine."""

import os

from emulators import jsontext
from emulators.dialects.claude import flags, settings, skills, surface_hooks, trust
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.hooks import schema, sources
from emulators.dialects.claude.layers import IN_PROJECT
from emulators.hints import Any, Iterator, Json
from emulators.toolkit.config import read_text

MANIFEST = ".claude-plugin/plugin.json"
#: What a plugin's agent cannot set.
OWN_AGENT_FIELDS = ("hooks", "mcpServers", "permissionMode")


class PluginError(Exception):
    """A plugin does not load. The argument is the message."""


def load(app: ClaudeApp) -> None:
    for index, given in enumerate(app.arguments.all("--plugin-dir")):
        root = os.path.abspath(given)
        about = {"plugin": f"inline[{index}]", "path": root}
        if os.path.isfile(root):
            app.process.unemulated("plugin archives", root)
        elif not os.path.isdir(root):
            app.plugin_errors.append(about | {"type": "path-not-found", "message": f"Path not found: {root}"})
        else:
            _try(app, root, "inline", {}, about)
    enabled = {} if flags.is_minimal(app.arguments) else app.settings.get("enabledPlugins")
    for id in [id for id, on in (enabled or {}).items() if on and not id.endswith(("@inline", "@builtin"))]:
        name, _, marketplace = id.partition("@")
        if any(plugin["name"] == name for plugin in app.plugins):
            continue
        if found := _installed(app, name, marketplace):
            _try(app, found[0], marketplace, found[1], {"plugin": id})
        else:
            where = next((it.where for it in app.layers if id in settings.table(it.values, "enabledPlugins")), "")
            app.process.unemulated("plugins that are enabled but not installed in this home", where)


def _try(app: ClaudeApp, root: str, marketplace: str, entry: Json, about: Json) -> None:
    try:
        Plugin(app, root, marketplace, entry).load()
    except PluginError as error:
        app.plugin_errors.append(about | {"type": "generic-error", "message": f"Failed to load plugin: {error}"})


def _installed(app: ClaudeApp, name: str, marketplace: str) -> tuple[str, Json] | None:
    """A plugin's folder, and its entry in its marketplace. One from a marketplace in a folder is used in place."""
    known = settings.table(settings.read(f"{app.home}/plugins/known_marketplaces.json") or {}, marketplace)
    for layer in app.layers:
        declared = settings.table(settings.table(layer.values, "extraKnownMarketplaces"), marketplace)
        if declared and (layer.source not in IN_PROJECT or trust.is_trusted(app.process, app.home, app.workspace.root)):
            if not known and not os.path.isabs(str(settings.table(declared, "source").get("path", "/"))):
                what = "first run with a marketplace at a relative path, whose plugins the real CLI loads only later"
                app.process.unemulated(what, layer.where)
            known |= declared
    source = settings.table(known, "source")
    is_local = source.get("source") == "directory"
    if not (top := source.get("path") if is_local else known.get("installLocation")):
        return None
    listed = settings.objects((settings.read(f"{top}/.claude-plugin/marketplace.json") or {}).get("plugins"))
    if not (entry := next((entry for entry in listed if entry.get("name") == name), None)):
        return None
    installs = settings.table(settings.read(f"{app.home}/plugins/installed_plugins.json") or {}, "plugins")
    folders = [install.get("installPath") for install in settings.objects(installs.get(f"{name}@{marketplace}"))]
    if isinstance(entry.get("source"), str):
        folders.insert(0 if is_local else len(folders), os.path.abspath(os.path.join(str(top), entry["source"])))
    return next(((folder, entry) for folder in settings.texts(folders) if os.path.isdir(folder)), None)


class Plugin:
    """`entry` is what its marketplace says of it, which stands in for a manifest."""

    def __init__(self, app: ClaudeApp, root: str, marketplace: str, entry: Json) -> None:
        self.app, self.root, self.path = app, root, f"{root}/{MANIFEST}"
        self.has_manifest = os.path.exists(self.path)
        manifest = settings.read(self.path) if self.has_manifest else {"name": os.path.basename(root)} | entry
        if manifest is None or not isinstance(manifest.get("name"), str):
            raise PluginError(f"Plugin {os.path.basename(root)} has a corrupt manifest file at {self.path}.")
        self.manifest, self.name = manifest, manifest["name"]
        self.id = f"{entry.get('name', self.name)}@{marketplace}"
        options = settings.table(settings.table(settings.table(app.settings, "pluginConfigs"), self.id), "options")
        self.origin = sources.HookOrigin(self.path, root, self.id, options)

    def load(self) -> None:
        app = self.app
        if settings.table(app.settings, "enabledPlugins").get(self.id) is False:
            return
        hook_files = list(self._hook_files())
        version = {"version": self.manifest["version"]} if "version" in self.manifest else {}
        app.plugins.append({"name": self.name, "path": self.root, "source": self.id, **version})
        if "--safe-mode" in app.arguments:
            return
        for where, hooks in hook_files:
            origin = sources.HookOrigin(where, self.root, self.id, self.origin.options)
            sources.add(app.process, app.hooks, hooks, origin)
        for kind, read in (("commands", skills.commands_in), ("skills", skills.skills_in)):
            for top in self._paths(kind) if "--disable-slash-commands" not in app.arguments else ():
                app.skills |= {skill.name: skill for skill in read(top, "plugin", f"{self.name}:", self.origin)}
        styles = self._paths("outputStyles") if "outputStyles" in self.manifest else [f"{self.root}/output-styles"]
        app.style_folders += [(f"{self.name}:", top) for top in styles if os.path.exists(top)]
        if "--bare" not in app.arguments:
            app.define_agents(dict(self._agents()))
            self._add_servers()
        app.plugin_programs += [f"{self.root}/bin"] if os.path.isdir(f"{self.root}/bin") else []
        own = settings.read(f"{self.root}/settings.json") or settings.table(self.manifest, "settings")
        if isinstance(agent := own.get("agent"), str):  # of a plugin's settings, no other counts without a terminal
            app.settings.setdefault("agent", agent if agent in app.agents else f"{self.name}:{agent}")
            warning = "A plugin's `agent` setting is deprecated and will stop applying in a future release."
            app.plugin_warnings = [{"plugin": self.id, "type": "plugin-agent-setting-deprecated", "message": warning}]
        parts = surface_hooks.PLUGIN_PARTS
        present = [name for name in parts.names if name in self.manifest or os.path.exists(f"{self.root}/{name}")]
        app.process.check_surface(parts, present, self.root)

    def _paths(self, kind: str) -> list[str]:
        """The folder for this kind of part, or else what the manifest names. Skills are looked for in both."""
        named = [os.path.normpath(os.path.join(self.root, path)) for path in settings.texts(self.manifest.get(kind))]
        return [f"{self.root}/{kind}", *named] if kind == "skills" or not named else named

    def _hook_files(self) -> Iterator[tuple[str, Json]]:
        """Each place that has hooks, with those that are valid. Raises PluginError for an invalid guard."""
        given, standard = self.manifest.get("hooks", []), f"{self.root}/hooks/hooks.json"
        files: dict[str, Any] = {}
        if os.path.exists(standard) and (self.has_manifest or not given):
            files[standard] = settings.read(standard)
        for index, item in enumerate(given if isinstance(given, list) else [given]):
            if not isinstance(item, str):
                files[f"{self.path} (hooks {index})" if index else self.path] = {"hooks": item}
            elif os.path.exists(path := os.path.normpath(os.path.join(self.root, item))):
                files[path] = settings.read(path)
            else:
                self._report("path-not-found", f"Path not found: {path} (hooks)")
        for path, values in files.items():
            if values and "modules" in values:
                self.app.process.unemulated("hook modules of a plugin", path)
            elif not values or "hooks" not in values:
                self._report("hook-load-failed", f"Hook load failed: {path}")
            if values and (fatal := [problem for problem in schema.remove_invalid(values) if problem.fatal]):
                raise PluginError(f"{fatal[0].path}: {fatal[0].message}")
            yield path, settings.table(values or {}, "hooks")

    def _agents(self) -> Iterator[tuple[str, Json]]:
        for top in self._paths("agents"):
            for found in skills.commands_in(top, "plugin"):
                *folders, stem = found.name.split(":")
                name = ":".join([self.name, *folders, str(found.fields.get("name") or stem)])
                kept = {key: value for key, value in found.fields.items() if key not in OWN_AGENT_FIELDS}
                yield name, kept | {"prompt": found.body, "where": found.path, "source": "plugin"}

    def _add_servers(self) -> None:
        given = self.manifest.get("mcpServers")
        texts = [read_text(os.path.join(self.root, path)) for path in (".mcp.json", *settings.texts(given))]
        texts += [jsontext.dumps(given)] if isinstance(given, dict) else []
        for text in filter(None, texts) if "--strict-mcp-config" not in self.app.arguments else ():
            found = settings.parse_object(text.replace("${CLAUDE_PLUGIN_ROOT}", jsontext.dumps(self.root)[1:-1])) or {}
            servers = settings.table(found, "mcpServers") if "mcpServers" in found else found
            named = {f"plugin:{self.name}:{name}": config for name, config in servers.items()}
            pool = self.app.mcp_pool()
            pool.add_all({name: it for name, it in named.items() if name not in pool.connections}, self.root, "plugin")

    def _report(self, kind: str, message: str) -> None:
        self.app.plugin_errors.append({"plugin": self.id, "type": kind, "message": message})
