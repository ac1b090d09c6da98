"""pi's settings: its flags, the files in its home, and those in a project's `.pi` if the project is trusted."""

import os

from emulators import files, jsontext
from emulators.dialects.pi.flags import PiArguments
from emulators.dialects.pi.spec import STORES
from emulators.engine.process import Process
from emulators.hints import Any, Callable, Json
from emulators.toolkit.config import ancestors, merged, read_text


def ignore(_: object) -> None:
    """The default for a callback."""


def read_json(path: str, on_error: Callable[[ValueError], object] = ignore) -> Json:
    """Returns the file's object, or an empty one if it is missing or invalid. Allows comments and trailing commas."""
    text = read_text(path) or "{}"
    try:
        try:
            value = jsontext.loads(text)
        except ValueError:
            import re

            value = jsontext.loads(re.sub(r'("(?:\\.|[^"\\])*")|//.*|,(?=\s*[]}])', r"\1", text))
    except ValueError as error:
        on_error(error)
        return {}
    return value if isinstance(value, dict) else {}


def lookup(values: Any, path: str, default: Any) -> Any:
    """Returns the value at a dotted path, or the default if there is none of the default's type."""
    for key in path.split("."):
        values = values.get(key) if isinstance(values, dict) else None
    return values if type(values) is type(default) or (type(values), type(default)) == (float, int) else default


def absolute(path: str) -> str:
    return os.path.abspath(files.expand_home(path) if "\0" not in path else path)


def resolved(path: str, cwd: str) -> str:
    """Returns the absolute path for a tool's `path` or an `@file` argument."""
    path = path.removeprefix("@")
    return os.path.normpath(os.path.join(cwd, files.expand_home(path) if path[:2] in ("~", "~/") else path))


class PiSettings:
    def __init__(self, process: Process, arguments: PiArguments) -> None:
        self.process = process
        self.arguments = arguments
        self.mode = arguments.get("--mode") or "text"
        self.cwd = os.getcwd()
        named = arguments.get("--agent-dir")
        #: This may be the user's own folder, so ask `process.may_write` before changing anything in it.
        self.home = home = absolute(named) if named else process.named_home("PI_CODING_AGENT_DIR")
        self._warned: set[str] = set()
        #: The folders whose files count, each with its scope's name. The project's comes first.
        self.folders = {home: "user"}
        #: The settings of each folder, and all of them merged.
        self.by_folder = {home: self._read(home)}
        self.values = self.by_folder[home]
        project = os.path.join(self.cwd, ".pi")
        if os.path.isdir(project) and self._is_trusted():
            self.folders = {project: "project", home: "user"}
            self.by_folder[project] = self._read(project)
            self.values = merged(self.values, self.by_folder[project])

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.process.wire.error(f"Warning: {message}\n")

    def get(self, path: str, default: Any) -> Any:
        return lookup(self.values, path, default)

    def texts(self, path: str) -> list[str]:
        return [text for text in self.get(path, []) if isinstance(text, str)]

    def save(self, change: Json) -> None:
        """Applies the change, and writes it to the home's file unless that is invalid or the user's own."""
        import json

        self.values = merged(self.values, change)
        path, errors = os.path.join(self.home, "settings.json"), list[ValueError]()
        text = json.dumps(merged(read_json(path, errors.append), change), indent=2)
        try:
            if not errors and self.process.may_write(self.home, stores=STORES):
                os.makedirs(self.home, exist_ok=True)
                files.replace(path, text.encode())
        except OSError:
            pass

    def _read(self, folder: str) -> Json:
        path = os.path.join(folder, "settings.json")
        return read_json(path, lambda error: self.warn(f"Invalid settings file {path}: {error}"))

    def _is_trusted(self) -> bool:
        if "--approve" in self.arguments or "--no-approve" in self.arguments:
            return "--no-approve" not in self.arguments
        decisions = read_json(os.path.join(self.home, "trust.json"))
        made = (decisions[at] for at in ancestors(self.cwd) if isinstance(decisions.get(at), bool))
        return bool(next(made, self.get("defaultProjectTrust", "") == "always"))
