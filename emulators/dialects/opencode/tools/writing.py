"""The `write` and `edit` tools."""

import os

from emulators.dialects.opencode import diffs
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.tools.base import CallError, CallResult, OpencodeTool
from emulators.toolkit import edits

NOT_FOUND = (
    "Could not find oldString in the file. It must match exactly, including whitespace, indentation, and line endings."
)
NOT_UNIQUE = "Found multiple matches for oldString. Provide more surrounding context to make the match unique."


def write(project: Project, path: str, content: str) -> None:
    event = "change" if os.path.exists(path) else "add"
    try:
        edits.write(path, content)
    except OSError as error:
        error.filename = path  # and not the folder that could not be made
        raise
    project.publish("file.edited", file=path)
    project.publish("file.watcher.updated", file=path, event=event)


class OpencodeWrite(OpencodeTool):
    def authorize(self) -> None:
        path = self.file = self.path(self.input["filePath"])
        self.ask_if_outside(path)
        self.existed = os.path.exists(path)
        before, self.after = self.change()
        self.diff = diffs.shown(path, before, self.after)
        self.project.proposals[self.call.id] = before, self.after
        try:
            self.ask("edit", [self.project.relative(path)], filepath=path, diff=self.diff)
        finally:
            del self.project.proposals[self.call.id]

    def change(self) -> tuple[str, str]:
        """The file's content before and after."""
        return edits.existing(self.file) or "", self.input["content"]

    def execute(self) -> CallResult:
        write(self.project, self.file, self.after)
        return self.describe("")

    def describe(self, output: str) -> CallResult:
        metadata = {"diagnostics": {}, "filepath": self.file, "exists": self.existed}
        return CallResult(self.project.relative(self.file), "Wrote file successfully.", metadata)


class OpencodeEdit(OpencodeWrite):
    def change(self) -> tuple[str, str]:
        path, old, new = self.file, self.input["oldString"], self.input["newString"]
        if self.pretended or not (old or self.existed):
            return old, new
        if old == new:
            raise CallError("No changes to apply: oldString and newString are identical.")
        if not old:
            raise CallError("oldString cannot be empty when editing an existing file.")
        if not self.existed:
            raise CallError(f"File {path} not found")
        if os.path.isdir(path):
            raise CallError(f"Path is a directory, not a file: {path}")
        try:
            return edits.replaced(path, old, new, self.input.get("replaceAll", False))
        except edits.NoSingleMatch as found:
            raise CallError(NOT_UNIQUE if found.count else NOT_FOUND) from None

    def describe(self, output: str) -> CallResult:
        filediff = {"file": self.file, "patch": self.diff, **diffs.counts(self.diff)}
        metadata = {"diagnostics": {}, "diff": self.diff, "filediff": filediff}
        self.show_progress(metadata=metadata)
        return CallResult(self.project.relative(self.file), "Edit applied successfully.", metadata)
