"""codex's configuration: `config.toml`, with the overrides of the command line and of a request."""

import os

from emulators import files, jsontext
from emulators.dialects.codex.layers import FLAGS_PATH, CodexConfig, ConfigLayer, ProjectTrust, main_checkout
from emulators.dialects.codex.surface_start import FILES
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.toolkit.config import git_root, merged
from emulators.toolkit.flags import Arguments

BUILT_IN_PROVIDERS = ("openai", "ollama", "lmstudio", "amazon-bedrock")
HOOK_TRUST = "`--dangerously-bypass-hook-trust` is enabled. Enabled hooks may run without review for this invocation."
#: The keys of an MCP server that only the other transport has.
STDIO_KEYS = ("args", "env", "env_vars", "cwd", "bearer_token")
HTTP_KEYS = ("url", "bearer_token_env_var", "bearer_token", "http_headers", "env_http_headers")
#: The keys that a project's file may not set, in the order of codex's warning.
USER_ONLY = """
    openai_base_url chatgpt_base_url apps_mcp_product_sku model_provider model_providers notify profile profiles
    experimental_realtime_webrtc_call_base_url experimental_realtime_ws_base_url otel
"""


class CodexConfigError(Refusal):
    """The configuration cannot be used. `reason` is in codex's words."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"Error: {reason}")
        self.reason = reason


class CodexSettings:
    """Reads the files in `home` anew for each thread, as codex does. Trust is saved in `writable_home`."""

    def __init__(self, process: Process, arguments: Arguments, writable_home: str | None = None) -> None:
        self._process = process
        home = self.home = process.named_home("CODEX_HOME")
        #: The file that changes go to.
        self.saved = os.path.join(writable_home or home, "config.toml")
        self._overrides = [_override(text) for text in arguments.all("--config")] + _toggles(arguments)
        own = dict.fromkeys([os.path.join(home, "config.toml"), self.saved])  # usually one file
        self._paths = list(own)
        #: An ignored file is still a layer, with `hooks.json` beside it.
        self._ignored = list(own) if "--ignore-user-config" in arguments else []
        self._profile = arguments.get("--profile")
        self._paths += [os.path.join(home, f"{self._profile}.config.toml")] if self._profile else []
        #: What the app server's client has set for this process: more folders of skills, and features' defaults.
        self.skill_roots: list[str] = []
        self.enablement: dict[str, bool] = {}

    def load(self, cwd: str, more: Json | None = None) -> CodexConfig:
        """`more` has a request's overrides. What is not emulated is journalled."""
        more = dict(more or {})
        bypass = more.pop("bypass_hook_trust", False)
        layers = [ConfigLayer("user", path, {} if path in self._ignored else _read(path)) for path in self._paths]
        flags = ConfigLayer("sessionFlags", FLAGS_PATH, _nested([*self._overrides, *more.items()]))
        values = resolved([*layers, flags])
        self._refuse_legacy_profile(layers)
        trust = ProjectTrust(values, cwd, self._process.trusted and not self._ignored)
        trust.folders = {at: level for at, level in trust.folders.items() if not _is_same(at, self.home)}
        if local := [project_layer(folder) for folder, level in trust.folders.items() if level == "trusted"]:
            values = resolved([*layers, *local, flags])
        if self.enablement:
            values = merged({"features": self.enablement}, values)
        config = CodexConfig(values, [*layers, *local, flags], trust)
        config.bypass_hook_trust = bypass is True
        config.skill_roots = self.skill_roots
        folders = (self.home, *config.project_folders)
        config.has_roles = "agents" in config or any(os.path.isdir(f"{folder}/agents") for folder in folders)
        if "plugins" in config and feature(config, "plugins"):
            from emulators.dialects.codex import plugins

            config.plugins = plugins.enabled(self._process, config, [os.path.dirname(self.saved), self.home])
            for plugin in config.plugins:
                config["mcp_servers"] = plugin.servers(config["plugins"][plugin.id]) | config.get("mcp_servers", {})
        self._record_gaps(config)
        return config

    def _refuse_legacy_profile(self, layers: list[ConfigLayer]) -> None:
        for layer in layers[:-1] if self._profile else ():
            if self._profile in (layer.values.get("profile"), *layer.values.get("profiles", ())):
                why = f"{layer.path} has a profile of that name"
                raise CodexConfigError(f"--profile `{self._profile}` cannot be used while {why}")

    def _record_gaps(self, config: CodexConfig) -> None:
        managed = os.path.exists("/etc/codex")
        for name in FILES.gaps(FILES.names):
            if (managed or name[0] != "/") and os.path.exists(path := os.path.join(self.home, name)):
                self._process.check_surface(FILES, [name], path)
        if config:
            from emulators.dialects.codex import settings_check

            settings_check.record_gaps(self._process, config)

    def trust(self, config: CodexConfig) -> None:
        """Marks the project as trusted in `config.toml`, unless it has a trust level already."""
        if config.trust.level is None:
            from emulators.dialects.codex.settings_file import save_trust

            try:
                save_trust(self.saved, config.trust.key)
            except (OSError, ValueError):
                pass  # codex goes on if it cannot save this


def feature(config: Json, name: str, default: bool = True) -> bool:
    features = config.get("features", {})
    if features and name not in features:
        from emulators.dialects.codex.features import ALIASES

        features = {ALIASES.get(given, given): value for given, value in features.items()}
    value = features.get(name, default)
    return bool(value.get("enabled", default) if isinstance(value, dict) else value)


def provider(config: Json) -> Json:
    """The settings of the model provider; empty for a built-in one."""
    return dict(config.get("model_providers", {}).get(config.get("model_provider"), {}))


def unusable(config: Json) -> str | None:
    """codex's error message, if the settings have the right types and still cannot be used."""
    if "profile" in config:
        name = config["profile"]
        instead = f"use `--profile {name}` with `{name}.config.toml` instead"
        return f'legacy `profile = "{name}"` config is no longer supported; {instead}'
    if config.get("approval_policy") == "untrusted":
        return 'approval_policy = "untrusted" is no longer supported; remove this setting'
    if isinstance(config, CodexConfig) and "model_instructions_file" in config:
        from emulators.dialects.codex.instructions import base_prompt

        if problem := base_prompt(config)[1]:
            return problem
    name = config.get("model_provider", "openai")
    known = name in BUILT_IN_PROVIDERS or name in config.get("model_providers", {})
    return None if known else f"Model provider `{name}` not found"


def unknown_key(config: CodexConfig, *sources: str) -> tuple[str, ConfigLayer] | None:
    """The first key that codex does not recognize in the layers of these sources."""
    if not (layers := [layer for layer in config.layers if layer.values and layer.source in sources]):
        return None
    from emulators.dialects.codex.settings_check import unrecognized

    return next(((key, layer) for layer in layers for key in unrecognized(layer)), None)


def refuse_unknown_keys(config: CodexConfig, strict: bool) -> None:
    """As `exec` and the terminal do: always for `-c`, and for a file with `--strict-config`."""
    if unknown := unknown_key(config, "sessionFlags"):
        raise Refusal(f"Error: unknown configuration field `{unknown[0]}` for -c/--config.")
    if strict and (unknown := unknown_key(config, "user", "project")):
        raise Refusal(f"Error loading config.toml:\n{unknown[1].path}: unknown configuration field `{unknown[0]}`")


def warnings(config: CodexConfig) -> list[str]:
    """What codex warns of as it starts, and again for each thread."""
    found = [HOOK_TRUST] if config.bypass_hook_trust else []
    if not (config or config.project_folders or config.has_roles):
        return found
    from emulators.dialects.codex import settings_check

    return settings_check.warnings(config) + found


def _is_same(folder: str, other: str) -> bool:
    return os.path.realpath(folder) == os.path.realpath(other)


def project_layer(folder: str) -> ConfigLayer:
    try:
        layer = ConfigLayer("project", path := os.path.join(folder, "config.toml"), _read(path))
        if (top := git_root(folder)) and (main := main_checkout(folder)) and main != top:
            layer.hooks_path = os.path.join(main, os.path.relpath(path, top))
            layer.values.pop("hooks", None)
            layer.values |= {key: value for key, value in _read(layer.hooks_path).items() if key == "hooks"}
    except CodexConfigError as error:
        raise CodexConfigError(f"Error parsing project config file {error.reason}") from None
    layer.dropped = [key for key in USER_ONLY.split() if layer.values.pop(key, None) is not None]
    return layer


def _nested(overrides: list[tuple[str, object]]) -> Json:
    """Makes one table of overrides, each a dotted key and its value. A later one replaces an earlier one."""
    if not overrides:
        return {}
    from emulators.protocols.validation import without_nulls

    table: Json = {}
    for key, value in overrides:
        *parents, last = (part.strip('"') for part in key.split("."))
        holder = table
        for part in parents:
            if not isinstance(holder.get(part), dict):
                holder[part] = {}
            holder = holder[part]
        if value is not None:
            holder[last] = without_nulls(value)
    return table


def resolved(layers: list[ConfigLayer]) -> Json:
    """Merges the layers and validates the result."""
    config: Json = {}
    for layer in layers:
        config = merged(config, layer.values)
    if not config:
        return config
    from emulators.dialects.codex import settings_schema, validation

    if error := validation.first_error(config, settings_schema.CONFIG, with_path=True):
        raise CodexConfigError(error)
    for layer in layers:
        source = "session-flags" if layer.path == FLAGS_PATH else layer.path
        if error := settings_schema.permission_error(layer.values, source):
            raise CodexConfigError(error)
    for name, server in config.get("mcp_servers", {}).items():
        if not ("command" in server or "url" in server):
            raise CodexConfigError(f"invalid transport\nin `mcp_servers.{name}`\n")
        transport, foreign = ("stdio", HTTP_KEYS) if "command" in server else ("streamable_http", STDIO_KEYS)
        if key := next((key for key in foreign if key in server), None):
            raise CodexConfigError(f"{key} is not supported for {transport}\nin `mcp_servers.{name}`\n")
    return config


def _read(path: str) -> Json:
    try:
        data = files.read(path)
    except OSError:
        return {}
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise CodexConfigError(f"{path}: {error}") from None


def _override(text: str) -> tuple[str, object]:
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


def _toggles(arguments: Arguments) -> list[tuple[str, object]]:
    toggles = [(name, flag == "--enable") for flag in ("--enable", "--disable") for name in arguments.all(flag)]
    if toggles:
        from emulators.dialects.codex.features import ALIASES, FEATURES

        if unknown := [name for name, _ in toggles if name not in FEATURES and name not in ALIASES]:
            raise Refusal(f"Error: Unknown feature flag: {unknown[0]}")
    return [(f"features.{name}", on) for name, on in toggles]
