"""The `read` tool, which opencode also uses on the files of a prompt."""

import os
import re
from base64 import b64decode
from urllib.parse import unquote

from emulators import jsontext
from emulators.dialects.opencode.settings import is_set
from emulators.dialects.opencode.tools.base import MAX_BYTES, MAX_LINES, CallError, CallResult, OpencodeTool, fitting
from emulators.hints import Json
from emulators.toolkit import edits
from emulators.toolkit.config import ancestors, read_text

LINE_LENGTH = 2000
PREVIEW_LINES = 20
SAMPLE = 4096
READABLE = ("text/plain", "application/x-directory")


class OpencodeRead(OpencodeTool):
    def authorize(self) -> None:
        self.file = self.path(self.input["filePath"])
        self.ask_if_outside(self.file, os.path.isdir(self.file))
        self.ask("read", [self.project.relative(self.file)])

    def execute(self) -> CallResult:
        output, metadata = read(self.file, self.input)
        if os.path.isfile(self.file) and (found := self._instructions()):
            texts = "\n\n".join(f"Instructions from: {path}\n{text}" for path, text in found.items())
            output, metadata["loaded"] = f"{output}\n\n<system-reminder>\n{texts}\n</system-reminder>", list(found)
        return CallResult(self.project.relative(self.file), output, metadata)

    def _instructions(self) -> dict[str, str]:
        """The instruction files between the file and the working folder that no earlier read has brought in."""
        found = {}
        for folder in ancestors(os.path.dirname(self.file)):
            if folder.startswith(self.project.directory) and folder != self.project.directory:
                paths = (os.path.join(folder, name) for name in _instruction_names())
                if (path := next(filter(os.path.exists, paths), self.file)) != self.file and (text := read_text(path)):
                    found[path] = text
        for message in self.project.context.store.messages(self.session.id) if found else ():
            for part in message["parts"]:
                for path in part.get("state", {}).get("metadata", {}).get("loaded", ()):
                    found.pop(path, None)
        return found

    def simulate(self, output: str) -> CallResult:
        """Takes the step's output for the file's content."""
        return CallResult(self.project.relative(self.file), *_file(self.file, self.input, output))


def _instruction_names() -> list[str]:
    if is_set("OPENCODE_DISABLE_CLAUDE_CODE") or is_set("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"):
        return ["AGENTS.md", "CONTEXT.md"]
    return ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"]


def read(path: str, input: Json) -> tuple[str, Json]:
    """Reads a file or a folder, within the input's `offset` and `limit`. Returns the output and metadata."""
    if not os.path.exists(path):
        raise CallError(f"File not found: {path}{_suggestions(path)}")
    if os.path.isdir(path):
        return _folder(path, input)
    content = edits.read(path)
    if "\0" in content[:SAMPLE]:
        raise CallError(f"Cannot read binary file: {path}")
    return _file(path, input, content)


def _window(input: Json, items: list[str]) -> tuple[int, list[str]]:
    first = max(1, int(input.get("offset", 1)))
    return first, items[first - 1 :][: int(input.get("limit", MAX_LINES))]


def _file(path: str, input: Json, content: str) -> tuple[str, Json]:
    lines = re.split(r"\r\n|\n|\r", content.removeprefix("\ufeff"))
    lines = lines if lines[-1] else lines[:-1]
    first, wanted = _window(input, lines)
    if first > max(1, len(lines)):
        raise CallError(f"Offset {first} is out of range for this file ({len(lines)} lines)")
    cut = f"... (line truncated to {LINE_LENGTH} chars)"
    shown = fitting([line if len(line) <= LINE_LENGTH else line[:LINE_LENGTH] + cut for line in wanted])
    last = first + len(shown) - 1
    span, onward = f"Showing lines {first}-{last}", f"Use offset={last + 1} to continue."
    if len(shown) < len(wanted):
        ending = f"Output capped at {MAX_BYTES >> 10} KB. {span}. {onward}"
    else:
        ending = f"{span} of {len(lines)}. {onward}" if last < len(lines) else f"End of file - total {last} lines"
    numbered = "\n".join(f"{number}: {line}" for number, line in enumerate(shown, first))
    display = {"text": "\n".join(shown), "lineStart": first, "lineEnd": last, "totalLines": len(lines)}
    body = f"<content>\n{numbered}\n\n({ending})\n</content>"
    return _result(path, "file", body, shown, display | {"truncated": last < len(lines)})


def _folder(path: str, input: Json) -> tuple[str, Json]:
    names = sorted((entry.name + ("/" if entry.is_dir() else "") for entry in os.scandir(path)), key=str.lower)
    first, shown = _window(input, names)
    more = first - 1 + len(shown) < len(names)
    count = f"Showing {len(shown)} of {len(names)} entries" if more else f"{len(names)} entries"
    body = "\n".join(["<entries>", "\n".join(shown), f"\n({count})", "</entries>"])
    display = {"entries": shown, "offset": first, "totalEntries": len(names), "truncated": more}
    return _result(path, "directory", body, shown, display)


def _result(path: str, kind: str, body: str, shown: list[str], display: Json) -> tuple[str, Json]:
    metadata = {"preview": "\n".join(shown[:PREVIEW_LINES]), "truncated": display["truncated"], "loaded": []}
    metadata["display"] = {"type": kind, "path": path, **display}
    return f"<path>{path}</path>\n<type>{kind}</type>\n{body}", metadata


def _suggestions(path: str) -> str:
    folder, name = os.path.split(path)
    try:
        near = [other for other in os.listdir(folder) if name.lower() in other.lower() or other.lower() in name.lower()]
    except (OSError, ValueError):
        return ""
    return "\n".join(["\n\nDid you mean one of these?", *(os.path.join(folder, n) for n in near[:3])]) if near else ""


def attachment_parts(part: Json) -> list[Json]:
    """A prompt's part, after what opencode has read of it for the model if it is a file."""
    if part["type"] != "file" or part["mime"] not in READABLE or not part["url"].startswith(("data:", "file://")):
        return [part]
    url, kept = part["url"], [part]
    if url.startswith("data:"):
        path, (head, _, data) = part.get("filename"), url.partition(",")
        try:
            text = b64decode(data + "==").decode("utf-8", "replace") if head.endswith(";base64") else unquote(data)
        except ValueError:
            text = ""
    else:
        path = unquote(url.removeprefix("file://").partition("?")[0], errors="surrogateescape")
        try:
            text, _ = read(os.path.normpath(path), {})
        except (CallError, OSError, ValueError) as error:
            text, kept = f"Read tool failed to read {path} with the following error: {error}", []
    called = f"Called the Read tool with the following input: {jsontext.dumps({'filePath': path})}"
    return [*({"type": "text", "synthetic": True, "text": words} for words in (called, text)), *kept]
