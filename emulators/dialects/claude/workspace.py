"""The folders that claude's tools work in, and what it knows of their files."""

import os

from emulators import files
from emulators.hints import Json


class ClaudeWorkspace:
    def __init__(self) -> None:
        #: The folder that claude was started in, and the one where the last shell command ended.
        self.root = self.cwd = os.getcwd()
        #: What the session's file keeps about the work tree that the session has to itself, if it has one.
        self.worktree: Json | None = None
        self.added: list[str] = []
        #: The added folders that the client is told of, which are all but those of the project's settings.
        self.listed: list[str] = []
        #: The files that the model has read in full, or has written.
        self.known_files: set[str] = set()
        #: Whether a shell command has run. Until then claude does not know which variables the shell has.
        self.has_shell = False
        #: What each file held when the model last read any part of it.
        self.last_read: dict[str, int] = {}
        #: The one file that plan mode may write, once it has a name.
        self.plan_file = ""

    def add(self, folders: list[str], is_listed: bool = True) -> None:
        for path in (os.path.abspath(files.expand_home(path.replace("\0", ""))) for path in folders):
            if os.path.isdir(path) and path not in self.added and not f"{path}/".startswith(f"{self.root}/"):
                self.added.append(path)
                self.listed += [path] if is_listed else []

    def contains(self, path: str) -> bool:
        real = os.path.join(os.path.realpath(path.replace("\0", "")), "")
        return any(real.startswith(os.path.join(os.path.realpath(top), "")) for top in (self.root, *self.added))

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, files.expand_home(path.replace("\0", ""))))
