"""Config files and variables, merged in opencode's order."""

import os

from emulators import files, jsontext
from emulators.hints import Any, Iterator, Json
from emulators.toolkit.config import merged, read_text

NAMES = ("opencode.json", "opencode.jsonc")
MODES = ("subagent", "primary", "all")
ACTIONS = ("ask", "allow", "deny")
AGENT = dict.fromkeys(("model?", "variant?", "prompt?", "description?"), str) | {"mode?": MODES, "tools?": {"*": bool}}
SERVER = {"command?": [str], "cwd?": str, "environment?": {"*": str}, "url?": str, "headers?": {"*": str}}
MODEL = {"name?": str, "cost?": dict.fromkeys(("input?", "output?", "cache_read?", "cache_write?"), float)}
#: The settings that the emulator acts on. Any others are kept unchecked.
SCHEMA = {
    "model?": str,
    "default_agent?": str,
    "snapshot?": bool,
    "subagent_depth?": int,
    "enabled_providers?": [str],
    "disabled_providers?": [str],
    "provider?": {"*": {"options?": dict, "models?": {"*": MODEL | {"limit?": dict, "variants?": dict}}}},
    "agent?": {"*": AGENT},
    "command?": {"*": {"template": str, "agent?": str, "model?": str, "description?": str}},
    "mcp?": {"*": SERVER | {"type?": ("local", "remote"), "enabled?": bool}},
    "plugin?": list,
    "skills?": {"paths?": [str]},
    "tools?": {"*": bool},
    "compaction?": dict,
    "experimental?": dict,
    "server?": {"port?": int, "hostname?": str, "cors?": [str]},
}
#: A string, a comment, or a comma that only blanks and comments separate from a closing bracket.
JSONC = r'(?s)("(?:[^"\\]|\\.)*+")|//[^\n]*+|/\*.*?\*/|,(?=(?:\s|//[^\n]*+|(?>/\*.*?\*/))*+[\]}])'


class ConfigError(Exception):
    def __init__(self, message: str, body: Json) -> None:
        super().__init__(message)
        #: As the server reports it.
        self.body = body


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true")


def folders(home: str, ancestors: list[str]) -> list[str]:
    """The folders that may hold plugins, agents, commands and skills. The user's own `~/.opencode` is left out."""
    own = files.expand_home("~")
    local = [os.path.join(folder, ".opencode") for folder in ancestors if folder != own]
    return [folder for folder in (home, *local, os.environ.get("OPENCODE_CONFIG_DIR", "")) if os.path.isdir(folder)]


def global_only(home: str) -> Json:
    config: Json = {}
    for name in ("config.json", *NAMES):
        config = _merged(config, _read(os.path.join(home, name)))
    return config


def load(home: str, directory: str, ancestors: list[str], extras: list[str]) -> Json:
    """Merges all of the config, from the project's folders up to its worktree and from their `folders`."""
    paths = [os.environ.get("OPENCODE_CONFIG", "")]
    paths += [os.path.join(folder, name) for folder in ancestors[::-1] for name in NAMES]
    config = global_only(home)
    for path in paths:
        config = _merged(config, _read(path))
    for folder in extras:
        for name in NAMES if folder != home else ():
            config = _merged(config, _read(os.path.join(folder, name)))
        config = _merged(config, _defined_in(folder))
    if text := os.environ.get("OPENCODE_CONFIG_CONTENT"):
        config = _merged(config, _parse(text, "OPENCODE_CONFIG_CONTENT", directory))
    try:
        given = jsontext.loads(os.environ.get("OPENCODE_PERMISSION") or "null")
    except ValueError:  # opencode ignores it too
        given = None
    return merged(config, {"permission": given}) if isinstance(given, dict) else config


def _merged(under: Json, over: Json) -> Json:
    plugins = {"plugin": under.get("plugin", []) + over["plugin"]} if "plugin" in over else {}
    return merged(under, over | plugins)


def documents(folder: str, ending: str = ".md") -> Iterator[tuple[str, Json, str]]:
    """The path, the front matter and the body of each such file under the folder."""
    from emulators.toolkit import markdown

    for inner, _, names in sorted(os.walk(folder)):
        for path in sorted(os.path.join(inner, name) for name in names if name.endswith(ending)):
            fields, body = markdown.read(path)
            yield path, fields, body.strip()


def _defined_in(folder: str) -> Json:
    """The agents and commands that stand in Markdown files."""
    config: Json = {}
    for key, body in (("agent", "prompt"), ("command", "template")):
        for inner in filter(os.path.isdir, (os.path.join(folder, key), os.path.join(folder, f"{key}s"))):
            for path, fields, text in documents(inner):
                found = {key: {os.path.relpath(path, inner).removesuffix(".md"): fields | {body: text}}}
                config = merged(config, checked(found, path, inner))
    return config


def _read(path: str) -> Json:
    text = read_text(path)
    return _parse(text, path, os.path.dirname(path)) if text else {}


def _parse(text: str, source: str, folder: str) -> Json:
    if "{env:" in text or "{file:" in text:
        import re

        text = re.sub(r"\{env:([^}]+)\}", lambda found: os.environ.get(found[1], ""), text)
        outside_comments = r"(?m)^\s*//.*|\{file:([^}]+)\}"
        text = re.sub(outside_comments, lambda found: _file(found[1], source, folder) if found[1] else found[0], text)
    try:
        config = jsontext.loads(text)
    except ValueError:
        config = _parse_jsonc(text, source)
    return checked(config, source, folder)


def _parse_jsonc(text: str, source: str) -> object:
    import re

    try:  # Blanks in place of the comments keep an error's line and column right.
        return jsontext.loads(re.sub(JSONC, lambda found: found[1] or re.sub(r".", " ", found[0]), text))
    except ValueError as error:
        problem = f"\n--- JSONC Input ---\n{text}\n--- Errors ---\n{error}\n--- End ---"
        shown = {"name": "ConfigJsonError", "data": {"path": source, "message": problem}}
        raise ConfigError(f"Config file at {source} is not valid JSON(C): {problem}", shown) from None


def _file(name: str, source: str, folder: str) -> str:
    """What `{file:NAME}` stands for."""
    try:
        content = files.read(os.path.join(folder, files.expand_home(name)))
    except (OSError, ValueError):
        raise _invalid(source, f'bad file reference: "{{file:{name}}}"', ()) from None
    return jsontext.dumps(content.decode("utf-8", "replace").strip())[1:-1]


def checked(config: Any, source: str, folder: str) -> Json:
    """Validates one source of config, and makes its plugins' paths absolute. Raises `ConfigError`."""
    from emulators.dialects.opencode import validation

    try:
        validation.check(config, SCHEMA)
    except validation.SchemaError as error:
        raise _invalid(source, error.problem, error.path) from None
    _check_permission(config, source, ())
    for name, agent in config.get("agent", {}).items():
        _check_permission(agent, source, ("agent", name))
    for at, plugin in enumerate(config.get("plugin", ())):
        if isinstance(plugin, str) and plugin.startswith("."):
            config["plugin"][at] = f"file://{os.path.normpath(os.path.join(folder, plugin))}"
    return dict(config)


def _check_permission(owner: Json, source: str, path: tuple[str, ...]) -> None:
    """Checks the actions, and expands the short form, in which one action stands for every tool."""
    if "permission" not in owner:
        return
    if not isinstance(owner["permission"], dict):
        owner["permission"] = {"*": owner["permission"]}
    for name, rule in owner["permission"].items():
        for action in rule.values() if isinstance(rule, dict) else [rule]:
            if action not in ACTIONS:
                problem = f"Expected PermissionActionConfig, got {jsontext.dumps(action)}"
                raise _invalid(source, problem, (*path, "permission", name))


def _invalid(source: str, problem: str, path: tuple[str | int, ...]) -> ConfigError:
    steps = list(map(str, path))
    shown = {"name": "ConfigInvalidError", "data": {"path": source, "issues": [{"message": problem, "path": steps}]}}
    return ConfigError(f"Configuration is invalid at {source}\n↳ {problem} {'.'.join(steps)}", shown)
