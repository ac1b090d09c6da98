"""The tools that change files: `write` and `edit`, and `apply_patch`, which GPT-5 and later have in their place."""

import os

from emulators.dialects.opencode import diffs
from emulators.dialects.opencode.tools.base import CallError, CallResult, OpencodeTool
from emulators.hints import Json, Step
from emulators.toolkit import edits, patches

NOT_FOUND = (
    "Could not find oldString in the file. It must match exactly, including whitespace, indentation, and line endings."
)
NOT_UNIQUE = "Found multiple matches for oldString. Provide more surrounding context to make the match unique."
LETTERS = {"add": "A", "delete": "D", "update": "M", "move": "M"}


def _format(tool: OpencodeTool, path: str) -> bool:
    """Runs the formatters on a file that has been written, and returns whether there are any."""
    if tool.project.config.get("formatter", False) is False:
        return False
    from emulators.dialects.opencode import formatters

    return formatters.run(tool.project, path, tool.session.wait)


def _publish_write(tool: OpencodeTool, path: str, existed: bool) -> None:
    tool.project.publish("file.edited", file=path)
    tool.project.publish("file.watcher.updated", file=path, event="change" if existed else "add")


class OpencodeWrite(OpencodeTool):
    def authorize(self) -> None:
        path = self.file = self.path(self.input["filePath"])
        self.ask_if_outside(path)
        self.existed = os.path.exists(path)
        self.before, self.after = self.change()
        self.diff = diffs.shown(path, self.before, self.after)
        self.project.proposals[self.call.id] = self.before, self.after
        try:
            self.ask("edit", [self.project.relative(path)], filepath=path, diff=self.diff)
        finally:
            del self.project.proposals[self.call.id]

    def change(self) -> tuple[str, str]:
        """The file's content before and after."""
        if os.path.isdir(self.file):
            raise CallError(f"BadResource: FileSystem.readFile ({self.file})")
        return edits.existing(self.file) or "", self.input["content"]

    def execute(self) -> CallResult:
        try:
            edits.write(self.file, self.after)
        except OSError as error:
            raise OSError(error.errno, error.strerror, self.file) from None  # and not the folder that could not be made
        if _format(self, self.file) and self.existed:
            self.diff = diffs.shown(self.file, self.before, edits.existing(self.file) or "")
        _publish_write(self, self.file, self.existed)
        return self.describe("")

    def describe(self, output: str) -> CallResult:
        metadata = {"diagnostics": {}, "filepath": self.file, "exists": self.existed}
        return CallResult(self.project.relative(self.file), "Wrote file successfully.", metadata)


class OpencodeEdit(OpencodeWrite):
    def authorize(self) -> None:
        if self.input["oldString"] == self.input["newString"] and not self.pretended:
            raise CallError("No changes to apply: oldString and newString are identical.")
        earlier = self.siblings[: self.siblings.index(self)]  # edits of one file take turns
        same = [one for one in earlier if (one.name, one.input.get("filePath")) == ("edit", self.input["filePath"])]
        if same:
            self.session.wait(lambda: all(one.ending for one in same))
        super().authorize()

    def change(self) -> tuple[str, str]:
        path, old, new = self.file, self.input["oldString"], self.input["newString"]
        if self.pretended or not (old or self.existed):
            return old, new
        if not old:
            raise CallError("oldString cannot be empty when editing an existing file.")
        if not self.existed:
            raise CallError(f"File {path} not found")
        if os.path.isdir(path):
            raise CallError(f"Path is a directory, not a file: {path}")
        try:
            return edits.replaced(path, old, new, self.input.get("replaceAll", False))
        except edits.NoSingleMatch as found:
            if not found.count and _nearly_has(edits.read(path), old):
                self.session.process.unemulated("an edit whose old text matches only nearly", path)
            raise CallError(NOT_UNIQUE if found.count else NOT_FOUND) from None

    def describe(self, output: str) -> CallResult:
        filediff = {"file": self.file, "patch": self.diff, **diffs.counts(self.diff)}
        metadata = {"diagnostics": {}, "diff": self.diff, "filediff": filediff}
        self.show_progress(metadata=metadata)
        return CallResult(self.project.relative(self.file), "Edit applied successfully.", metadata)


def _nearly_has(content: str, old: str) -> bool:
    """Whether opencode may find the text all the same: but for white space, or by its first and last lines."""
    wanted, lines = [line.strip() for line in old.strip().split("\n")], [line.strip() for line in content.split("\n")]
    by_ends = len(wanted) > 2 and wanted[0] in lines and wanted[-1] in lines
    return by_ends or " ".join(old.split()) in " ".join(content.split())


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
        proposed = {f"{self.call.id} {one.path}": (one.before or "", one.after or "") for one in self.changes}
        self.project.proposals |= proposed
        try:
            self.ask("edit", names, filepath=", ".join(names), diff=self.diff, files=self.files)
        finally:
            for key in proposed:
                del self.project.proposals[key]

    def execute(self) -> CallResult:
        for change in self.changes:
            existed = os.path.exists(change.moved_to or change.path)
            change.make()
            if change.after is not None:
                _format(self, change.moved_to or change.path)
                _publish_write(self, change.moved_to or change.path, existed)
            if change.after is None or change.moved_to not in (None, change.path):
                self.project.publish("file.watcher.updated", file=change.path, event="unlink")
        return self.describe("")

    def describe(self, output: str) -> CallResult:
        lines = (f"{LETTERS[file['type']]} {file['relativePath']}" for file in self.files)
        summary = "\n".join(["Success. Updated the following files:", *lines])
        return CallResult(summary, summary, {"diff": self.diff, "files": self.files, "diagnostics": {}})

    def _changes(self) -> list[patches.FileChange]:
        """What the patch does. It holds only whole lines, so a `write` or `edit` step's own texts decide."""
        step = self.call.step
        if step["do"] == "tool" or self.input["patchText"] != patch_for(step, self.path(step["path"])):
            return patches.read(self.input["patchText"], self.session.cwd)
        change = patches.FileChange("add" if step["do"] == "write" else "update", step["path"], self.session.cwd)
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

    def _described(self, change: patches.FileChange) -> Json:
        diff = diffs.shown(change.path, "" if change.kind == "add" else change.before or "", change.after or "")
        moved = {"type": "move", "movePath": change.moved_to} if change.moved_to else {}
        named = {"filePath": change.path, "relativePath": self.project.relative(change.moved_to or change.path)}
        return {**named, "type": change.kind, "patch": diff, **diffs.counts(diff), **moved}
