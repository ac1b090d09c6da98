"""The Markdown files that define agents, commands and skills."""

import os
import re

from emulators.dialects.opencode import config_files, config_schema
from emulators.dialects.opencode.decoding import decode, fitted
from emulators.engine.process import Process
from emulators.hints import Iterator, Json
from emulators.toolkit import markdown
from emulators.toolkit.config import read_text

#: A field at the margin whose plain value has a colon. If the YAML is invalid, opencode takes such values for text.
WITH_COLON = re.compile(r"""(?m)^([A-Za-z_]\w*)[ \t]*:[ \t]*(?![ \t"'])(.*:.*)$""")
BUILT_IN_SKILL = {
    "name": "customize-opencode",
    "description": "configure opencode",
    "location": "<built-in>",
    "content": "Change opencode's configuration.",
}


def walk(folder: str, ending: str = ".md") -> Iterator[str]:
    """The files under the folder. Links to folders are followed, each target once."""
    seen = set()
    for inner, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(inner))
        folders[:] = sorted(name for name in folders if os.path.realpath(os.path.join(inner, name)) not in seen)
        yield from sorted(os.path.join(inner, name) for name in names if name.endswith(ending))


def read(process: Process, path: str) -> tuple[Json, str] | None:
    """The front matter and the body, untrimmed; None for a file that opencode skips."""
    text = (read_text(path) or "").replace("\r\n", "\n")
    if not (front := markdown.FRONT_MATTER.match(text)):
        return {}, text
    from emulators.toolkit.front_matter import strict_fields

    repaired = WITH_COLON.sub(r"\1: |-\n  \2", front[1])
    for attempt in (front[1], repaired):
        if (fields := strict_fields(attempt)) is not None:
            return fields, text[front.end() :]
    # Its parser and ours do not agree on all that is invalid.
    process.unemulated("front matter that is not valid YAML", path)
    return ({}, text) if repaired == front[1] else None


def skills(process: Process, paths: list[str]) -> dict[str, Json]:
    found = {BUILT_IN_SKILL["name"]: BUILT_IN_SKILL}
    for path in paths:
        fields, text = read(process, path) or ({}, "")
        name, description = fields.get("name"), fields.get("description", "")
        if isinstance(name, str) and isinstance(description, str):
            found[name] = {"name": name, "description": description, "location": path, "content": text}
    return found


def defined_in(process: Process, folder: str) -> list[tuple[str, Json]]:
    """Each of a folder's Markdown files, with the config that it stands for. Raises `ConfigError`."""
    layers = []
    for kind in ("command", "agent", "mode"):
        for inner in (os.path.join(folder, kind), os.path.join(folder, f"{kind}s")):
            for path in walk(inner):
                if (kind != "mode" or os.path.dirname(path) == inner) and (document := read(process, path)):
                    fields = {"name": os.path.relpath(path, inner).removesuffix(".md")} | document[0]
                    if found := _definition(kind, fields, document[1].strip(), path):
                        config = {"command" if kind == "command" else "agent": {str(fields["name"]): found}}
                        layers.append((path, config))
    return layers


def _definition(kind: str, fields: Json, body: str, path: str) -> Json | None:
    if kind == "agent":
        return config_files.completed_agent(config_files.checked(fields | {"prompt": body}, config_schema.AGENT, path))
    if kind == "mode":  # an invalid one is skipped
        mode = fitted(fields | {"prompt": body}, config_schema.AGENT)
        return mode and config_files.completed_agent(mode) | {"mode": "primary"}
    command, issues = decode(fields | {"template": body}, config_schema.COMMAND)
    if issues:
        problems = "\n".join(f'{message}\n  at ["{where[0]}"]' for message, where in issues)
        raise config_files.refusal(path, f"SchemaError: {problems}")
    return dict(command)
