"""What each tool checks and does."""

from __future__ import annotations

import os
import re

from emulators.dialects.qwen.calls import SHELL, STRUCTURED, edits_by_itself
from emulators.dialects.qwen.results import QwenResult, ToolError, shell_display
from emulators.engine.events import Call, is_pretended
from emulators.errors import cause
from emulators.hints import TYPE_CHECKING, Json
from emulators.protocols import validation
from emulators.protocols.jsonrpc import RpcError
from emulators.protocols.notation import schema
from emulators.toolkit import commands, edits, shell

if TYPE_CHECKING:
    from emulators.dialects.qwen.session import QwenSession

INPUTS: dict[str, Json] = {
    SHELL: {"command": str, "directory?": str, "timeout?": int, "description?": str, "is_background?": bool},
    "read_file": {"file_path": str, "offset?": int, "limit?": int},
    "write_file": {"file_path": str, "content": str},
    "edit": {"file_path": str, "old_string": str, "new_string": str, "replace_all?": bool},
    "glob": {"pattern": str, "path?": str},
    "grep_search": {"pattern": str, "path?": str, "glob?": str},
}
#: For these, status 1 is an answer and no error.
ANSWER_WITH_ONE = ("grep", "rg", "diff", "test", "[", "[[")
SLEEP = r"\s*sleep\s+(\d+(?:\.\d+)?)(ms|s|m|h|d|)\s*(?:(?:&&|\|\||;|\n)\s*(.*)|#.*)?"
#: qwen cuts a result that is longer.
MOST_CHARACTERS, MOST_LINES = 25_000, 1000


class Effect:
    def __init__(self, session: QwenSession, call: Call) -> None:
        self.session, self.chat, self.call, self.given = session, session.chat, call, call.input
        self.path = str(call.input.get("file_path", "")) if isinstance(call.input, dict) else ""
        #: For a write or an edit, once it is prepared: the file's content, or None, and what it is to become.
        self.change: tuple[str | None, str] | None = None

    def check(self) -> None:
        """Raises ToolError for input that the tool does not take."""
        name, given, servers = self.call.name, self.given, self.chat.servers
        wanted = self.chat.schema if name == STRUCTURED else schema(INPUTS.get(name, dict), null_optionals=True)
        if servers and name in servers.named():
            wanted = servers.named()[name][1].get("inputSchema")
        for mismatch in validation.mismatches(given, schema(dict)) or validation.mismatches(given, wanted or {}):
            if mismatch.keyword == "type" and isinstance(mismatch.value, str | int) and "boolean" in mismatch.message:
                self.session.process.unemulated("the conversion of a value of another type", f"a call of {name}")
            raise ToolError(f"params{mismatch.pointer} {mismatch.message}")
        if any("\0" in str(given.get(key)) for key in ("file_path", "path", "directory")):
            raise ToolError("A path cannot hold a null byte.")
        if "file_path" in INPUTS.get(name, ()) and not os.path.isabs(self.path):
            words = ", but was relative" if name == "read_file" else ""
            raise ToolError(f"File path must be absolute{words}: {self.path}")
        if name == SHELL:
            self._check_command(given["command"], given.get("directory"))

    def prepare(self) -> None:
        """Works out a write or an edit. Raises ToolError if it cannot be made."""
        if self.call.name in ("write_file", "edit") and not is_pretended(self.call.step):
            try:
                self.change = self._changed()
            except OSError as error:
                raise ToolError(f"Could not read {self.path}: {cause(error)}") from None
            except RpcError as error:
                raise ToolError(str(error)) from None

    def run(self) -> QwenResult:
        name = self.call.name
        try:
            result = self._run(name)
        except OSError as error:
            raise ToolError(f"Could not use {self.path}: {cause(error)}") from None
        except RpcError as error:
            raise ToolError(str(error)) from None
        if len(result.content) > MOST_CHARACTERS or result.content.count("\n") > MOST_LINES:
            self.session.process.unemulated("the cutting of a long result", f"a call of {name}")
        return result

    def pretend(self, output: str, failed: bool) -> QwenResult:
        if self.call.name == SHELL:
            return self._shell_result(output, int(failed))
        if self.call.name == "read_file" and not failed and os.path.isfile(self.path):
            self._see(whole=False)
        return QwenResult(output, error=failed)

    def _run(self, name: str) -> QwenResult:
        if name == SHELL:
            return self._shell()
        if name == "read_file":
            return self._read()
        if name in ("write_file", "edit"):
            return self._write()
        if name in ("glob", "grep_search"):
            from emulators.dialects.qwen.search import search

            return search(name, self.given, self.chat.cwd, self.session.process)
        if name == STRUCTURED:
            result = QwenResult("Structured output accepted.")
            result.final = True
            return result
        if self.chat.servers and name in self.chat.servers.named():
            return self.chat.servers.call(name, self.given, self.session.wait)
        raise ToolError(f"agentemu: the tool {name} is not emulated")

    def _check_command(self, command: str, folder: str | None) -> None:
        if not command.strip():
            raise ToolError("Command cannot be empty.")
        if folder and not os.path.isabs(folder):
            raise ToolError("Directory must be an absolute path.")
        if folder and not self.chat.contains(folder):
            raise ToolError(f"Directory '{folder}' is not within any of the registered workspace directories.")
        if self.given.get("is_background") or re.search(r"\b(pkill|killall|taskkill)\b.*(node|qwen)", command):
            self.session.process.unemulated("a command in the background, or one that could end qwen", command[:80])
        if edits_by_itself(command):
            self.session.process.unemulated("the checks of an edit, which qwen applies to `sed -i`", command[:80])
        found = re.fullmatch(SLEEP, command, re.S)
        seconds = float(found[1]) * {"ms": 0.001, "s": 1, "": 1}.get(found[2], 60) if found else 0
        if found and seconds >= 2 and (found[3] or "# intentional-sleep:" not in command):
            sleep = f"sleep {found[1]}{found[2]}"
            what = f"{sleep} followed by: {found[3].strip()}" if found[3] else f"standalone {sleep}"
            raise ToolError(f"Blocked: {what}. Run blocking commands in the background")

    def _shell(self) -> QwenResult:
        given, limit = self.given, self.given.get("timeout") or 120_000
        folder = given.get("directory") or self.chat.cwd
        env = {"QWEN_CODE": "1", "QWEN_CODE_SESSION_ID": self.session.id}
        command = commands.Command([commands.bash(), "-c", given["command"]], folder, env)
        output = command.finish(self.session.wait, limit / 1000).out.text.strip()
        if not command.timed_out:
            return self._shell_result(output, command.status or 0)
        so_far = f"Below is the output before it timed out:\n{output}"
        text = f"Command timed out after {limit}ms before it could complete. "
        text += so_far if output else "There was no output before it timed out."
        return QwenResult(text, shell_display(text, output, folder, "timed_out", None, 15), error=True)

    def _shell_result(self, output: str, status: int) -> QwenResult:
        command, folder, output = self.given["command"], self.given.get("directory"), output.strip()
        code, signal = (status, None) if status >= 0 else (None, -status)
        fields = {"Command": command, "Directory": folder or "(root)", "Output": output or "(empty)", "Error": None}
        fields |= {"Exit Code": code, "Signal": signal, "Process Group PGID": None}
        text = "\n".join(f"{name}: {'(none)' if value is None else value}" for name, value in fields.items())
        error = status != 0
        if status == 1 and (last := shell.parse(command).commands[-1:]) and last[0].words:
            error = os.path.basename(last[0].words[0]) not in ANSWER_WITH_ONE
        ended = f"Command terminated by signal: {signal}" if signal else f"Command exited with code: {code}"
        outcome, summary = "failed" if error else "completed", output or (ended if status else "")
        shown = shell_display(summary, output, folder or self.chat.cwd, outcome, code, signal)
        result = QwenResult(text, shown, error=error)
        result.output, result.failed = output, status != 0
        return result

    def _stamp(self) -> tuple[int, int]:
        found = os.stat(self.path)
        return found.st_size, found.st_mtime_ns

    def _see(self, whole: bool) -> None:
        self.chat.seen[os.path.realpath(self.path)] = self._stamp(), whole

    def _read(self) -> QwenResult:
        path, short = self.path, os.path.relpath(self.path, self.chat.cwd)
        if not os.path.exists(path):
            raise ToolError(f"File not found: {path}", "File not found.")
        if os.path.isdir(path):
            raise ToolError(f"Path is a directory, not a file: {path}", "Path is a directory.")
        start, limit = max(0, self.given.get("offset") or 0), self.given.get("limit")
        if not (start or limit) and self.chat.seen.get(os.path.realpath(path)) == (self._stamp(), True):
            return QwenResult(f"[File {short} unchanged since last read in this session]", f"Unchanged: {short}")
        text = self.session.read_text(path, "read_file")
        if "\0" in text:
            self.session.process.unemulated("reading a file that is no text", path)
        lines = text.split("\n")
        shown = lines[start:][:limit]
        self._see(whole=not (start or limit))
        if len(shown) == len(lines):
            return QwenResult(text, "")
        span = f"lines {start + 1}-{start + len(shown)} of {len(lines)}"
        return QwenResult(f"Showing {span} total lines.\n\n---\n\n" + "\n".join(shown), f"Read {span} from {short}")

    def _changed(self) -> tuple[str | None, str]:
        path, given, before = self.path, self.given, None
        if os.path.isdir(path):
            raise ToolError(f"Path is a directory, not a file: {path}")
        if os.path.exists(path):
            if (seen := self.chat.seen.get(os.path.realpath(path))) is None:
                raise ToolError(f"File {path} has not been read in this session.")
            if seen[0] != self._stamp():
                raise ToolError(f"File {path} has been modified since you last read it")
            before = self.session.read_text(path, self.call.name)
        if self.call.name == "write_file":
            return before, given["content"]
        old, new = given["old_string"], given["new_string"]
        if before is None and old:
            raise ToolError(f"File not found: {path}")
        if before is None:
            return None, new
        if not old:
            raise ToolError(f"File already exists, cannot create: {path}")
        if not new and not old.endswith("\n") and f"{old}\n" in before:  # deleting a text takes its line end too
            old += "\n"
        try:
            after = edits.replace_once(before, old, new, bool(given.get("replace_all")))
        except edits.NoSingleMatch as found:
            where = f"for old_string in {path}"
            if found.count:
                many = f"Found {found.count} occurrences {where} but replace_all was not enabled."
                raise ToolError(f"Failed to edit. {many}") from None
            if re.sub(r"\W", "", old) in re.sub(r"\W", "", before):
                self.session.process.unemulated("an edit whose text matches only roughly", path)
            raise ToolError(f"Failed to edit, 0 occurrences found {where}. No edits made.") from None
        if after == before:
            raise ToolError(f"No changes to apply. The old_string and new_string are identical in file: {path}")
        return before, after

    def _write(self) -> QwenResult:
        path, writes = self.path, self.call.name == "write_file"
        before, after = self._changed()
        self.session.write_text(path, after, self.call.name)
        if os.path.exists(path):
            self._see(whole=False)
        if writes:
            text = f"Successfully {'created and wrote to new' if before is None else 'overwrote'} file: {path}."
        elif before is None:
            text = f"Created new file: {path} with provided content.{_near(before, after)}"
        else:
            text = f"The file: {path} has been updated.{_near(before, after)}"
        return QwenResult(text, _diff(path, before or "", after, writes))


def _near(before: str | None, after: str) -> str:
    """The changed lines of an edited file, with four more on each side."""
    lines, hunks = after.split("\n"), edits.hunks(before or "", after, 0)
    if not after:
        return ""
    start, end = max(1, hunks[0].new_start - 4), min(len(lines), hunks[-1].new_start + hunks[-1].new_count + 3)
    shown = "\n".join(lines[start - 1 : end])
    return f" Showing lines {start}-{end} of {len(lines)} from the edited file:\n\n---\n\n{shown}"


def _diff(path: str, before: str, after: str, writes: bool) -> Json:
    name, (old, new) = os.path.basename(path), ("Original", "Written") if writes else ("Current", "Proposed")
    patch = f"Index: {name}\n{'=' * 67}\n--- {name}\t{old}\n+++ {name}\t{new}\n{edits.unified(before, after)}"
    counts: Json = {}
    for way, sign in (("added", "+"), ("removed", "-")):
        lines = [line[1:] for hunk in edits.hunks(before, after) for line in hunk.lines if line[0] == sign]
        counts |= {f"model_{way}_lines": len(lines), f"model_{way}_chars": sum(map(len, lines))}
        counts |= {f"user_{way}_lines": 0, f"user_{way}_chars": 0}
    contents = {"originalContent": before, "newContent": after}
    return {"fileDiff": patch, "fileName": name, "filePath": path, **contents, "diffStat": counts}
