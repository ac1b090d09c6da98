"""The installed plugins that the settings enable, and the skills, hooks and MCP servers that they bring."""

import os
import re

from emulators import jsontext
from emulators.dialects.codex import settings_schema, validation
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.toolkit.config import listing, read_text

MANIFESTS = (".codex-plugin/plugin.json", ".claude-plugin/plugin.json")
#: A plugin's name, its marketplace's and its version each become a folder's name.
NAME = re.compile(r"[\w+-][\w.+-]*", re.A)
UNVERSIONED = "local"


def read_object(path: str) -> Json:
    """Empty if the file is missing or holds no JSON object."""
    try:
        value = jsontext.loads(read_text(path) or "")
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def manifest_path(root: str) -> str | None:
    return next((path for name in MANIFESTS if os.path.isfile(path := os.path.join(root, name))), None)


def cache_folder(home: str, id: str) -> str | None:
    """The folder of a plugin's installed versions. None for an id that is not `NAME@MARKETPLACE`."""
    name, _, marketplace = id.partition("@")
    valid = NAME.fullmatch(name) and NAME.fullmatch(marketplace)
    return os.path.join(home, "plugins", "cache", marketplace, name) if valid else None


def inside(root: str, given: object) -> list[str]:
    """The paths that a manifest's field names. Each must start with `./` and stay in the folder."""
    paths = (one for one in (given if isinstance(given, list) else [given]) if isinstance(one, str) and "\0" not in one)
    return [os.path.normpath(f"{root}/{one}") for one in paths if one[:2] == "./" and ".." not in one.split("/")]


class CodexPlugin:
    def __init__(self, id: str, manifest: str, writable_home: str) -> None:
        self.id = id
        self.root = os.path.dirname(os.path.dirname(manifest))
        self._manifest_path, self._manifest = manifest, read_object(manifest)
        self.name = str(self._manifest.get("name") or id.partition("@")[0])
        data = os.path.join(writable_home, "plugins", "data", id.replace("@", "-"))
        #: Its hooks have these in their environment, and as `${NAME}` in their commands.
        self.variables = dict.fromkeys(("PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"), self.root)
        self.variables |= dict.fromkeys(("PLUGIN_DATA", "CLAUDE_PLUGIN_DATA"), data)

    def _paths(self, field: str, default: str) -> list[str]:
        return inside(self.root, self._manifest.get(field)) or [os.path.join(self.root, default)]

    @property
    def skill_folders(self) -> list[str]:
        return self._paths("skills", "skills")

    def hook_sources(self) -> list[tuple[str, str, Json | None]]:
        """For each: its name in a hook's key, its file, and its content if that is part of the manifest."""
        given = self._manifest.get("hooks")
        if tables := [one for one in (given if isinstance(given, list) else [given]) if isinstance(one, dict)]:
            return [(f"plugin.json#hooks[{at}]", self._manifest_path, table) for at, table in enumerate(tables)]
        paths = filter(os.path.isfile, self._paths("hooks", "hooks/hooks.json"))
        return [(os.path.relpath(path, self.root), path, None) for path in paths]

    def servers(self, own_settings: Json) -> Json:
        """Its valid MCP servers, each with what `plugins.ID.mcp_servers` sets for it."""
        given = self._manifest.get("mcpServers")
        table = given if isinstance(given, dict) else read_object(self._paths("mcpServers", ".mcp.json")[0])
        table = table["mcpServers"] if isinstance(table.get("mcpServers"), dict) else table
        found = {}
        for name, server in table.items():
            if isinstance(server, dict) and server.keys() & {"command", "url"}:
                server = server | own_settings.get("mcp_servers", {}).get(name, {}) | {"plugin_id": self.id}
                if not validation.first_error({"mcp_servers": {name: server}}, settings_schema.CONFIG):
                    found[name] = server | (
                        {"cwd": os.path.join(self.root, server["cwd"])} if server.get("cwd") else {}
                    )
        return found

    def report_gaps(self, process: Process) -> None:
        for field, default in (("commands", "commands"), ("apps", ".app.json")):
            if any(map(os.path.exists, self._paths(field, default))):
                process.unemulated(f"a plugin's {field}", self.root)


def enabled(process: Process, config: Json, homes: list[str]) -> list[CodexPlugin]:
    """The first of the `homes` is the one that may be written."""
    found = []
    for id, own in sorted(config["plugins"].items()):
        folders = filter(None, (cache_folder(home, id) for home in homes if own.get("enabled", True)))
        roots = (os.path.join(folder, max(names, key=_rank)) for folder in folders if (names := listing(folder)))
        if root := next(roots, None):
            if manifest := manifest_path(root):
                found.append(CodexPlugin(id, manifest, homes[0]))
                found[-1].report_gaps(process)
            else:
                process.unemulated("a plugin with no manifest in .codex-plugin or .claude-plugin", root)
    return found


def _rank(version: str) -> tuple[bool, list[int]]:
    return version == UNVERSIONED, [int(number[:18]) for number in re.findall("[0-9]+", version)]
