"""Looks a run's settings, variables and files up in the surface table."""

import os

from emulators.dialects.claude import settings, surface
from emulators.dialects.claude.surface_settings import SETTINGS, VARIABLE_PREFIXES, VARIABLES
from emulators.engine.process import Process
from emulators.hints import Iterable, Json
from emulators.toolkit.config import read_text

#: A key that starts with one of these is a comment.
COMMENT_STARTS = ("_", "$", "//", "#")


class SettingsWatch:
    """The real CLI reloads a settings file a moment after it has changed. The emulator reads it once."""

    def __init__(self, process: Process, paths: list[str]) -> None:
        self._process = process
        self._contents = {path: read_text(path) for path in paths}
        #: Whether the emulator itself has changed a file, and applied the change.
        self.expects_change = False
        self._own: dict[str, str | None] = {}

    def is_own_change(self, path: str) -> bool:
        return self.expects_change or (path in self._own and self._own[path] == read_text(path))

    def ignore_change(self, path: str) -> None:
        """For a change that needs no notice, such as one that a hook has blocked."""
        if path in self._contents:
            self._contents[path] = read_text(path)

    def check(self) -> None:
        for path, before in self._contents.items():
            self._contents[path] = read_text(path)
            if self._contents[path] != before and self.expects_change:
                self._own[path] = self._contents[path]
            elif self._contents[path] != before:
                self._process.unemulated("reloading of a changed settings file", path)
        self.expects_change = False


def check_variables(process: Process, names: Iterable[str], where: str) -> None:
    own = [name for name in names if name.startswith(VARIABLE_PREFIXES) or name in VARIABLES.names]
    process.check_surface(VARIABLES, [name for name in own if os.environ.get(name)], where)


def check_settings(process: Process, values: Json, where: str) -> None:
    """Call it once the settings' `env` is in the environment."""
    process.check_surface(SETTINGS, without_comments(values), where)
    check_variables(process, settings.table(values, "env"), where)


def without_comments(values: Json) -> Json:
    """Also without the objects that are empty."""
    kept = {key: value for key, value in values.items() if not key.startswith(COMMENT_STARTS) and value != {}}
    if settings.table(kept, "permissions"):
        kept["permissions"] = without_comments(kept["permissions"])
    return kept


def check_files(process: Process, home: str, cwd: str) -> None:
    for name, support in surface.FILES.names.items():
        path = os.path.join(home, name[2:]) if name.startswith("~/") else os.path.join(cwd, name)
        if support == "not emulated" and os.path.exists(path):
            process.check_surface(surface.FILES, [name], path)
