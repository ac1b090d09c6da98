"""Where MCP servers are configured, and the settings that keep one from starting."""

import os
import re

from emulators import files, jsontext
from emulators.dialects.claude import flags, settings
from emulators.dialects.claude.layers import MANAGED, SettingsLayer
from emulators.dialects.claude.rule_syntax import fits
from emulators.dialects.claude.settings_check import type_errors
from emulators.errors import Refusal
from emulators.hints import Iterator, Json
from emulators.toolkit.config import ancestors
from emulators.toolkit.flags import Arguments

_REMOTE = {"url": str, "headers?": {"*": str}}
SHAPES: Json = {"stdio": {"command": str, "args?": [str], "env?": {"*": str}}, "sdk": {"name": str}}
SHAPES |= dict.fromkeys(("http", "streamable-http", "sse", "ws"), _REMOTE)


def kind(config: Json) -> str:
    return "http" if config.get("type") == "streamable-http" else str(config.get("type", "stdio"))


def expanded(text: str) -> str:
    """Fills in `${NAME}` and `${NAME:-default}`."""
    pattern = r"\$\{(\w+)(?::-([^}]*))?\}"
    return re.sub(pattern, lambda found: os.environ.get(found[1], found[0] if found[2] is None else found[2]), text)


def command_line(config: Json) -> list[str]:
    return [expanded(word) for key in ("command", "args") for word in settings.texts(config.get(key))]


def problem(config: object) -> str | None:
    """Why claude skips this server, if it does."""
    if not isinstance(config, dict) or kind(config) not in SHAPES:
        return "type: Invalid input"
    return "; ".join(f"{path}: {why}" for path, why in type_errors(config, SHAPES[kind(config)])) or None


def in_files(arguments: Arguments, home: str, cwd: str, merged: Json) -> Iterator[tuple[str, str, Json]]:
    """Each scope and file with its servers, weakest first."""
    if "--strict-mcp-config" in arguments or flags.is_minimal(arguments):
        return
    sources, own_file, record = settings.sources(arguments), f"{home}/.claude.json", settings.project_record(home, cwd)
    if "user" in sources:
        yield "user", own_file, settings.table(settings.read(own_file) or {}, "mcpServers")
    rejected = {_plain(name) for it in (merged, record) for name in settings.texts(it.get("disabledMcpjsonServers"))}
    for path in (os.path.join(folder, ".mcp.json") for folder in reversed(ancestors(cwd)) if "project" in sources):
        servers = settings.table(settings.read(path) or {}, "mcpServers")
        yield "project", path, {name: servers[name] for name in servers if _plain(name) not in rejected}
    if "local" in sources:
        yield "local", own_file, settings.table(record, "mcpServers")


def of_flag(given: str) -> Json:
    invalid = "Error: Invalid MCP configuration:\n"
    try:
        found = jsontext.loads(given if given.lstrip().startswith("{") else files.read(given))
    except OSError:
        raise Refusal(f"{invalid}MCP config file not found: {os.path.abspath(given)}") from None
    except ValueError:
        raise Refusal(f"{invalid}MCP config is not a valid JSON") from None
    if not isinstance(found, dict) or not isinstance(found.get("mcpServers"), dict):
        raise Refusal(f"{invalid}mcpServers: Invalid input: expected record, received undefined")
    return settings.table(found, "mcpServers")


def is_blocked(name: str, config: Json, layers: list[SettingsLayer]) -> bool:
    """Whether `deniedMcpServers` or `allowedMcpServers` keeps the server out. Neither covers the client's own."""
    if kind(config) == "sdk":
        return False
    if any(
        _names_server(entry, name, config) for layer in layers for entry in layer.values.get("deniedMcpServers", ())
    ):
        return True
    if any(layer.values.get("allowManagedMcpServersOnly") for layer in layers):
        layers = [layer for layer in layers if layer.source == MANAGED]
    if not (lists := [layer.values["allowedMcpServers"] for layer in layers if "allowedMcpServers" in layer.values]):
        return False
    allowed, key = [entry for one in lists for entry in one], "serverUrl" if "url" in config else "serverCommand"
    # Once the list has a command, or a URL, a server of that kind is no longer allowed by its name.
    return not any(
        _names_server(entry, name, config) for entry in [entry for entry in allowed if key in entry] or allowed
    )


def _names_server(entry: Json, name: str, config: Json) -> bool:
    if "serverUrl" in entry:
        return "url" in config and fits(entry["serverUrl"].split("*"), expanded(str(config["url"])))
    return entry.get("serverName") == name or entry.get("serverCommand") == command_line(config)


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)
