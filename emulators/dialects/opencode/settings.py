"""Config files and variables, merged in opencode's order. What reads one is loaded only if there is one."""

import os

from emulators import files, jsontext
from emulators.dialects.opencode import permissions
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.toolkit.config import listing, merged, read_text

NAMES = ("opencode.json", "opencode.jsonc")
DOCUMENTS = {"agent", "agents", "command", "commands", "mode", "modes"}
#: All that opencode looks for in a config folder.
CONTENTS = {*NAMES, *DOCUMENTS, "plugin", "plugins", "skill", "skills", "tool", "tools"}
#: The settings that a variable switches off.
SWITCHES = {"OPENCODE_DISABLE_AUTOCOMPACT": "auto", "OPENCODE_DISABLE_PRUNE": "prune"}


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true")


def folders(process: Process, home: str, ancestors: list[str]) -> list[str]:
    """The folders that may hold plugins, agents, commands and skills. The user's own `~/.opencode` is left out."""
    own = os.path.join(files.expand_home("~"), ".opencode")
    found = [home, *(f"{folder}/.opencode" for folder in ancestors if f"{folder}/.opencode" != own)]
    if test_home := os.environ.get("OPENCODE_TEST_HOME"):
        found.append(os.path.join(test_home, ".opencode"))
    elif CONTENTS.intersection(listing(own)):
        process.unemulated("file ~/.opencode", own)
    return list(filter(os.path.isdir, dict.fromkeys([*found, os.environ.get("OPENCODE_CONFIG_DIR", "")])))


def modules(folder: str, kind: str) -> list[str]:
    """A config folder's files of plugins or tools."""
    paths = (f"{folder}/{inner}/{name}" for inner in (kind, f"{kind}s") for name in listing(f"{folder}/{inner}"))
    return [os.path.abspath(path) for path in paths if path.endswith((".js", ".ts"))]


def global_only(process: Process, home: str) -> Json:
    config: Json = {}
    for name in ("config.json", *NAMES):
        config = merged(config, _read(process, os.path.join(home, name)))
    if os.path.isfile(older := os.path.join(home, "config")):
        process.unemulated("file CONFIG/config", older)
    return config


def load(process: Process, home: str, directory: str, ancestors: list[str], extras: list[str]) -> Json:
    """Merges all of the config, from the project's folders up to its worktree and from their `folders`."""
    paths = [os.environ.get("OPENCODE_CONFIG", "")]
    paths += [os.path.join(folder, name) for folder in ancestors[::-1] for name in NAMES]
    layers = [global_only(process, home), *(_read(process, path) for path in paths)]
    for folder in extras:
        if folder != home or folder == os.environ.get("OPENCODE_CONFIG_DIR"):
            layers += [_read(process, os.path.join(folder, name)) for name in NAMES]
        if DOCUMENTS.intersection(listing(folder)):
            from emulators.dialects.opencode import documents

            layers.append(documents.defined_in(process, folder))
        layers.append({"plugin": [f"file://{path}" for path in modules(folder, "plugin")]})
    layers.append(_parse(process, os.environ.get("OPENCODE_CONFIG_CONTENT"), "OPENCODE_CONFIG_CONTENT", directory))
    managed = os.environ.get("OPENCODE_TEST_MANAGED_CONFIG_DIR") or "/etc/opencode"
    layers += [_read(process, os.path.join(managed, name)) for name in NAMES]
    config: Json = {"agent": {}, "mode": {}, "command": {}, "plugin": [], "username": os.environ.get("USER", "unknown")}
    for layer in layers:
        lists = {key: config.get(key, []) + layer[key] for key in ("plugin", "instructions") if key in layer}
        config = merged(config, layer | lists)
    return _completed(config)


def _completed(config: Json) -> Json:
    """Applies the older keys and the variables."""
    for name, mode in config["mode"].items():
        config = merged(config, {"agent": {name: mode | {"mode": "primary"}}})
    try:  # opencode does not check this one
        given = jsontext.loads(os.environ.get("OPENCODE_PERMISSION") or "null")
    except ValueError:
        given = None
    if isinstance(given, dict):
        config = merged(config, {"permission": given})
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
