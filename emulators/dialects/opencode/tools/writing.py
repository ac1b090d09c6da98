"""The `write` and `edit` tools."""

from __future__ import annotations

import os

from emulators.dialects.opencode import diffs
from emulators.dialects.opencode.tools.base import Result, Tool, ToolError
from emulators.toolkit import edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from emulators.dialects.opencode.project import Project
    from emulators.types import Json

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
    project.publish("file.edited", {"file": path})
    project.publish("file.watcher.updated", {"file": path, "event": event})


class Write(Tool):
    shape: ClassVar[Json] = {"content": str, "filePath": str}

    def permit(self) -> None:
        path = self.file = self.path(self.input["filePath"])
        self.ask_if_outside(path)
        self.existed = os.path.exists(path)
        before, self.after = self.change()
        self.diff = diffs.shown(path, before, self.after)
        self.session.app.proposals[self.part["callID"]] = before, self.after
        try:
            self.ask("edit", [self.project.relative(path)], filepath=path, diff=self.diff)
        finally:
            del self.session.app.proposals[self.part["callID"]]

    def change(self) -> tuple[str, str]:
        """The file's content before and after."""
        return edits.existing(self.file) or "", self.input["content"]

    def run(self) -> Result:
        write(self.project, self.file, self.after)
        return self.imagine("")

    def imagine(self, output: str) -> Result:
        metadata = {"diagnostics": {}, "filepath": self.file, "exists": self.existed}
        return Result(self.project.relative(self.file), "Wrote file successfully.", metadata)


class Edit(Write):
    shape: ClassVar[Json] = {"filePath": str, "oldString": str, "newString": str, "replaceAll?": bool}

    def change(self) -> tuple[str, str]:
        path, old, new = self.file, self.input["oldString"], self.input["newString"]
        if self.pretended or not (old or self.existed):
            return old, new
        if old == new:
            raise ToolError("No changes to apply: oldString and newString are identical.")
        if not old:
            raise ToolError("oldString cannot be empty when editing an existing file.")
        if not self.existed:
            raise ToolError(f"File {path} not found")
        if os.path.isdir(path):
            raise ToolError(f"Path is a directory, not a file: {path}")
        try:
            return edits.replaced(path, old, new, self.input.get("replaceAll", False))
        except edits.NoSingleMatch as found:
            raise ToolError(NOT_UNIQUE if found.count else NOT_FOUND) from None

    def imagine(self, output: str) -> Result:
        filediff = {"file": self.file, "patch": self.diff, **diffs.counts(self.diff)}
        metadata = {"diagnostics": {}, "diff": self.diff, "filediff": filediff}
        self.show_progress(metadata=metadata)
        return Result(self.project.relative(self.file), "Edit applied successfully.", metadata)
