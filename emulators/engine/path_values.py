"""Keeps a template's values from leading a path out of the folder that the template names."""

import os

from emulators.errors import ScriptError
from emulators.script.plan import filled


def check(parts: list[str], values: dict[str, str], cwd: str) -> None:
    """Raises ScriptError unless the path stays in the folder that stands before each placeholder."""
    path = filled(parts, values)
    for index in range(1, len(parts), 2):
        field, folder = parts[index], os.path.dirname(filled(parts[:index], values))
        blamed = f"path: the value of {{{field}}}"
        if not values[field].isprintable():
            raise ScriptError(f"{blamed} holds a line break or another control character")
        if not parts[0].strip() and path.lstrip().startswith(("~", "@", "file:")):
            raise ScriptError(f"{blamed} starts with `~`, `@` or `file:`, which some CLIs expand")
        if not _is_inside(path, folder, cwd):
            raise ScriptError(f"{blamed} leads out of {'the folder before it' if folder else 'the working folder'}")


def _is_inside(path: str, folder: str, cwd: str) -> bool:
    """CLIs differ: some trim a path, expand `~` or drop `@`, and some remove `..` before they follow links."""
    expanded = [os.path.expanduser(name.lstrip().removeprefix("@")) for name in (path.rstrip(), folder)]
    for inner, outer in ((path, folder), (path.rstrip(), folder), expanded):
        for normalized in (str, os.path.normpath):
            inside, root = (os.path.realpath(normalized(os.path.join(cwd, name))) for name in (inner, outer))
            if os.path.commonpath([inside, root]) != root:
                return False
    return True
