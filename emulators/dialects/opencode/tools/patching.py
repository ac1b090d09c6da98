"""The `apply_patch` tool, which GPT-5 and later models have in place of `write` and `edit`."""

from __future__ import annotations

import os

from emulators.dialects.opencode import diffs
from emulators.dialects.opencode.tools.base import CallError, CallResult, OpencodeTool
from emulators.dialects.opencode.tools.writing import write
from emulators.toolkit import edits, patches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.types import Json, Step

LETTERS = {"add": "A", "delete": "D", "update": "M", "move": "M"}


def patch_for(step: Step, path: str) -> str:
    """A `write` or `edit` step as a patch."""
    if step["do"] == "write":
        return patches.adding(path, step["content"])
    return patches.updating(path, step["old"], step["new"])


class OpencodeApplyPatch(OpencodeTool):
    def authorize(self) -> None:
        try:
            self.changes = self._changes()
        except patches.BadPatch as bad:
            raise CallError(f"apply_patch verification failed: {bad}") from None
        for path in filter(None, (path for change in self.changes for path in (change.path, change.moved_to))):
            self.ask_if_outside(path)
        self.files = [self._described(change) for change in self.changes]
        self.diff = "".join(f"{file['patch']}\n" for file in self.files)
        names = [self.project.relative(change.path) for change in self.changes]
        self.ask("edit", names, filepath=", ".join(names), diff=self.diff, files=self.files)

    def execute(self) -> CallResult:
        for change in self.changes:
            if change.after is not None:
                write(self.project, change.moved_to or change.path, change.after)
            if change.after is None or change.moved_to not in (None, change.path):
                os.unlink(change.path)
                self.project.publish("file.watcher.updated", file=change.path, event="unlink")
        return self.describe("")

    def describe(self, output: str) -> CallResult:
        lines = (f"{LETTERS[file['type']]} {file['relativePath']}" for file in self.files)
        summary = "\n".join(["Success. Updated the following files:", *lines])
        return CallResult(summary, summary, {"diff": self.diff, "files": self.files, "diagnostics": {}})

    def _changes(self) -> list[patches.Change]:
        """What the patch does. It holds only whole lines, so a `write` or `edit` step's own texts decide."""
        step = self.call.step
        if step["do"] == "tool" or self.input["patchText"] != patch_for(step, self.path(step["path"])):
            return patches.read(self.input["patchText"], self.session.cwd)
        change = patches.Change("add" if step["do"] == "write" else "update", step["path"], self.session.cwd)
        if step["do"] == "write":
            change.after = step["content"]
        elif self.pretended:
            change.before, change.after = step["old"], step["new"]
        else:
            try:
                change.before, change.after = edits.replaced(change.path, step["old"], step["new"])
            except OSError:
                raise patches.BadPatch(f"Failed to read file to update: {change.path}") from None
            except edits.NoSingleMatch:
                raise patches.BadPatch(f"Failed to find expected lines in {change.path}:\n{step['old']}") from None
        return [change]

    def _described(self, change: patches.Change) -> Json:
        diff = diffs.shown(change.path, "" if change.kind == "add" else change.before or "", change.after or "")
        moved = {"type": "move", "movePath": change.moved_to} if change.moved_to else {}
        named = {"filePath": change.path, "relativePath": self.project.relative(change.moved_to or change.path)}
        return {**named, "type": change.kind, "patch": diff, **diffs.counts(diff), **moved}
