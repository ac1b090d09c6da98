"""codex's configuration: `config.toml`, with what the command line or a request lays over it."""

from __future__ import annotations

import os

from emulators import files, jsontext
from emulators.dialects.codex.flags import SANDBOXES
from emulators.dialects.codex.shapes import Misfit, Struct, Table, check
from emulators.errors import Refusal
from emulators.toolkit.config import git_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from emulators.toolkit.flags import Arguments
    from emulators.types import Json

    #: A dotted key and its value.
    Override = tuple[str, Any]

APPROVALS = ("untrusted", "on-request", "granular", "never")
BUILT_IN_PROVIDERS = ("openai", "ollama", "lmstudio", "amazon-bedrock")
#: The keys that the emulator acts on.
SHAPE = Struct(
    "ConfigToml",
    model=str,
    model_provider=str,
    model_providers=Table(Struct("ModelProviderInfo", base_url=str, stream_max_retries=int)),
    model_reasoning_effort=str,
    model_context_window=int,
    service_tier=str,
    approval_policy=("on-failure", *APPROVALS),
    sandbox_mode=SANDBOXES,
    sandbox_workspace_write=Struct(
        "SandboxWorkspaceWrite",
        writable_roots=[str],
        network_access=bool,
        exclude_tmpdir_env_var=bool,
        exclude_slash_tmp=bool,
    ),
    instructions=str,
    developer_instructions=str,
    features=dict,
    hooks=dict,
    projects=Table(Struct("ProjectConfig", trust_level=("trusted", "untrusted"))),
    shell_environment_policy=Struct("ShellEnvironmentPolicyToml", set=Table(str)),
    mcp_servers=Table(
        Struct(
            "RawMcpServerConfig",
            command=str,
            args=[str],
            env=Table(str),
            env_vars=list,
            cwd=str,
            url=str,
            http_headers=Table(str),
            enabled=bool,
            enabled_tools=[str],
            disabled_tools=[str],
            tools=Table(dict),
        )
    ),
)


class BadSettings(Exception):
    """The configuration cannot be used. The message is codex's."""


class Settings:
    """Reads the files anew for each thread, as codex does."""

    def __init__(self, home: str, arguments: Arguments) -> None:
        self.home = home
        self.overrides = [_override(text) for text in arguments.all("--config")] + _toggles(arguments)
        names = [] if "--ignore-user-config" in arguments else ["config.toml"]
        names += [f"{profile}.config.toml" for profile in arguments.all("--profile")]
        self._paths = [os.path.join(home, name) for name in names]

    def load(self, cwd: str, more: Json | None = None) -> Json:
        stored: Json = {}
        for path in self._paths:
            _merge(stored, _read(path))
        overrides = [*self.overrides, *(more or {}).items()]
        config = _resolved(stored, overrides)
        if trusted(config, cwd):
            local = os.path.join(git_root(cwd) or cwd, ".codex", "config.toml")
            _merge(stored, {} if local in self._paths else _read(local))
            config = _resolved(stored, overrides)
        return config

    def trust(self, config: Json, cwd: str) -> None:
        """Marks the project as trusted, unless it has a mark already."""
        root = git_root(cwd) or cwd
        if root in config.get("projects", {}):
            return
        config.setdefault("projects", {})[root] = {"trust_level": "trusted"}
        try:
            os.makedirs(self.home, exist_ok=True)
            _append_trust(os.path.join(self.home, "config.toml"), root)
        except (OSError, ValueError):
            pass  # codex goes on without the mark


def trusted(config: Json, cwd: str) -> bool:
    projects = config.get("projects")
    return bool(projects and projects.get(cwd, projects.get(git_root(cwd), {})).get("trust_level") == "trusted")


def feature(config: Json, name: str, default: bool = True) -> bool:
    value = config.get("features", {}).get(name, default)
    return bool(value.get("enabled", default) if isinstance(value, dict) else value)


def provider(config: Json) -> Json:
    """The settings of the model's service; empty for a built-in one."""
    found: Json = config.get("model_providers", {}).get(config.get("model_provider"), {})
    return found


def missing_provider(config: Json) -> str | None:
    """codex's complaint, if the settings name a service that they do not describe."""
    name = config.get("model_provider", "openai")
    known = name in BUILT_IN_PROVIDERS or name in config.get("model_providers", {})
    return None if known else f"Model provider `{name}` not found"


def _append_trust(path: str, root: str) -> None:
    """Under a lock, and only if the file still parses with it: a table that stood twice would break it for all."""
    import fcntl
    import tomllib

    table = f'\n[projects.{jsontext.dumps(root)}]\ntrust_level = "trusted"\n'
    with open(path, "a+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        tomllib.loads(file.read() + table)
        file.write(table)


def _resolved(stored: Json, overrides: list[Override]) -> Json:
    config: Json = {}
    _merge(config, stored)
    for key, value in overrides:
        for part in key.split(".")[::-1]:
            value = {part.strip('"'): value}
        _merge(config, value)
    try:
        check(config, SHAPE)
    except Misfit as misfit:
        raise BadSettings(f"{misfit}\nin `{'.'.join(misfit.path)}`\n") from None
    for name, server in config.get("mcp_servers", {}).items():
        if not ("command" in server or "url" in server):
            raise BadSettings(f"invalid transport\nin `mcp_servers.{name}`\n")
    return config


def _merge(base: Json, layer: Json) -> None:
    """Copies the layer's tables, so that it can be used again."""
    for key, value in layer.items():
        if isinstance(value, dict):
            if not isinstance(base.get(key), dict):
                base[key] = {}
            _merge(base[key], value)
        elif value is not None:
            base[key] = value


def _read(path: str) -> Json:
    try:
        data = files.read(path)
    except OSError:
        return {}
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise BadSettings(f"{path}: {error}") from None


def _override(text: str) -> Override:
    """The value is TOML, or else a string. Most are JSON too, which is far quicker to load."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise Refusal(f"Error parsing -c overrides: Invalid override (missing '='): {text}")
    if value[:1].isalpha() and value not in ("true", "false"):
        return key, value
    try:
        return key, jsontext.loads(value)
    except ValueError:
        import tomllib
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return key, value.strip("\"'")


def _toggles(arguments: Arguments) -> list[Override]:
    toggles = [(name, flag == "--enable") for flag in ("--enable", "--disable") for name in arguments.all(flag)]
    for name, _ in toggles:
        from emulators.dialects.codex.features import ALIASES, FEATURES

        if name not in FEATURES and name not in ALIASES:
            raise Refusal(f"Error: Unknown feature flag: {name}")
    return [(f"features.{name}", on) for name, on in toggles]
