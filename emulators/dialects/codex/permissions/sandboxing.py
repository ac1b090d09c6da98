"""Runs a command in codex's sandbox, and says what of it this machine cannot enforce."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Mapping

from emulators.dialects.codex.permissions import PROTECTED
from emulators.engine import process
from emulators.toolkit import sandbox
from emulators.toolkit.config import listing

WHERE = "the sandbox"


class CommandSandbox(sandbox.Sandbox):
    def __init__(self, paths: Mapping[str, str], network: bool) -> None:
        super().__init__(paths, network)
        self._wanted = paths

    @contextlib.contextmanager
    def guarding(self, script: str, cwd: str, unemulated: Callable[[str, str], None]) -> Iterator[None]:
        """Keeps the script from making a guarded path that is missing, such as `.codex`, with an empty one there.

        codex does that for every command, even in `/tmp`, where other programs then see a `.git`. Here it is done
        only if the script names the path, and one that is made in another way is reported.
        """
        missing = [path for path, access in self._wanted.items() if access != "write" and self._can_be_made(path)]
        made: list[str] = []

        def clear() -> None:
            while made:
                with contextlib.suppress(OSError):
                    path = made.pop()
                    if os.path.isdir(path):
                        os.rmdir(path)
                    elif not os.path.getsize(path):
                        os.remove(path)

        process.cleanups.add(clear)
        try:
            for path in (path for path in missing if _is_named(path, script, cwd)):
                with contextlib.suppress(OSError):
                    if os.path.basename(path) in PROTECTED:
                        os.mkdir(path)
                    else:
                        open(path, "x").close()
                    made.append(path)
            self.paths = sandbox.Sandbox({**self._wanted, **dict.fromkeys(made, "read")}).paths
            self._report(script, cwd, unemulated)
            yield
        finally:
            clear()
            process.cleanups.discard(clear)
        for path in missing:
            if path not in self.paths and (os.path.isfile(path) or listing(path)):
                unemulated(f"keeping a command from making {path}", WHERE)

    def _can_be_made(self, path: str) -> bool:
        return not os.path.lexists(path) and sandbox.access(self._wanted, os.path.dirname(path)) == "write"

    def _report(self, script: str, cwd: str, unemulated: Callable[[str, str], None]) -> None:
        if not self.reads_all:
            unemulated("which system files a profile without `:root` leaves visible", WHERE)
        if not (self.network or sandbox.cuts_network()):
            unemulated("cutting the network on this kind of processor", WHERE)
        for path in self.unguarded():
            uses_git = "/.git/" in f"{path}/" and re.search(r"\bgit\b", script)
            if self.paths[path] == "deny" or uses_git or _is_named(path, script, cwd):
                unemulated(f"guarding {path}, since this process may not make a mount namespace", WHERE)


def _is_named(path: str, script: str, cwd: str) -> bool:
    folder, name = os.path.split(path)
    if folder != os.path.realpath(cwd):
        return f"{os.path.basename(folder)}/{name}" in script or os.path.relpath(path, cwd) in script
    return name in script or (name == ".git" and "git init" in script)
