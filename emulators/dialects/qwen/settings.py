"""qwen's settings files: the user's, and over it the project's."""

import os

from emulators import jsontext
from emulators.dialects.qwen import surface
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import Any, Json
from emulators.toolkit.config import listing, merged, read_text

#: A string, which is kept, or a comment.
COMMENT = r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*[\s\S]*?\*/'


class Settings:
    def __init__(self, process: Process, cwd: str) -> None:
        self.home = process.named_home("QWEN_HOME")
        self.user, self.project = f"{self.home}/settings.json", f"{cwd}/.qwen/settings.json"
        #: By the path of each file.
        self.layers = {path: _read(process, path, path == self.user) for path in (self.user, self.project)}
        self._values = merged(self.layers[self.user], self.layers[self.project])
        for path, values in self.layers.items():
            process.check_surface(surface.SETTINGS, values, path)
        for name in surface.FILES.gaps(list(surface.FILES.names)):
            path = os.path.join(cwd, name.replace("$QWEN_HOME", self.home))
            if _counts(path):
                process.check_surface(surface.FILES, [name], path)
        process.check_listed(surface.VARIABLES, os.environ)

    def get(self, name: str, default: Any) -> Any:
        """The value at a dotted name, if it has the type of the default."""
        found = _at(self._values, name)
        return found if type(found) is type(default) else default

    def gathered(self, name: str) -> list[tuple[Any, str]]:
        """The items of this list in every file, each with its file's path."""
        lists = ((_at(values, name), path) for path, values in self.layers.items())
        return [(item, path) for items, path in lists if isinstance(items, list) for item in items]


def _counts(path: str) -> bool:
    if os.path.isdir(path):
        return any(name != "extension-enablement.json" for name in listing(path))
    text = read_text(path) or ""
    return "QWEN_" in text or "_MODEL" in text if path.endswith(".env") else bool(text)


def _at(value: Any, name: str) -> Any:
    for key in name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _read(process: Process, path: str, is_users: bool) -> Json:
    if (text := read_text(path)) is None:
        return {}
    try:
        try:
            values = jsontext.loads(text)
        except ValueError:
            import re

            values = jsontext.loads(re.sub(COMMENT, lambda found: found[1] or "", text))
        if isinstance(values, dict):
            return {key: _expanded(value) for key, value in values.items()}
    except (ValueError, RecursionError):
        if not is_users:
            process.unemulated("the repair of settings that are not JSON", path)
            return {}
    if is_users:
        raise Refusal(f"An unexpected critical error occurred:\nError: Cannot read operator sandbox policy from {path}")
    raise Refusal(f"Error in {path}: Settings file is not a valid JSON object.", 52)


def _expanded(value: Any) -> Any:
    """qwen puts the variables that are set into every text, a hook's command too."""
    if isinstance(value, dict):
        return {key: _expanded(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_expanded(item) for item in value]
    if not isinstance(value, str) or "$" not in value:
        return value
    import re

    return re.sub(r"\$(?:(\w+)|{([^}]+)})", lambda found: os.environ.get(found[1] or found[2], found[0]), value)
