"""Settings files, and the flags that take JSON or a file's text."""

import os

from emulators import files, jsontext
from emulators.errors import Refusal
from emulators.hints import Any, Json
from emulators.toolkit.config import git_root, read_text
from emulators.toolkit.config import table as table
from emulators.toolkit.flags import Arguments

MAX_NAME_LENGTH = 200
NO_BACKGROUND = "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"
SOURCES = ("user", "project", "local")


def env_flag(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes", "on")


def env_number(variable: str, default: int) -> int:
    text = os.environ.get(variable, "").strip()
    return (int(text) if text.isascii() and text.isdigit() and len(text) < 16 else 0) or default


def sources(arguments: Arguments) -> list[str]:
    given = arguments.get("--setting-sources")
    chosen = list(SOURCES) if given is None else [word.strip() for word in given.split(",") if word.strip()]
    for source in chosen:
        if source not in SOURCES:
            why = f"Invalid setting source: {source}. Valid options are: {', '.join(SOURCES)}"
            raise Refusal(f"Error processing --setting-sources: {why}")
    return chosen


def project_root(cwd: str) -> str:
    """The folder that trust and local servers are recorded for: the repository's main work tree, if there is one."""
    if not (top := git_root(cwd)):
        return cwd
    link = (read_text(f"{top}/.git") or "").strip().removeprefix("gitdir: ")
    if not link or not (common := read_text(os.path.join(top, link, "commondir"))):
        return top
    folder = os.path.realpath(os.path.join(top, link, common.strip()))
    return folder.removesuffix("/.git")


def project_name(cwd: str) -> str:
    """A working folder as one name. It counts UTF-16 units, as JavaScript does."""
    name = "".join([char if char.isascii() and char.isalnum() else "--" if char > "\uffff" else "-" for char in cwd])
    if len(name) > MAX_NAME_LENGTH:
        name = f"{name[:MAX_NAME_LENGTH]}-{_hash(cwd)}"
    return name


def _hash(text: str) -> str:
    value, digits = 0, ""
    for unit in memoryview(text.encode("utf-16-le", "surrogatepass")).cast("H"):
        value = (value * 31 + unit) % 2**32
    value = min(value, 2**32 - value)
    while value:
        value, digit = divmod(value, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return digits or "0"


def project_record(home: str, cwd: str) -> Json:
    """What the home's `.claude.json` has about this project."""
    return table(table(read(f"{home}/.claude.json") or {}, "projects"), project_root(cwd))


def path_of(source: str, home: str, cwd: str) -> str:
    if source == "user":
        return os.path.join(home, "settings.json")
    if source == "project":
        return os.path.join(cwd, ".claude", "settings.json")
    root = project_root(cwd)
    return os.path.join(cwd if root == files.expand_home("~") else root, ".claude", "settings.local.json")


def read(path: str) -> Json | None:
    """A file's object: empty if there is no file, None if it is malformed."""
    found = read_value(path)
    return found if isinstance(found, dict) else None


def read_value(path: str) -> Any:
    """A file's JSON: an empty object if there is no file, None if it is malformed."""
    try:
        return jsontext.loads(files.read(path).decode("utf-8", "replace").removeprefix("\ufeff").strip() or "{}")
    except OSError:
        return {}
    except ValueError:
        return None


def variable_text(value: object) -> str:
    """A value of `env`, as JavaScript makes a text of it."""
    if isinstance(value, list):
        return ",".join("" if item is None else variable_text(item) for item in value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else "[object Object]" if isinstance(value, dict) else jsontext.dumps(value)


def parse_object(text: str) -> Json | None:
    try:
        found = jsontext.loads(text)
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


def merged(below: Any, above: Any) -> Any:
    """Merges two values of settings. Lists add up, so that hooks and rules from every source count."""
    if isinstance(below, dict) and isinstance(above, dict):
        return below | {key: merged(below.get(key), value) for key, value in above.items()}
    if isinstance(below, list) and isinstance(above, list):
        return below + [item for item in above if item not in below]
    return above


def texts(value: object) -> list[str]:
    """The strings of what should be a string or a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def objects(value: object) -> list[Json]:
    """The objects of what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def instructions(arguments: Arguments) -> list[str]:
    """What the client has put in, or added to, the system prompt."""
    found = []
    for name, what in (("--system-prompt", "System prompt"), ("--append-system-prompt", "Append system prompt")):
        found += arguments.all(name)[-1:]
        if path := arguments.get(f"{name}-file"):
            found.append(files.read(existing(path, what)).decode("utf-8", "replace"))
    return found


def existing(given: str, what: str) -> str:
    path = os.path.abspath(given)
    if not os.path.exists(path):
        raise Refusal(f"Error: {what} file not found: {path}")
    return path
