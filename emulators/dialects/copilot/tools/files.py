"""The tools `view`, `create` and `edit`."""

import os

from emulators.dialects.copilot.tools.base import CopilotToolError, CopilotToolRun
from emulators.engine.events import ToolOutcome, is_pretended
from emulators.errors import cause
from emulators.hints import Json
from emulators.toolkit import edits
from emulators.toolkit.config import listing


class CopilotFileTool(CopilotToolRun):
    doing = ""

    @property
    def path(self) -> str:
        return os.path.normpath(os.path.join(self.session.cwd, self.call.input["path"]))

    def intention(self) -> str:
        return f"{self.doing} at {self.call.input['path']}."

    def paths(self) -> list[str]:
        return [self.path]

    def read(self, errors: str = "replace") -> str:
        try:
            return edits.read(self.path, errors)
        except OSError as error:
            why = edits.node_error(error, "read" if isinstance(error, IsADirectoryError) else f"open {self.path!r}")
            raise CopilotToolError(f"Unhandled error: Error: {why}") from None

    def diff(self, hunks: str, creates: bool = False) -> str:
        head = "create file mode 100644\nindex 0000000..0000000" if creates else "index 0000000..0000000 100644"
        before = "/dev/null" if creates else self.path
        return f"\ndiff --git a{self.path} b{self.path}\n{head}\n--- a{before}\n+++ b{self.path}\n{hunks}"


class CopilotView(CopilotFileTool):
    title, doing = "Viewing file", "view the file"
    takes = (("path", str), ("view_range?", list))

    def request(self) -> Json:
        return {"kind": "read", "intention": f"Read file: {self.path}", "path": self.path}

    def act(self) -> ToolOutcome:
        if not os.path.exists(self.path):
            raise CopilotToolError("Path does not exist")
        is_folder, first = os.path.isdir(self.path), 1
        lines = [name for name in listing(self.path) if name[0] != "."] if is_folder else self.read().split("\n")
        match self.call.input.get("view_range"):
            case [int(first), int(last)]:
                lines = lines[max(first, 1) - 1 : None if last < 0 else last]
        span = f"{first},{len(lines)}"
        hunk = f"@@ -{'1,0' if is_folder else span} +{span} @@\n" + "".join(f" {line}\n" for line in lines)
        return ToolOutcome("\n".join(lines), native={"result": {"detailedContent": self.diff(hunk, is_folder)}})


class CopilotCreate(CopilotFileTool):
    title, doing = "Creating file", "create a new file"
    takes: tuple[tuple[str, type], ...] = (("path", str), ("file_text", str))
    _before: str | None = None
    _after = ""

    def texts(self) -> tuple[str | None, str]:
        """The file's content before and after."""
        if os.path.exists(self.path):
            raise CopilotToolError("Path already exists")
        if self.call.step["do"] != "write" and not os.path.isdir(os.path.dirname(self.path)):
            raise CopilotToolError("Parent directory does not exist")
        return None, self.call.input["file_text"]

    def request(self) -> Json:
        try:
            self._before, self._after = self.texts()
        except CopilotToolError:
            if not is_pretended(self.call.step):
                raise
        after = {"after": {"path": self.path, "content": self._after}}
        before = {} if self._before is None else {"before": {"path": self.path, "content": self._before}}
        request: Json = {"kind": "write", "intention": f"{self.call.name.capitalize()} file", "fileName": self.path}
        request |= {"diff": self._change(), "newFileContents": self._after, "fileEdits": [before | after]}
        return request | {"canOfferSessionApproval": True}

    def _change(self) -> str:
        if self._before is None:
            lines = self._after.splitlines()
            return self.diff(f"@@ -1,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines), creates=True)
        return self.diff(edits.unified(self._before + "\n", self._after + "\n"))

    def act(self) -> ToolOutcome:
        try:
            edits.write(self.path, self._after)
        except OSError as error:
            raise CopilotToolError(f"Failed to write {self.path}: {cause(error)}") from None
        diff, changes = self._change(), self.conversation.changes
        signs = [line[:1] for line in diff.partition("\n@@")[2].split("\n")]
        changes["linesAdded"] += signs.count("+")
        changes["linesRemoved"] += signs.count("-")
        changes["filesModified"] = list(dict.fromkeys([*changes["filesModified"], self.path]))
        if self._before == self._after:
            same = {"result": {"detailedContent": self.diff("\n")}}
            return ToolOutcome("No changes made: old_str and new_str are the same", native=same)
        text = f"File {self.path} updated with changes."
        if self._before is None:
            text = f"Created file {self.path} with {len(self._after)} characters"
            self.session.emit("session.info", {"infoType": "file_created", "message": self.path})
        edited = [{"path": self.path, "kind": self.call.name}]
        return ToolOutcome(text, native={"fileEdits": edited, "result": {"detailedContent": diff}})

    def announce(self) -> None:
        model = self.session.model
        if model.startswith(("gpt-5.", "gpt-5-codex", "gpt-6")):
            self.session.process.unemulated("tool apply_patch, which this model has for create and edit", model)
        super().announce()


class CopilotEdit(CopilotCreate):
    title, doing = "Editing file", "edit the file"
    takes = (("path", str), ("old_str?", str), ("new_str?", str))

    def texts(self) -> tuple[str, str]:
        before = self.read("surrogateescape")
        old, new = self.call.input.get("old_str", ""), self.call.input.get("new_str", "")
        try:
            return before, new if old == before else edits.replace_once(before, old, new)
        except edits.NoSingleMatch as found:
            raise CopilotToolError("Multiple matches found" if found.count else "No match found") from None
