"""Finds the user's and the project's skills. A project's load whether it is trusted or not."""

import os

from emulators import files
from emulators.dialects.codex.layers import CodexConfig
from emulators.dialects.codex.plugins import CodexPlugin
from emulators.engine.process import Process
from emulators.hints import Iterator, Json
from emulators.toolkit import markdown
from emulators.toolkit.config import ancestors, listing, read_text

MAX_DEPTH = 6
NO_FRONT_MATTER = "missing YAML frontmatter delimited by ---"
BUNDLED = ("create-statusline", "imagegen", "openai-docs", "skill-creator", "skill-installer")


def find(config: CodexConfig, cwd: str, home: str) -> Json:
    """The `skills` and `errors` of `skills/list`."""
    local = [*config.trust.folders, *(os.path.join(at, ".agents") for at in ancestors(cwd, config.trust.root))]
    folders = dict.fromkeys(local, "repo") | dict.fromkeys([home, os.path.expanduser("~/.agents")], "user")
    roots = {os.path.join(at, "skills"): scope for at, scope in folders.items()}
    skills, errors = [], []
    owners = {folder: plugin for plugin in config.plugins for folder in plugin.skill_folders}
    for folder, scope in (roots | dict.fromkeys([*config.skill_roots, *owners], "user")).items():
        for path in _skill_files(folder, MAX_DEPTH):
            fields, _ = markdown.read(path)
            if why := _encoding_problem(path):
                errors.append({"path": path, "message": why})
            elif isinstance(fields.get("description"), str):
                skills.append(_skill(config, path, scope, fields, owners.get(folder)))
            else:
                why = "missing field `description`" if fields else NO_FRONT_MATTER
                errors.append({"path": path, "message": why})
    return {"skills": sorted(skills, key=lambda skill: (skill["scope"], skill["name"])), "errors": errors}


def _encoding_problem(path: str) -> str | None:
    """codex reads a skill only as UTF-8 with no byte-order mark."""
    try:
        text = files.read(path).decode() if os.path.isfile(path) else ""
        return NO_FRONT_MATTER if text.startswith("\ufeff") else None
    except UnicodeDecodeError as error:
        return (
            f"failed to read file: invalid utf-8 sequence of {error.end - error.start} bytes from index {error.start}"
        )
    except OSError:
        return None


def usable(config: CodexConfig, cwd: str, home: str) -> list[Json]:
    return [skill for skill in find(config, cwd, home)["skills"] if skill["enabled"]]


def listed_path(config: CodexConfig, name: str, usable: list[Json]) -> str | None:
    """The file of a skill that the model is told of. One that only the user may ask for is not among them."""
    if not config.get("skills", {}).get("include_instructions", True):
        return None
    for path in (skill["path"] for skill in usable if skill["name"] == name):
        about = read_text(os.path.join(os.path.dirname(path), "agents", "openai.yaml")) or ""
        policy = markdown.split(f"---\n{about}\n---\n")[0].get("policy") if about else None
        if not (isinstance(policy, dict) and policy.get("allow_implicit_invocation") is False):
            return str(path)
    return None


def report_bundled(process: Process, config: CodexConfig, names: list[str], usable: list[Json]) -> None:
    """Gives a notice for each of the names that is one of codex's own skills."""
    if config.get("skills", {}).get("bundled", {}).get("enabled", True):
        for name in sorted(set(names) & set(BUNDLED) - {skill["name"] for skill in usable}):
            process.unemulated(f"bundled skill {name}", "skills.bundled")


def _skill_files(folder: str, depth: int) -> Iterator[str]:
    for name in listing(folder):
        if name == "SKILL.md":
            yield os.path.join(folder, name)
        elif depth and not name.startswith("."):
            yield from _skill_files(os.path.join(folder, name), depth - 1)


def _skill(config: CodexConfig, path: str, scope: str, fields: Json, plugin: CodexPlugin | None) -> Json:
    name, metadata = str(fields.get("name") or os.path.basename(os.path.dirname(path))), fields.get("metadata")
    name = f"{plugin.name}:{name}" if plugin else name
    short = metadata.get("short-description") if isinstance(metadata, dict) else None
    configured = config.get("skills", {}).get("config", ())
    rules = [rule for rule in configured if name == rule.get("name") or path == rule.get("path")]
    return {
        "name": name,
        "description": " ".join(fields["description"].split()),
        **({"shortDescription": str(short)} if short else {}),
        "path": path,
        "scope": scope,
        "enabled": rules[-1]["enabled"] if rules else True,
        "pluginId": plugin and plugin.id,
    }
