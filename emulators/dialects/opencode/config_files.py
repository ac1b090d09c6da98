"""Reads one source of config: a JSON text with comments and references."""

import os

from emulators import files, jsontext
from emulators.dialects.opencode import config_schema, next_format, permissions, surface
from emulators.dialects.opencode.decoding import Issue, decode
from emulators.dialects.opencode.settings import ConfigError
from emulators.engine.process import Process
from emulators.hints import Any, Json

#: A string, a comment, or a comma that only blanks and comments separate from a closing bracket.
JSONC = r'(?s)("(?:[^"\\]|\\.)*+")|//[^\n]*+|/\*.*?\*/|,(?=(?:\s|//[^\n]*+|(?>/\*.*?\*/))*+[\]}])'


def parse(process: Process, text: str, source: str, folder: str) -> Json:
    """`source` names the text in messages, and its paths start at `folder`. Raises `ConfigError`."""
    if "{env:" in text or "{file:" in text:
        import re

        text = re.sub(r"\{env:([^}]+)\}", lambda found: os.environ.get(found[1], ""), text)
        outside_comments = r"(?m)^\s*//.*|\{file:([^}]+)\}"
        text = re.sub(outside_comments, lambda found: _file(found[1], source, folder) if found[1] else found[0], text)
    try:
        given = jsontext.loads(text)
    except ValueError:
        given = parse_jsonc(text, source)
    if isinstance(given, dict):
        if issues := next_format.refused(given):
            raise _invalid(source, issues)
        next_format.convert(given)
    config = checked(given, config_schema.CONFIG, source)
    process.check_surface(surface.SETTINGS, given, source)
    if isinstance(config.get("permission"), str):
        config["permission"] = {"*": config["permission"]}
    for key in config.keys() & {"agent", "mode"}:
        config[key] = {name: completed_agent(agent) for name, agent in config[key].items()}
    if "plugin" in config:
        config["plugin"] = [_with_url(entry, folder) for entry in config["plugin"]]
    return config


def checked(given: Any, schema: Any, source: str) -> Json:
    config, issues = decode(given, schema)
    if issues:
        raise _invalid(source, issues)
    return dict(config)


def completed_agent(agent: Json) -> Json:
    """Turns the older keys into the newer ones, and gathers unknown keys as options for the model."""
    unknown = {key: value for key, value in agent.items() if f"{key}?" not in config_schema.AGENT and key != "name"}
    permission = agent.get("permission", {})
    permission = permissions.of_tools(agent) | ({"*": permission} if isinstance(permission, str) else permission)
    steps = {"steps": agent["maxSteps"]} if "maxSteps" in agent else {}
    return steps | agent | {"options": agent.get("options", {}) | unknown, "permission": permission}


def _with_url(entry: Any, folder: str) -> Any:
    if isinstance(entry, list):
        return [_with_url(entry[0], folder), entry[1]]
    return f"file://{os.path.normpath(os.path.join(folder, entry))}" if entry.startswith((".", "/")) else entry


def parse_jsonc(text: str, source: str) -> Any:
    import re

    try:  # Blanks in place of the comments keep an error's line and column right.
        return jsontext.loads(re.sub(JSONC, lambda found: found[1] or re.sub(r".", " ", found[0]), text))
    except ValueError as error:
        problem = f"\n--- JSONC Input ---\n{text}\n--- Errors ---\n{error}\n--- End ---"
        shown = {"name": "ConfigJsonError", "data": {"path": source, "message": problem}}
        raise ConfigError(f"Config file at {source} is not valid JSON(C): {problem}", shown) from None


def _file(name: str, source: str, folder: str) -> str:
    """What `{file:NAME}` stands for."""
    path = os.path.normpath(os.path.join(folder, files.expand_home(name)))
    try:
        content = files.read(path)
    except (OSError, ValueError) as error:
        missing = f" {path} does not exist" if isinstance(error, FileNotFoundError) else ""
        raise refusal(source, f'bad file reference: "{{file:{name}}}"{missing}') from None
    return jsontext.dumps(content.decode("utf-8", "replace").strip())[1:-1]


def refusal(source: str, message: str) -> ConfigError:
    shown = {"name": "ConfigInvalidError", "data": {"path": source, "message": message}}
    return ConfigError(f"Configuration is invalid at {source}: {message}", shown)


def _invalid(source: str, issues: list[Issue]) -> ConfigError:
    listed = [{"message": message, "path": list(path)} for message, path in issues]
    lines = [f"Configuration is invalid at {source}", *(f"↳ {message} {'.'.join(path)}" for message, path in issues)]
    return ConfigError("\n".join(lines), {"name": "ConfigInvalidError", "data": {"path": source, "issues": listed}})
