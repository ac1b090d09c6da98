"""pi's settings: its flags, the files in its home, and those in a project's `.pi` if the project is trusted."""

import os

from emulators import files, jsontext
from emulators.dialects.pi import surface
from emulators.dialects.pi.flags import PiArguments
from emulators.dialects.pi.spec import STORES
from emulators.engine.process import Process
from emulators.hints import Any, Callable, Json
from emulators.toolkit.config import merged, read_text

#: pi takes each of these for a plain space in a tool's path.
SPACES = dict.fromkeys((0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000), " ")


def ignore(_: object) -> None:
    """The default for a callback."""


def read_json(path: str, on_error: Callable[[ValueError], object] = ignore, lenient: bool = False) -> Json:
    """Returns the file's object, or {} if it is missing or invalid. `lenient` allows comments and trailing commas."""
    text = read_text(path) or "{}"
    try:
        try:
            value = jsontext.loads(text)
        except ValueError:
            if not lenient:
                raise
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


def texts(values: Any, path: str) -> list[str]:
    return [text for text in lookup(values, path, []) if isinstance(text, str)]


def expanded(path: str) -> str:
    """Returns the path that a leading `~` or a `file://` URL stands for."""
    if path.startswith("file://"):
        from urllib.parse import unquote, urlsplit

        return unquote(urlsplit(path).path)
    return files.expand_home(path) if path[:2] in ("~", "~/") and "\0" not in path else path


def absolute(path: str, folder: str = "") -> str:
    return os.path.abspath(os.path.join(folder, expanded(path)))


def resolved(path: str, cwd: str) -> str:
    """Returns the absolute path for a tool's `path` or an `@file` argument."""
    return absolute(path.translate(SPACES).removeprefix("@"), cwd)


def is_change(name: object) -> bool:
    """Whether an item of a list of tools is `+name` or `-name`."""
    return isinstance(name, str) and name.startswith(("+", "-"))


class PiSettings:
    def __init__(self, process: Process, arguments: PiArguments) -> None:
        self.process = process
        self.arguments = arguments
        self.mode = arguments.get("--mode") or "text"
        self.cwd = os.getcwd()
        named = arguments.get("--agent-dir")
        #: This may be the user's own folder, so change its files only through `write`.
        self.home = absolute(named) if named else process.named_home("PI_CODING_AGENT_DIR")
        self._warned: set[str] = set()
        self.read_home()
        #: pi looks for its sessions before it asks whether the project is trusted.
        self.session_folder = lookup(self.own | self._read(os.path.join(self.cwd, ".pi")), "sessionDir", "")
        self.enter(self.cwd, trusted=False)

    def read_home(self) -> None:
        #: The settings of the home alone.
        self.own: Json = self._read(self.home)
        self._check(self.own, self.home)

    def enter(self, cwd: str, trusted: bool) -> None:
        """Makes this folder the project."""
        self.project, self.trusted = cwd, trusted
        #: The folders whose files count, by their scope, and the settings of each. The project's come first.
        self.folders, self.by_scope = {"user": self.home}, {"user": self.own}
        self.values = self.own
        if trusted and os.path.isdir(folder := os.path.join(cwd, ".pi")):
            values = self._read(folder)
            self._check(values, folder)
            self.folders, self.by_scope = {"project": folder} | self.folders, {"project": values} | self.by_scope
            self.values = merged(self.own, values)
            under, over = self.own.get("defaultTools"), values.get("defaultTools")
            if isinstance(under, list) and isinstance(over, list) and all(map(is_change, over)):
                self.values["defaultTools"] = under + over

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.process.wire.error(f"Warning: {message}\n")

    def get(self, path: str, default: Any) -> Any:
        return lookup(self.values, path, default)

    def compaction_tokens(self, key: str, model: Json, default: int) -> int:
        override = self.get("compaction.modelOverrides", {}).get(f"{model['provider']}/{model['id']}")
        return int(lookup(override, key, self.get(f"compaction.{key}", default)))

    def save(self, change: Json) -> None:
        """Applies the change, and writes it to the home's file unless that is invalid."""
        self.own, self.values = merged(self.own, change), merged(self.values, change)
        errors: list[ValueError] = []
        stored = read_json(os.path.join(self.home, "settings.json"), errors.append)
        if not errors:
            self.write("settings.json", merged(stored, change))

    def write(self, name: str, value: Json, ending: str = "") -> None:
        """Writes a file in the home, unless that is the user's own."""
        import json

        try:
            if self.process.may_write(self.home, stores=STORES):
                os.makedirs(self.home, exist_ok=True)
                files.replace(os.path.join(self.home, name), (json.dumps(value, indent=2) + ending).encode())
        except OSError:
            pass

    def _read(self, folder: str) -> Json:
        """Returns a folder's settings, with the older forms of two keys brought up to date."""
        path = os.path.join(folder, "settings.json")
        values = read_json(path, lambda error: self.warn(f"Invalid settings file {path}: {error}"))
        if "queueMode" in values:
            values.setdefault("steeringMode", values.pop("queueMode"))
        if isinstance(values.get("skills"), dict):
            values["skills"] = texts(values, "skills.customDirectories")
        return values

    def _check(self, values: Json, folder: str) -> None:
        """An object under a key that pi does not have is an extension's own settings."""
        known = {name.partition(".")[0] for name in surface.SETTINGS.names} if values else ()
        for_pi = {key: value for key, value in values.items() if key in known or not isinstance(value, dict)}
        path = os.path.join(folder, "settings.json")
        self.process.check_surface(surface.SETTINGS, for_pi, path)
        for key in ("packages", "extensions", "skills", "prompts"):
            items = [] if values.get(key) is None else values[key]
            if key == "packages" and isinstance(items, list):
                items = [item.get("source") if isinstance(item, dict) else item for item in items]
            if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
                self.process.unemulated(f"handling of an invalid value of the setting {key}", path)
