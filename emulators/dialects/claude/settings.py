"""Settings files, and the flags that take JSON or a file's text."""

from __future__ import annotations

import os

from emulators import files, jsontext
from emulators.errors import Refusal
from emulators.toolkit.config import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from emulators.toolkit.flags import Arguments
    from emulators.types import Json

SOURCES = ("user", "project", "local")


def sources(arguments: Arguments) -> list[str]:
    given = arguments.get("--setting-sources")
    chosen = list(SOURCES) if given is None else [word.strip() for word in given.split(",") if word.strip()]
    for source in chosen:
        if source not in SOURCES:
            raise Refusal(
                f"Error processing --setting-sources: Invalid setting source: {source}. "
                f"Valid options are: {', '.join(SOURCES)}"
            )
    return chosen


def path_of(source: str, home: str, cwd: str) -> str:
    if source == "user":
        return os.path.join(home, "settings.json")
    return os.path.join(cwd, ".claude", "settings.json" if source == "project" else "settings.local.json")


def load(arguments: Arguments, home: str, cwd: str, warn: Callable[[str], object]) -> list[tuple[str, Json]]:
    """Each source with its settings, weakest first. A broken file counts for nothing, and `warn` is told."""
    chosen = sources(arguments)
    layers: dict[str, str | Json] = {source: path_of(source, home, cwd) for source in SOURCES if source in chosen}
    for name in ("--settings", "--managed-settings"):
        given = (arguments.get(name) or "").strip()
        if given.startswith("{") and given.endswith("}"):
            try:
                layers[name] = jsontext.loads(given)
            except ValueError:
                raise Refusal(f"Error: Invalid JSON provided to {name}") from None
        elif given:
            layers[name] = _existing(given, "Settings")
    loaded = []
    for source, layer in layers.items():
        found = read(layer) if isinstance(layer, str) else layer
        if found is None:
            warn(f"These settings did not load:\n  {layer}: Invalid or malformed JSON\n")
        elif found:
            loaded.append((source, found))
    return loaded


def read(path: str) -> Json | None:
    """A file's object: empty if there is no file, None if it is broken."""
    try:
        found = jsontext.loads(files.read(path).removeprefix(b"\xef\xbb\xbf").strip() or "{}")
    except OSError:
        return {}
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


def merged(below: Any, above: Any) -> Any:
    """Lists add up, so that hooks and rules from every source count."""
    if isinstance(below, dict) and isinstance(above, dict):
        return below | {key: merged(below.get(key), value) for key, value in above.items()}
    if isinstance(below, list) and isinstance(above, list):
        return below + [item for item in above if item not in below]
    return above


def table(holder: Json, key: str) -> Json:
    """The object under this key; empty if something else is there."""
    found = holder.get(key)
    return found if isinstance(found, dict) else {}


def texts(value: object) -> list[str]:
    """The strings of what should be a string or a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def instructions(arguments: Arguments) -> list[str]:
    """What the client has put in, or added to, the system prompt."""
    found = []
    for name, what in (("--system-prompt", "System prompt"), ("--append-system-prompt", "Append system prompt")):
        found += arguments.all(name)[-1:]
        if path := arguments.get(f"{name}-file"):
            found.append(files.read(_existing(path, what)).decode("utf-8", "replace"))
    return found


def schema(arguments: Arguments) -> Json | None:
    if not (given := arguments.get("--json-schema")):
        return None
    try:
        found = jsontext.loads(given)
    except ValueError as error:
        raise Refusal(f"Error: --json-schema is not valid JSON: JSON Parse error: {error}") from None
    if not isinstance(found, dict):
        raise Refusal("Error: --json-schema must be a JSON object")
    from emulators.engine.answers import TYPES

    if not all(kind in TYPES for kind in texts(found.get("type"))):
        raise Refusal(
            "Error: --json-schema is not a valid JSON Schema: data/type must be equal to one of the allowed values"
        )
    return found


def agents(arguments: Arguments) -> Json:
    if not (given := (arguments.get("--agents") or "").strip()):
        return {}
    try:
        found = jsontext.loads(files.read(given) if os.path.isfile(given) else given)
    except ValueError as error:
        raise Refusal(f"Error: Invalid --agents configuration:\ninvalid JSON: JSON Parse error: {error}") from None
    if not isinstance(found, dict):
        raise Refusal("Error: Invalid --agents configuration:\nexpected an object")
    return found


def agent_files(arguments: Arguments, home: str, cwd: str) -> Json:
    """The agents that Markdown files define. A list in brackets is left as names with commas."""
    found = {}
    for source, folder in (("user", f"{home}/agents"), ("project", f"{cwd}/.claude/agents")):
        for name in listing(folder) if source in sources(arguments) else ():
            if name.endswith(".md") and os.path.isfile(path := os.path.join(folder, name)):
                from emulators.toolkit import markdown

                fields, body = markdown.read(path)
                if isinstance(fields.get("name"), str) and "description" in fields:
                    lists = {key: value.strip("[]") for key, value in fields.items() if isinstance(value, str)}
                    found[fields["name"]] = fields | lists | {"prompt": body}
    return found


def _existing(given: str, what: str) -> str:
    path = os.path.abspath(given)
    if not os.path.exists(path):
        raise Refusal(f"Error: {what} file not found: {path}")
    return path
