"""pi's configuration files: those in its home, and those in a project's `.pi` if the project is trusted."""

from __future__ import annotations

import json
import os
import re

from emulators import files, jsontext
from emulators.toolkit.config import ancestors, merged, read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from emulators.dialects.pi.flags import Arguments
    from emulators.types import Json


def read_json(path: str, complain: Callable[[ValueError], object] = str) -> Json:
    """Empty if the file is missing or broken. Comments and trailing commas are passed over."""
    text = read_text(path) or "{}"
    try:
        try:
            value = jsontext.loads(text)
        except ValueError:
            value = jsontext.loads(re.sub(r'("(?:\\.|[^"\\])*")|//.*|,(?=\s*[]}])', r"\1", text))
    except ValueError as error:
        complain(error)
        return {}
    return value if isinstance(value, dict) else {}


def lookup(values: Any, path: str, default: Any) -> Any:
    """The value at a path with dots, or the default if there is none of the default's type."""
    for key in path.split("."):
        values = values.get(key) if isinstance(values, dict) else None
    return values if type(values) is type(default) or (type(values), type(default)) == (float, int) else default


class Settings:
    def __init__(self, home: str, cwd: str, arguments: Arguments, warn: Callable[[str], object]) -> None:
        self.home = home
        self._warn = warn
        #: The folders whose files count, each with its scope's name. The project's comes first.
        self.folders = {home: "user"}
        self.own = {home: self._read(home)}
        self.values = self.own[home]
        project = os.path.join(cwd, ".pi")
        if os.path.isdir(project) and self._trusts(cwd, arguments):
            self.folders = {project: "project", home: "user"}
            self.own[project] = self._read(project)
            self.values = merged(self.values, self.own[project])

    def get(self, path: str, default: Any) -> Any:
        return lookup(self.values, path, default)

    def texts(self, path: str) -> list[str]:
        return [text for text in self.get(path, []) if isinstance(text, str)]

    def save(self, change: Json) -> None:
        """Keeps the change in the home's file. One that is broken, or cannot be written, is left alone."""
        self.values = merged(self.values, change)
        path, errors = os.path.join(self.home, "settings.json"), list[ValueError]()
        text = json.dumps(merged(read_json(path, errors.append), change), indent=2)
        try:
            if not errors:
                os.makedirs(self.home, exist_ok=True)
                files.replace(path, text.encode())
        except OSError:
            pass

    def _read(self, folder: str) -> Json:
        path = os.path.join(folder, "settings.json")
        return read_json(path, lambda error: self._warn(f"Invalid settings file {path}: {error}"))

    def _trusts(self, folder: str, arguments: Arguments) -> bool:
        if "--approve" in arguments or "--no-approve" in arguments:
            return "--no-approve" not in arguments
        decisions = read_json(os.path.join(self.home, "trust.json"))
        made = (decisions[at] for at in ancestors(folder) if isinstance(decisions.get(at), bool))
        return bool(next(made, self.get("defaultProjectTrust", "") == "always"))
