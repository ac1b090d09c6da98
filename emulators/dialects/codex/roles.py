"""The user's own agents, which codex calls roles: `[agents.NAME]` tables, and the files in `agents` folders."""

import copy
import os
import tomllib

from emulators import files
from emulators.dialects.codex import settings_schema, validation
from emulators.dialects.codex.layers import CodexConfig, ConfigLayer
from emulators.dialects.codex.surface_settings import RECOGNIZED
from emulators.hints import Iterator, Json
from emulators.toolkit.config import listing, merged

BUILT_IN = ("default", "explorer", "worker")
ABOUT = {"name?": str, "description?": str, "nickname_candidates?": [str]}
#: All that a role's file can change. Its sandbox, hooks and MCP servers are read and have no effect.
SETTINGS = ("developer_instructions", "model", "model_reasoning_effort", "model_reasoning_summary", "service_tier")
#: It may also switch these off, but not on.
FEATURES = ("shell_tool", "apps", "plugins", "memories", "request_permissions_tool")
MAX_DEPTH = 16


class MalformedRole(Exception):
    pass


class AgentRoles:
    def __init__(self, config: CodexConfig) -> None:
        #: Each role's description, nicknames and settings, by its name.
        self.found: dict[str, Json] = {}
        self.warnings: list[str] = []
        for layer in config.layers:
            for name, role in sorted(self._read_layer(layer).items()):
                about = {key: value for key, value in self.found.get(name, {}).items() if f"{key}?" in ABOUT}
                role = about | role
                if "description" in role:
                    self.found[name] = role
                else:
                    self._ignore(f"agent role `{name}` must define a description")

    def get(self, name: str) -> Json | None:
        return self.found.get(name, {} if name in BUILT_IN else None)

    def _ignore(self, why: object) -> None:
        self.warnings.append(f"Ignoring malformed agent role definition: {why}")

    def _read_layer(self, layer: ConfigLayer) -> dict[str, Json]:
        roles: dict[str, Json] = {}
        folder = os.getcwd() if layer.source == "sessionFlags" else os.path.dirname(layer.path)
        declared = set()
        for name, table in sorted(layer.values.get("agents", {}).items()):
            try:
                if isinstance(table, dict) and "config_file" in table:
                    path = os.path.normpath(os.path.join(folder, os.path.expanduser(str(table["config_file"]))))
                    if not os.path.exists(path):
                        why = f"must point to an existing file at {path}: No such file or directory (os error 2)"
                        raise MalformedRole(f"agents.{name}.config_file {why}")
                    declared.add(path)
                    table = table | _read_file(path, alone=False)
                if isinstance(table, dict):
                    roles[table.get("name", name)] = table
            except MalformedRole as error:
                self._ignore(error)
        if layer.source == "project" or (os.path.basename(layer.path) == "config.toml" and layer.source == "user"):
            self._read_folder(os.path.join(folder, "agents"), declared, roles)
        return roles

    def _read_folder(self, folder: str, declared: set[str], roles: dict[str, Json]) -> None:
        for path in sorted(set(_toml_files(folder, MAX_DEPTH)) - declared):
            try:
                role = _read_file(path, alone=True)
                if roles.setdefault(name := role["name"].strip(), role) is not role:
                    raise MalformedRole(f"duplicate agent role name `{name}` discovered in {folder}")
            except MalformedRole as error:
                self._ignore(error)


def applied(config: CodexConfig, role: Json) -> CodexConfig:
    """The settings of a subagent that has the role."""
    own = {key: role[key] for key in SETTINGS if key in role}
    own["features"] = {name: False for name in FEATURES if role.get("features", {}).get(name) is False}
    disabled = [rule for rule in role.get("skills", {}).get("config", ()) if not rule["enabled"]]
    own["skills"] = {"config": [*config.get("skills", {}).get("config", ()), *disabled]}
    changed = copy.copy(config)
    changed.update(merged(config, own))
    return changed


def _toml_files(folder: str, depth: int) -> Iterator[str]:
    for name in listing(folder):
        if os.path.isfile(path := os.path.join(folder, name)):
            if name.endswith(".toml"):
                yield path
        elif depth and not os.path.islink(path):
            yield from _toml_files(path, depth - 1)


def _read_file(path: str, alone: bool) -> Json:
    """A file that no table names must have its own name and instructions."""
    file = f"agent role file at {path}"
    try:
        role = tomllib.loads(files.read(path).decode("utf-8-sig") if os.path.isfile(path) else "")
    except (OSError, ValueError, RecursionError) as error:
        raise MalformedRole(f"failed to parse {file}: TOML parse error: {error}") from None
    unknown = [key for key in RECOGNIZED.gaps(role) if "." not in key and f"{key}?" not in ABOUT]
    problem = f"unknown field `{unknown[0]}`\n" if unknown else None
    for against in (validation.struct("AgentRoleFile", ABOUT), settings_schema.CONFIG):
        problem = problem or validation.first_error(role, against, with_path=True)
    if problem:
        raise MalformedRole(f"failed to deserialize {file}: {problem}")
    if alone and "developer_instructions" not in role:
        raise MalformedRole(f"{file} must define `developer_instructions`")
    if not role.get("developer_instructions", "x").strip():
        raise MalformedRole(f"{file}.developer_instructions cannot be blank")
    if alone and not role.get("name", "").strip():
        raise MalformedRole(f"{file} must define a non-empty `name`")
    return role
