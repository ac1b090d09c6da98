"""codex's configuration: `config.toml`, with the overrides of the command line and of a request."""

import fcntl
import os

from emulators import files, jsontext
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.toolkit.config import git_root, merged
from emulators.toolkit.flags import Arguments

BUILT_IN_PROVIDERS = ("openai", "ollama", "lmstudio", "amazon-bedrock")


class CodexConfigError(Refusal):
    """The configuration cannot be used. `reason` is in codex's words."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"Error: {reason}")
        self.reason = reason


class CodexSettings:
    """Reads the files in `home` anew for each thread, as codex does. Trust is saved in `writable_home`."""

    def __init__(self, home: str, arguments: Arguments, writable_home: str | None = None) -> None:
        self.home = home
        self._saved = os.path.join(writable_home or home, "config.toml")
        self._overrides = [_override(text) for text in arguments.all("--config")] + _toggles(arguments)
        own = dict.fromkeys([self._saved, os.path.join(home, "config.toml")])  # usually one file
        self._paths = [] if "--ignore-user-config" in arguments else list(own)
        self._paths += [os.path.join(home, f"{profile}.config.toml") for profile in arguments.all("--profile")]

    def load(self, cwd: str, more: Json | None = None) -> Json:
        stored: Json = {}
        for path in self._paths:
            stored = merged(stored, _read(path))
        overrides = [*self._overrides, *(more or {}).items()]
        config = _resolved(stored, overrides)
        if trusted(config, cwd):
            local = os.path.join(git_root(cwd) or cwd, ".codex", "config.toml")
            config = config if local in self._paths else _resolved(merged(stored, _read(local)), overrides)
        return config

    def trust(self, config: Json, cwd: str) -> None:
        """Marks the project as trusted in `config.toml`, unless it has a trust level already."""
        root = git_root(cwd) or cwd
        if root not in config.setdefault("projects", {}):
            config["projects"] = config["projects"] | {root: {"trust_level": "trusted"}}
            try:
                _save_trust(self._saved, root)
            except (OSError, ValueError):
                pass  # codex goes on if it cannot save this


def trusted(config: Json, cwd: str) -> bool:
    projects = config.get("projects")
    return bool(projects and projects.get(cwd, projects.get(git_root(cwd), {})).get("trust_level") == "trusted")


def feature(config: Json, name: str, default: bool = True) -> bool:
    value = config.get("features", {}).get(name, default)
    return bool(value.get("enabled", default) if isinstance(value, dict) else value)


def provider(config: Json) -> Json:
    """The settings of the model provider; empty for a built-in one."""
    return dict(config.get("model_providers", {}).get(config.get("model_provider"), {}))


def missing_provider(config: Json) -> str | None:
    """codex's error message, if the settings name a provider that they do not define."""
    name = config.get("model_provider", "openai")
    known = name in BUILT_IN_PROVIDERS or name in config.get("model_providers", {})
    return None if known else f"Model provider `{name}` not found"


def unknown_key(config: Json) -> str | None:
    """The first top-level key that `--strict-config` refuses."""
    from emulators.dialects.codex.settings_schema import KEYS

    return next((key for key in config if key not in KEYS), None)


def _save_trust(path: str, root: str) -> None:
    """Adds the table under a lock, and only if the file still parses: a duplicate table would break every reader."""
    import tomllib

    os.makedirs(os.path.dirname(path), exist_ok=True)
    lock = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        text = files.read(path).decode() if os.path.exists(path) else ""
        text += f'\n[projects.{jsontext.dumps(root)}]\ntrust_level = "trusted"\n'
        tomllib.loads(text)
        files.replace(path, text.encode())
    finally:
        os.close(lock)


def _resolved(config: Json, overrides: list[tuple[str, object]]) -> Json:
    """Applies the overrides, each a dotted key and its value, and validates the result."""
    if not (config or overrides):
        return config
    from emulators.dialects.codex import settings_schema, validation
    from emulators.protocols.validation import without_nulls

    for key, value in overrides:
        for part in reversed(key.split(".")):
            value = {part.strip('"'): value}
        config = merged(config, without_nulls(value))
    if error := validation.first_error(config, settings_schema.CONFIG, with_path=True):
        raise CodexConfigError(error)
    for name, server in config.get("mcp_servers", {}).items():
        if not ("command" in server or "url" in server):
            raise CodexConfigError(f"invalid transport\nin `mcp_servers.{name}`\n")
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
