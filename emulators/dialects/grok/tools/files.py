"""The tools that read and change a file: the client's if it offers its own, and else this machine's."""

import os
from contextlib import suppress

from emulators import files
from emulators.dialects.grok.tools.base import GrokToolRun, result
from emulators.engine.events import ToolOutcome
from emulators.hints import Json
from emulators.protocols import acp
from emulators.protocols.acp_view import AcpView
from emulators.protocols.jsonrpc import RpcError
from emulators.toolkit import edits

MOST_LINES = 1000
CONTEXT_LINES = 3


class _FileRun(GrokToolRun):
    @property
    def path(self) -> str:
        return os.path.normpath(os.path.join(self.session.cwd, files.expand_home(self.access()[1])))

    @property
    def _files(self) -> AcpView | None:
        offers = self.conversation.client.offers.get("fs", {})
        return self.view if offers.get("readTextFile") and offers.get("writeTextFile") else None

    def access(self) -> tuple[str, str]:
        return ("read", self.call.input["target_file"]) if self.about[2] else ("edit", self.call.input["file_path"])

    def shown(self, **location: object) -> Json:
        kind, path = self.access()
        about = {"kind": kind, "title": f"{self.about[1]} `{path}`", "input": {"path": path}}
        return about | {"locations": [{"path": path, **location}]}

    def read(self, errors: str = "replace") -> str:
        view = self._files
        return view.read_file(self.path, self.session.wait) if view else edits.read(self.path, errors)

    def existing(self) -> str | None:
        with suppress(OSError, RpcError):
            return self.read()
        return None

    def write(self, content: str) -> None:
        if not (view := self._files):
            return edits.write(self.path, content)
        view.write_file(self.path, content, self.session.wait)
        return self.conversation.changed.append(self.path)

    def unreadable(self, error: OSError) -> ToolOutcome:
        if isinstance(error, FileNotFoundError):
            return self.error("FileNotFound", f"Error: {self.path} does not exist.")
        if isinstance(error, IsADirectoryError):
            return self.error("IsADirectory", f"Error: {self.path} is a directory, not a file.")
        raise error

    def error(self, name: str, text: str) -> ToolOutcome:
        return result(text, {"type": self.variant, name: text}, failed=True)

    def applied(self, old: str, new: str, details: list[Json], text: str, short: str = "") -> ToolOutcome:
        done = {"old_string": old, "new_string": new, "absolute_path": self.path, "edits": {"details": details}}
        done |= {"tool_output_for_prompt": text, "tool_output_for_prompt_concise": short or text}
        diff = acp.tool_diff(self.path, old, new) | {"_meta": {"details": details}}
        return result(text, {"type": "SearchReplace", "EditsApplied": done}, content=[diff])


class GrokReadRun(_FileRun):
    about = ("read", "Read", True)
    variant = "ReadFile"

    def describe(self) -> Json:
        offset = self.call.input.get("offset")
        return self.shown(**({"line": offset} if offset else {}))

    def execute(self) -> ToolOutcome:
        try:
            text = self.read()
        except OSError as error:
            return self.unreadable(error)
        if "\0" in text:
            self.session.process.unemulated("reading a file that is no text", self.path)
        if self.path.endswith("/SKILL.md"):
            self.session.added_context.append(text)
        return self.scripted(text, False)

    def finish(self, outcome: ToolOutcome) -> None:
        super().finish(outcome)
        if outcome.allowed and not outcome.failed and self.path in self.conversation.skills.values():
            self.conversation.show_commands()

    def scripted(self, output: str, failed: bool) -> ToolOutcome:
        if failed:
            return self.error("FileReadError", output)
        offset, limit = self.call.input.get("offset"), self.call.input.get("limit")
        lines, start = output.split("\n") if output else [], max(offset or 1, 1)
        end = start - 1 + min(limit or MOST_LINES, MOST_LINES)
        taken = lines[start - 1 : end]
        text = "\n".join(f"{at}→{one}" if at == start or at % 10 == 0 else one for at, one in enumerate(taken, start))
        found: Json = {"content": text, "content_concise": text} if output else {"content": text}
        found |= {"absolute_path": self.path, "offset": offset} | ({"limit": limit} if limit else {})
        found |= {"raw_output": "\n".join(taken) + "\n" * (end < len(lines)), "total_lines": len(lines)}
        raw = {"type": self.variant, "FileContent": found}
        return result(text or "File is empty.", raw, content=[acp.tool_text(text)])


class GrokWriteRun(_FileRun):
    about = ("write", "Write", False)
    variant = "Write"
    options = ("allow-edits-session", "allow-once", "reject-once")

    def describe(self) -> Json:
        return self.shown() | {"content": [acp.tool_diff(self.path, "", self.call.input["content"])]}

    def execute(self) -> ToolOutcome:
        old, new = self.existing(), self.call.input["content"]
        self.write(new)
        text = f"The file {self.path} has been created." if old is None else f"Wrote file successfully to {self.path}."
        return self.applied(old or "", new, [_detail("", old or "", new, "")], text)


class GrokEditRun(_FileRun):
    about = ("edit", "Edit", False)
    variant = "SearchReplace"
    options = GrokWriteRun.options

    def describe(self) -> Json:
        given, old, text = self.call.input, self.call.input["old_string"], self.existing() or ""
        diff = acp.tool_diff(self.path, old, given["new_string"])
        if old and old in text:
            diff["_meta"] = dict.fromkeys(("old_line", "new_line"), text.partition(old)[0].count("\n") + 1)
        return self.shown() | {"content": [diff], "rawInput": {"replace_all": bool(given.get("replace_all"))}}

    def execute(self) -> ToolOutcome:
        old, new, everywhere = (self.call.input.get(key, "") for key in ("old_string", "new_string", "replace_all"))
        if old == new:
            return self.error("InvalidInput", "Old string and new string are the same")
        try:
            before = self.read("surrogateescape") if old else ""
            after = edits.replace_once(before, old, new, everywhere) if old else new
        except OSError as error:
            return self.unreadable(error)
        except edits.NoSingleMatch as found:
            if found.count:
                return self.error("MultipleMatchesFound", "The string to replace was found multiple times in the file.")
            text = "The string to replace was not found in the file."
            raw = {"type": self.variant, "NoMatchesFound": {"message": text, "file_path": self.path}}
            return result(text, raw, failed=True)
        self.write(after)
        shown = before.encode(errors="replace").decode()
        parts = (shown if old in shown else shown.replace("\r\n", "\n")).split(old) if old else ["", ""]
        details = [_detail(new.join(parts[:at]), old, new, new.join(parts[at:])) for at in range(1, len(parts))]
        text = f"The file {self.access()[1]} has been {'updated' if old else 'created'}"
        if len(details) > 1:
            every = f"{text}. All occurrences were"
            return self.applied(old, new, details, f"{every} successfully replaced.", f"{every} replaced.")
        return self.applied(old, new, details, f"{text} successfully.", f"{text}.")


def _detail(before: str, old: str, new: str, after: str) -> Json:
    *above, prefix = before.split("\n")
    below = after if new.endswith("\n") else after.partition("\n")[2]
    detail = {"old_string": old, "old_line": len(above) + 1, "new_string": new, "new_line": len(above) + 1}
    detail["context_before"] = "".join(f"{line}\n" for line in above[-CONTEXT_LINES:])
    return detail | {"context_after": "".join(below.splitlines(True)[:CONTEXT_LINES]), "line_prefix": prefix}
