"""The `snapshot` of each step, and what the steps of a turn have changed."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.opencode.project import Project
    from emulators.dialects.opencode.worktree import Tree
    from emulators.types import Json


class Snapshots:
    """Hashes the working files, but only in a turn that calls a tool: git costs more than the rest of a turn.

    Until then the project's id stands in for the hash of its files.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._enabled = project.in_git and project.config.get("snapshot", True)
        self._hash = project.id
        self._first: Tree | None = None
        self._last: Tree | None = None
        #: What has changed since `reset`.
        self.diffs: list[Json] = []

    def field(self) -> Json:
        return {"snapshot": self._hash} if self._enabled else {}

    def reset(self) -> None:
        self._first, self._last, self.diffs = None, None, []

    def start(self) -> None:
        """Notes the files as they are before the turn's first call."""
        if self._enabled and self._first is None:
            self._first = self._scan()

    def changes(self) -> Json | None:
        """Scans the files again. If they have changed, returns the fields of a `patch` part."""
        first, before = self._first, self._last
        if first is None or before is None:
            return None
        now = self._scan()
        if now.hash == before.hash:
            return None
        self.diffs = now.diffs(first)
        return {"hash": before.hash, "files": [os.path.join(now.root, name) for name in now.changed(before)]}

    def _scan(self) -> Tree:
        from emulators.dialects.opencode.worktree import Tree

        self._last = Tree(self._project.worktree, self._project.directory)
        self._hash = self._last.hash
        return self._last
