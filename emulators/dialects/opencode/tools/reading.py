"""The `read` tool."""

from __future__ import annotations

import os
import re

from emulators.dialects.opencode.tools.base import MAX_BYTES, MAX_LINES, Result, Tool, ToolError, fitting
from emulators.toolkit import edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from emulators.types import Json

LINE_LENGTH = 2000
PREVIEW_LINES = 20
SAMPLE = 4096


class Read(Tool):
    shape: ClassVar[Json] = {"filePath": str, "offset?": int, "limit?": int}

    def permit(self) -> None:
        path = self.path(self.input["filePath"])
        self.ask_if_outside(path, os.path.isdir(path))
        self.ask("read", [self.project.relative(path)])

    def run(self) -> Result:
        path = self.path(self.input["filePath"])
        if not os.path.exists(path):
            raise ToolError(f"File not found: {path}{_suggestions(path)}")
        if os.path.isdir(path):
            return self._folder(path)
        content = edits.read(path)
        if "\0" in content[:SAMPLE]:
            raise ToolError(f"Cannot read binary file: {path}")
        return self._file(path, content)

    def pretend(self, output: str, failed: bool) -> Result:
        """The step's output is the file's content."""
        if failed:
            raise ToolError(output)
        return self._file(self.path(self.input["filePath"]), output)

    def _window(self, items: list[str]) -> tuple[int, list[str]]:
        first = max(1, self.input.get("offset", 1))
        return first, items[first - 1 :][: self.input.get("limit", MAX_LINES)]

    def _file(self, path: str, content: str) -> Result:
        lines = re.split(r"\r\n|\n|\r", content.removeprefix("\ufeff"))
        lines = lines if lines[-1] else lines[:-1]
        first, wanted = self._window(lines)
        if first > max(1, len(lines)):
            raise ToolError(f"Offset {first} is out of range for this file ({len(lines)} lines)")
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
        return self._result(path, "file", body, shown, display | {"truncated": last < len(lines)})

    def _folder(self, path: str) -> Result:
        names = sorted((entry.name + "/" * entry.is_dir() for entry in os.scandir(path)), key=str.lower)
        first, shown = self._window(names)
        more = first - 1 + len(shown) < len(names)
        count = f"Showing {len(shown)} of {len(names)} entries" if more else f"{len(names)} entries"
        body = "\n".join(["<entries>", "\n".join(shown), f"\n({count})", "</entries>"])
        display = {"entries": shown, "offset": first, "totalEntries": len(names), "truncated": more}
        return self._result(path, "directory", body, shown, display)

    def _result(self, path: str, kind: str, body: str, shown: list[str], display: Json) -> Result:
        metadata = {"preview": "\n".join(shown[:PREVIEW_LINES]), "truncated": display["truncated"], "loaded": []}
        metadata["display"] = {"type": kind, "path": path, **display}
        return Result(self.project.relative(path), f"<path>{path}</path>\n<type>{kind}</type>\n{body}", metadata)


def _suggestions(path: str) -> str:
    folder, name = os.path.split(path)
    try:
        near = [other for other in os.listdir(folder) if name.lower() in other.lower() or other.lower() in name.lower()]
    except (OSError, ValueError):
        return ""
    return "\n".join(["\n\nDid you mean one of these?", *(os.path.join(folder, n) for n in near[:3])]) if near else ""
