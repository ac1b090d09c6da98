"""The patterns in a list of resources: `GLOB` keeps, `!GLOB` drops, `+PATH` keeps after all, and `-PATH` drops."""

import glob
import os
import re
from fnmatch import fnmatchcase

from emulators.dialects.pi.settings import expanded

SIGNS = ("!", "+", "-")
#: Glob syntax that is not read here: groups such as `@(a|b)`, ranges, named classes and escapes.
UNREAD = re.compile(r"[@?*+!]\(|\{[^{}]*\.\.[^{}]*\}|\[\[:|\\")


def is_pattern(entry: str) -> bool:
    return entry.startswith(SIGNS) or "*" in entry or "?" in entry


def overrides(entries: list[str]) -> list[str]:
    return [entry for entry in entries if entry.startswith(SIGNS)]


def keeps(path: str, patterns: list[str], base: str) -> bool:
    """Whether the patterns, taken together, leave the file on."""
    signs = {pattern[0] if pattern.startswith(SIGNS) else "" for pattern in patterns if _matches(path, pattern, base)}
    wanted = "" in signs or patterns == overrides(patterns)
    return "-" not in signs and ("+" in signs or (wanted and "!" not in signs))


def last_choice(path: str, patterns: list[str], base: str) -> bool | None:
    """Whether the last pattern that matches switches the file on. None if none matches."""
    return next((pattern[0] not in "!-" for pattern in reversed(patterns) if _matches(path, pattern, base)), None)


def expand(entry: str, root: str) -> list[str]:
    """Returns the paths that an entry of a package's manifest names."""
    if not is_pattern(entry):
        return [os.path.normpath(os.path.join(root, entry))]
    found = (path for choice in _choices(entry) for path in glob.glob(choice, root_dir=root, recursive=True))
    visible = (path for path in found if not re.search(r"(^|/)\.[^./]", path))
    return sorted({os.path.normpath(os.path.join(root, path)) for path in visible})


def _matches(path: str, pattern: str, base: str) -> bool:
    """A skill also goes by its folder."""
    paths = [path, os.path.dirname(path)] if os.path.basename(path) == "SKILL.md" else [path]
    names = paths + [os.path.relpath(one, base) for one in paths if os.path.isabs(one)]
    if pattern.startswith(("+", "-")):
        return expanded(pattern[1:].removeprefix("./")) in names
    globs = [re.split("/+", choice) for choice in _choices(expanded(pattern.removeprefix("!")))]
    return any(_fits(name.split("/"), parts) for name in [*names, *map(os.path.basename, paths)] for parts in globs)


def _choices(pattern: str) -> list[str]:
    if not (braces := re.search(r"\{([^{}]*,[^{}]*)\}", pattern)):
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [choice for middle in braces[1].split(",") for choice in _choices(before + middle + after)]


def _fits(names: list[str], parts: list[str]) -> bool:
    """No wildcard stands for the dot that starts a name."""
    if not (names and parts):
        return not (names or parts)
    visible = not names[0].startswith(".")
    if parts[0] == "**":
        return _fits(names, parts[1:]) or (visible and (_fits(names[1:], parts) or _fits(names[1:], parts[1:])))
    same = (visible or parts[0].startswith(".")) and fnmatchcase(names[0], parts[0].replace("[^", "[!"))
    return same and _fits(names[1:], parts[1:])
