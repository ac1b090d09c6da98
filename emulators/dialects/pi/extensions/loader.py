"""Loads the extensions of each session."""

import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

from emulators.dialects.pi import surface, trust
from emulators.dialects.pi.events import PiEvents
from emulators.dialects.pi.settings import PiSettings
from emulators.errors import Refusal
from emulators.toolkit.node import NodeHost, NodeUnavailable
from emulators.types import Json

ADAPTER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "js", "extensions.mjs")


class ExtensionLoader:
    """For each session: `reset`, perhaps `ask_trust`, `load`, and `bind` once the session is open."""

    def __init__(self, settings: PiSettings, events: PiEvents, served: Mapping[str, Callable[..., Any]]) -> None:
        self._settings = settings
        self._events = events
        self._served = served

    def reset(self) -> None:
        self._events.handled, self._events.commands = set(), {}
        self._events.post("reset")

    def ask_trust(self, sources: list[Json], cwd: str) -> bool | None:
        """Loads those that are not the project's, and returns what their `project_trust` handlers decide."""
        self.load(sources)
        answer = self._events.host.call("trust", {"cwd": cwd}) if self._events.host else {}
        for warning in answer.get("warnings", ()):
            self._settings.warn(warning)
        if "trusted" not in answer:
            return None
        if answer.get("remember") is True:
            trust.remember(self._settings, cwd, answer["trusted"])
        return bool(answer["trusted"])

    def load(self, sources: list[Json]) -> Json:
        """Runs the factory of each that has not yet run. Returns their `errors`, `flags` and `commands`."""
        settings, present = self._settings, [source for source in sources if os.path.exists(source["path"])]
        absent = [source["path"] for source in sources if source not in present]
        unknown = [(path, f"Unknown built-in extension: {path}") for path in absent if path.startswith("builtin:")]
        errors = [(path, f"Extension path does not exist: {path}") for path in absent if os.path.isabs(path)]
        if present and not self._events.host:
            try:
                self._start()
            except NodeUnavailable as error:
                errors += [(source["path"], f"agentemu: {error}") for source in present]
        if not self._events.host:
            return {"errors": unknown + errors, "flags": {}, "commands": []}
        loaded: Json = self._events.host.call("load", {"sources": present, "cwd": settings.project})
        return loaded | {"errors": loaded["errors"] + unknown + loaded["conflicts"] + errors}

    def bind(self) -> None:
        """Gives the open session what the extensions have registered."""
        if self._events.host:
            self._events.host.call("bind", {})

    def refuse(self, errors: list[tuple[str, str]]) -> None:
        if errors:
            lines = [f'Error: Failed to load extension "{path}": {error}' for path, error in errors]
            lines = [journal_limit(self._settings, line) for line in lines]
            raise Refusal("\n".join([*lines, 'Hint: Start without extensions using "pi -ne".']))

    def _start(self) -> None:
        settings = self._settings
        host = self._events.host = NodeHost(settings.process, ADAPTER, settings.cwd, self._served)
        gaps = surface.listed_gaps(surface.EVENTS) + surface.listed_gaps(surface.EXTENSION_API)
        mode = "print" if settings.mode == "text" else settings.mode
        # An extension may read the command line, or start another pi with `node` and this one's file.
        launcher = os.path.join(os.path.dirname(os.path.realpath(sys.argv[0])), ".agentemu", "pi.mjs")
        given = {"mode": mode, "commandLine": settings.arguments.unknown, "gaps": gaps}
        host.call("configure", given | {"argv": [launcher, *sys.argv[1:]]})


def journal_limit(settings: PiSettings, error: str) -> str:
    """Returns the error. If a limit of the emulator caused it, it is journalled, so that the run fails."""
    if "agentemu: " in error:
        settings.process.journal.record({"event": "error", "message": error.replace("agentemu: ", "")})
    return error
