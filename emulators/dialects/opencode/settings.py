"""Config files and variables, merged in opencode's order. What reads one is loaded only if there is one."""

import os

from emulators import files, jsontext
from emulators.dialects.opencode import permissions
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.toolkit.config import listing, merged, read_text

#: Each part of the config after its file or variable. A later one wins.
Layers = list[tuple[str, Json]]
NAMES = ("opencode.json", "opencode.jsonc")
CONTENT = "OPENCODE_CONFIG_CONTENT"
DOCUMENTS = {"agent", "agents", "command", "commands", "mode", "modes"}
#: All that opencode looks for in a config folder.
FOLDER_ENTRIES = {*NAMES, *DOCUMENTS, "plugin", "plugins", "skill", "skills", "tool", "tools"}
#: The settings that a variable switches off.
SWITCHES = {"OPENCODE_DISABLE_AUTOCOMPACT": "auto", "OPENCODE_DISABLE_PRUNE": "prune"}


class ConfigError(Exception):
    def __init__(self, message: str, body: Json) -> None:
        super().__init__(message)
        #: As the server reports it.
        self.body = body


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true")


def folders(process: Process, home: str, ancestors: list[str]) -> list[str]:
    """The folders that may hold plugins, agents, commands and skills. The user's own `~/.opencode` is left out."""
    own = os.path.join(files.expand_home("~"), ".opencode")
    found = [home, *(f"{folder}/.opencode" for folder in ancestors if f"{folder}/.opencode" != own)]
    if test_home := os.environ.get("OPENCODE_TEST_HOME"):
        found.append(os.path.join(test_home, ".opencode"))
    elif FOLDER_ENTRIES.intersection(listing(own)):
        process.unemulated("file ~/.opencode", own)
    return list(filter(os.path.isdir, dict.fromkeys([*found, os.environ.get("OPENCODE_CONFIG_DIR", "")])))


def modules(folder: str, kind: str) -> list[str]:
    """A config folder's files of plugins or tools. opencode takes them in the reverse of the file system's order."""
    paths = []
    for inner in (os.path.abspath(os.path.join(folder, name)) for name in (kind, f"{kind}s")):
        if listing(inner):
            paths += [os.path.join(inner, name) for name in os.listdir(inner)[::-1] if name.endswith((".js", ".ts"))]
    return paths


def skill_files(config: Json, ancestors: list[str], folders: list[str]) -> list[str]:
    """The skills' files. Those in the user's own home are left out."""
    shared = [] if is_set("OPENCODE_DISABLE_EXTERNAL_SKILLS") else [".claude", ".agents"]
    if is_set("OPENCODE_DISABLE_CLAUDE_CODE") or is_set("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS"):
        shared = shared[1:]
    home = files.expand_home("~")
    tops = filter(None, (os.environ.get("OPENCODE_TEST_HOME"), *(up for up in ancestors if up != home)))
    searched = [os.path.join(top, name, "skills") for top in tops for name in shared]
    searched += [os.path.join(folder, name) for folder in folders for name in ("skill", "skills")]
    named = config.get("skills", {}).get("paths", ())
    searched += [os.path.normpath(os.path.join(ancestors[0], files.expand_home(path))) for path in named]
    if not (searched := list(filter(os.path.isdir, searched))):
        return []
    from emulators.dialects.opencode import documents

    paths = (path for folder in searched for path in documents.walk(folder))
    return list(dict.fromkeys(path for path in paths if os.path.basename(path) == "SKILL.md"))


def global_layers(process: Process, home: str) -> Layers:
    if os.path.isfile(older := os.path.join(home, "config")):
        process.unemulated("file CONFIG/config", older)
    paths = [os.path.join(home, name) for name in ("config.json", *NAMES)]
    return [(path, _read(process, path)) for path in paths]


def layers(process: Process, home: str, directory: str, ancestors: list[str], extras: list[str]) -> Layers:
    """Reads all of the config, from the project's folders up to its worktree and from their `folders`."""

    def read(*paths: str) -> Layers:
        return [(path, _read(process, path)) for path in paths]

    found = global_layers(process, home) + read(os.environ.get("OPENCODE_CONFIG", ""))
    found += read(*(os.path.join(folder, name) for folder in ancestors[::-1] for name in NAMES))
    for folder in extras:
        if folder != home or folder == os.environ.get("OPENCODE_CONFIG_DIR"):
            found += read(*(os.path.join(folder, name) for name in NAMES))
        if DOCUMENTS.intersection(listing(folder)):
            from emulators.dialects.opencode import documents

            found += documents.defined_in(process, folder)
        found += [(path, {"plugin": [f"file://{path}"]}) for path in modules(folder, "plugin")]
    found.append((CONTENT, _parse(process, os.environ.get(CONTENT), CONTENT, directory)))
    managed = os.environ.get("OPENCODE_TEST_MANAGED_CONFIG_DIR") or "/etc/opencode"
    found += read(*(os.path.join(managed, name) for name in NAMES))
    for source, layer in found[:]:
        if modes := layer.get("mode"):
            found.append((source, {"agent": {name: mode | {"mode": "primary"} for name, mode in modes.items()}}))
    try:  # opencode does not check this one
        given = jsontext.loads(os.environ.get("OPENCODE_PERMISSION") or "null")
    except ValueError:
        given = None
    return [*found, ("OPENCODE_PERMISSION", {"permission": given})] if isinstance(given, dict) else found


def combine(layers: Layers) -> Json:
    """Merges the layers, and applies the older `tools` key and the variables that switch a setting off."""
    config: Json = {"agent": {}, "mode": {}, "command": {}, "plugin": [], "username": os.environ.get("USER", "unknown")}
    for layer in (layer for _, layer in layers if layer):
        lists = {key: config.get(key, []) + layer[key] for key in ("plugin", "instructions") if key in layer}
        config = merged(config, layer | lists)
    if "tools" in config:
        config["permission"] = permissions.of_tools(config) | config.get("permission", {})
    for variable, key in SWITCHES.items():
        if is_set(variable):
            config = merged(config, {"compaction": {key: False}})
    # Of the entries for one plugin, the last counts, in its own place.
    last = {entry if isinstance(entry, str) else entry[0]: at for at, entry in enumerate(config["plugin"])}
    return config | {"plugin": [config["plugin"][at] for at in sorted(last.values())]}


def _read(process: Process, path: str) -> Json:
    return _parse(process, read_text(path), path, os.path.dirname(os.path.abspath(path)))


def _parse(process: Process, text: str | None, source: str, folder: str) -> Json:
    if not text:
        return {}
    from emulators.dialects.opencode import config_files

    return config_files.parse(process, text, source, folder)
